"""The alleles of a VCF file, checked against a genome."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from svmcli.analysis.genome.lines import LineReader, split_fields, whole_number
from svmcli.analysis.genome.reference import Genome
from svmcli.errors import warn
from svmcli.io.chunks import shown
from svmcli.io.sources import source_name

_BASES = re.compile("[ACGTNRYKMSWBDHV]+", re.IGNORECASE)
_SYMBOLIC = re.compile(r"[*.]|<.+>|.*[\[\]].*|\.\w+|\w+\.")  # no allele, a named one, a breakend
_CONTIG = re.compile(r"##contig=<(?=(?:.*,)?ID=([^,>]+))(?=(?:.*,)?length=(\d{1,15})\b)")
_HEADER = re.compile(r'(?i)"?#|"?chr(om)?"?\s+"?pos|$')


class Allele(NamedTuple):
    """The first five fields as they were written, but with one ALT."""

    chromosome: str
    position: str
    id: str
    ref: str
    alt: str
    start: int | None  # from 0; None if the allele cannot be scored


def read_alleles(path: str, genome: Genome, reader: LineReader) -> Iterator[Allele]:
    source, count, first = source_name(path), 0, ""
    for number, line in reader.lines(path):
        if _HEADER.match(line):
            if fault := _contig_fault(line, genome):
                reader.reject(fault, path, number)
            continue
        # The genotypes of thousands of samples are not worth splitting.
        fields = split_fields("\t".join(line.split("\t", 5)[:5]))[:5]
        found = _locate(fields, genome)
        if isinstance(found, str):
            reader.reject(found, path, number)
        name, position, identifier, ref, alts = [*fields, "", "", "", ""][:5]
        for alt in alts.split(","):
            start = None if isinstance(found, str) else found
            if start is not None and not _BASES.fullmatch(alt):
                start, count, first = None, count + 1, first or f"{shown(alt)} on line {number}"
            yield Allele(name, position, identifier, ref, alt, start)
    if count:
        warn(
            f"{source}: no score for {count:,} ALT allele{'s' * (count > 1)} without a sequence; "
            f"the first is {first}"
        )


def _contig_fault(line: str, genome: Genome) -> str | None:
    contig = _CONTIG.match(line)
    if not contig or genome.lengths.get(contig[1]) in (None, int(contig[2])):
        return None
    return (
        f"{contig[1]} has {int(contig[2]):,} bases here but {genome.lengths[contig[1]]:,} in "
        f"{genome.source}; give the genome build that the variants were called on"
    )


def _locate(fields: list[str], genome: Genome) -> int | str:
    """Where REF starts, or what is wrong with the line."""
    if len(fields) < 5 or (position := whole_number(fields[1])) is None:
        return f"{shown(' '.join(fields))} is not VCF: CHROM, POS, ID, REF and ALT, between tabs"
    name, _, _, ref, alts = fields
    strays = [a for a in alts.split(",") if not (_BASES.fullmatch(a) or _SYMBOLIC.fullmatch(a))]
    if strays or not _BASES.fullmatch(ref):
        return (
            f"the allele {shown([*strays, ref][0])} is not made of bases; in VCF, both alleles of "
            "an insertion or deletion start with the base before it"
        )
    if position < 1:
        return f"POS is {position}, but VCF counts from 1"
    start = position - 1
    if fault := genome.fault(name, start + len(ref)):
        return fault
    actual = genome.fetch(name, start, start + len(ref)).upper()
    # VCF writes a plain base or N where the genome has an ambiguity code.
    if actual == ref or all(
        a == r or a not in "ACGTN" for a, r in zip(actual, ref.upper(), strict=True)
    ):
        return start
    return (
        f"REF is {shown(ref)}, but {genome.source} has {shown(actual)} at {name}:{position}; check "
        "the genome build, and that positions count from 1"
    )

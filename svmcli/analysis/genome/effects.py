"""How much each allele changes a model's score."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from svmcli import progress
from svmcli.analysis.genome.lines import whole_number
from svmcli.analysis.genome.reference import Genome
from svmcli.analysis.genome.scorer import Scorer
from svmcli.analysis.genome.vcf import Allele
from svmcli.analysis.workers import Pool
from svmcli.io.rows import format_rows

COLUMNS = ("chrom", "pos", "id", "ref", "alt", "ref_score", "alt_score", "delta")

_LETTERS_AT_ONCE = 1 << 19


class _Batch(NamedTuple):
    alleles: list[Allele]
    windows: list[str]  # REF's and then ALT's, for each allele that can be scored


def effect_rows(
    scorer: Scorer, genome: Genome, alleles: Iterable[Allele], pool: Pool, to: str
) -> Iterator[bytes]:
    with progress.task("Scoring variants") as advance:
        for count, rows in pool.map(_score, (scorer, to), _batches(scorer, genome, iter(alleles))):
            advance(count)
            yield rows


def _batches(scorer: Scorer, genome: Genome, alleles: Iterator[Allele]) -> Iterator[_Batch]:
    while batch := list(islice(alleles, _LETTERS_AT_ONCE // scorer.window + 1)):
        yield _Batch(batch, [window for each in batch for window in _windows(scorer, genome, each)])


def _windows(scorer: Scorer, genome: Genome, allele: Allele) -> Iterator[str]:
    """Each allele in the middle of a window of its own. A single base is at index width // 2."""
    if allele.start is None:
        return
    width, end = scorer.window, allele.start + len(allele.ref)
    around = genome.padded(allele.chromosome, allele.start - width, end + width, scorer.unknown)
    around = scorer.cleaned(around)
    for bases in (allele.ref, allele.alt):
        first = width - (width - len(bases) + 1) // 2
        yield (around[:width] + bases.upper() + around[-width:])[first : first + width]


def _score(shared: tuple[Scorer, str], batch: _Batch) -> tuple[int, bytes]:
    scorer, to = shared
    scored = [row for row, allele in enumerate(batch.alleles) if allele.start is not None]
    scores = np.full((len(batch.alleles), 2), np.nan)
    if scored:
        names = [":".join(batch.alleles[row][:2]) for row in scored for _ in range(2)]
        scores[scored] = scorer.scores(scorer.each(names, batch.windows)).reshape(-1, 2)
    names, written, *fields = (
        list(column) for column in list(zip(*batch.alleles, strict=True))[:5]
    )
    positions = np.array([whole_number(text) for text in written], np.float64)
    columns: list[Any] = [names, positions, *fields, scores, scores[:, 1] - scores[:, 0]]
    return len(scores), format_rows(COLUMNS, columns, to)

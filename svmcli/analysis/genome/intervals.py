"""BED and narrowPeak files, checked against a genome. Coordinates are 0-based and half-open."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from svmcli.analysis.genome.faults import Faults
from svmcli.analysis.genome.reference import Genome
from svmcli.io.chunks import shown
from svmcli.io.sources import read_blocks, source_name

_NOT_DATA = re.compile(r"#|(track|browser)(\s|$)|$")
_HEADER = re.compile(r"(?i)\S+\s+\S*start\S*\s+\S*(end|stop)")
_NARROW_PEAK_FIELDS = 10  # which no plain BED has: its blocks take three


class Interval(NamedTuple):
    chromosome: str
    start: int
    end: int
    summit: int  # the centre, unless the file gives one
    reverse: bool = False


def numbered_lines(path: str) -> Iterator[tuple[int, str]]:
    for block in read_blocks(path, None, 1 << 20):
        yield from enumerate(map(str.strip, block.text.split("\n")[:-1]), block.line)


def split_fields(line: str) -> list[str]:
    """At tabs, between which a field may hold spaces; in a typed line, at any blanks."""
    fields = [field.strip(' "') for field in line.split("\t")]
    return fields if len(fields) > 2 and all(fields[:3]) and " " not in fields[0] else line.split()


def whole_number(text: str) -> int | None:
    """Also as R writes round numbers (1e+05), and pandas a column with gaps (100.0)."""
    if text.isascii() and text.isdecimal() and len(text) < 16:
        return int(text)
    written = re.fullmatch(r"-?[0-9]{1,15}(\.0)?|[0-9](\.[0-9]+)?e\+?(0?[0-9]|1[0-2])", text)
    return int(float(text)) if written and float(text).is_integer() else None


def read_intervals(path: str, genome: Genome, faults: Faults) -> list[Interval]:
    intervals: list[Interval] = []
    for number, line in numbered_lines(path):
        if _NOT_DATA.match(line) or (not intervals and _HEADER.match(line)):
            continue
        parsed = _parse(line, genome)
        if isinstance(parsed, str):
            faults.add(parsed, source_name(path), number)
        else:
            intervals.append(parsed)
    return intervals


def _parse(line: str, genome: Genome) -> Interval | str:
    """The interval, or what is wrong with it."""
    fields = split_fields(line)
    start, end = map(whole_number, [*fields, "", ""][1:3])
    if start is None or end is None:
        return f"{shown(line)} is not BED: a chromosome, a start and an end, separated by tabs"
    if not 0 <= start <= end:
        return f"{start} to {end} is no interval: BED needs 0 <= start <= end, on either strand"
    if fault := genome.fault(fields[0], end):
        return fault
    summit = (start + end) // 2
    if len(fields) == _NARROW_PEAK_FIELDS and fields[-1] not in ("-1", "."):
        offset = whole_number(fields[-1])
        if offset is None or not 0 <= offset <= end - start:
            return (
                f"the summit {shown(fields[-1])} is not within the peak's {end - start} bases; "
                "narrowPeak counts it from the peak's start, and gives -1 for none"
            )
        summit = start + offset
    return Interval(fields[0], start, end, summit, fields[5:6] == ["-"])


def merged(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """In order, with those that overlap or touch joined."""
    joined: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined

"""BED and narrowPeak files, checked against a genome. Coordinates are 0-based and half-open."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from svmcli.analysis.genome.lines import LineReader, split_fields, whole_number
from svmcli.analysis.genome.reference import Genome
from svmcli.io.chunks import shown

_NOT_DATA = re.compile(r"#|(track|browser)(\s|$)|$")
_HEADER = re.compile(r"(?i)\S+\s+\S*start\S*\s+\S*(end|stop)")
_NARROW_PEAK_FIELDS = 10  # which no plain BED has: its blocks take three


class Interval(NamedTuple):
    chromosome: str
    start: int
    end: int
    summit: int  # the centre, unless the file gives one
    reverse: bool = False


def read_intervals(path: str, genome: Genome, reader: LineReader) -> list[Interval]:
    intervals: list[Interval] = []
    for number, line in reader.lines(path):
        if _NOT_DATA.match(line) or (not intervals and _HEADER.match(line)):
            continue
        parsed = _parse(line, genome)
        if isinstance(parsed, str):
            reader.reject(parsed, path, number)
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

"""What reading BED and VCF share: lines, fields, coordinates, and what becomes of a bad line."""

from __future__ import annotations

import re
from collections.abc import Iterator

from svmcli.errors import DataError, warn
from svmcli.io.options import ReadOptions
from svmcli.io.sources import read_blocks, source_name


class LineReader:
    def __init__(self, options: ReadOptions) -> None:
        self.options, self.skipped = options, 0

    def lines(self, path: str) -> Iterator[tuple[int, str]]:
        block = None
        for block in read_blocks(path, self.options.charset, 1 << 20):
            yield from enumerate(map(str.strip, block.text.split("\n")[:-1]), block.line)
        if block is None:
            warn(f"{source_name(path)} is empty")

    def reject(self, problem: str, path: str, line: int) -> None:
        from svmcli.io.assembly import MAX_REPORTED  # slow to import, and rarely needed

        error = DataError(problem, source_name(path), line)
        if self.options.on_error != "skip":
            raise error
        self.skipped += 1
        if self.skipped <= MAX_REPORTED:
            warn(f"skipped {error}")

    def finish(self) -> None:
        if self.skipped > 1:
            warn(f"skipped {self.skipped:,} lines in all")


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

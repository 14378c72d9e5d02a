"""The reader of JSON Lines, of a JSON array of objects, and of indented objects in a row."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from svmcli.arrays import spans
from svmcli.errors import DataError
from svmcli.io.chunks import LABEL_NAMES, ROW_NAMES, Chunk, Request, folded
from svmcli.io.lines import filled_lines
from svmcli.io.sources import Block

BETWEEN_RECORDS = re.compile(r"[\s,]*")
HALF_CHARACTER = re.compile("[\0\ud800-\udfff]")


class _Number(str):
    """A JSON number, as it was written."""


_DECODER = json.JSONDecoder(parse_float=_Number, parse_int=_Number, parse_constant=_Number)


def read_json(blocks: Iterator[Block], source: str, request: Request) -> Iterator[Chunk]:
    first = next(blocks)
    if re.match(r"\s*(\[|\{[ \t]*\n)", first.text):
        text = "".join(block.text for block in chain([first], blocks))
        values, lines = _decode_document(text, source, first.line)
        size = max(1, len(values) * max(request.block_size, 1 << 16) // len(text))
        batches: Any = ((values[rows], lines[rows]) for rows in spans(len(values), size))
    else:
        filled = map(filled_lines, chain([first], blocks))
        batches = ((list(map(_decode_line, texts)), lines) for texts, lines in filled)
    flattener = _Flattener(request)
    for values, lines in batches:
        yield flattener.chunk(source, values, lines)


def _decode_line(line: str) -> Any:
    try:
        return _DECODER.decode(line)
    except json.JSONDecodeError as error:
        return ValueError(f"this is not JSON: {error.msg}, at character {error.colno}")
    except RecursionError:
        return ValueError("the record is nested too deeply")


def _decode_document(text: str, source: str, first_line: int) -> tuple[list[Any], list[int]]:
    """Each record of an array or of a run of objects, and the line on which it starts."""
    values, lines, line, counted, at, in_array = [], [], first_line, 0, 0, False
    while (gap := BETWEEN_RECORDS.match(text, at)) and (at := gap.end()) < len(text):
        line, counted = line + text.count("\n", counted, at), at
        if text[at] == ("]" if in_array else "["):
            at, in_array = at + 1, not in_array
            continue
        try:
            value, at = _DECODER.raw_decode(text, at)
        except json.JSONDecodeError as error:
            line = first_line + error.lineno - 1
            raise DataError(f"this is not JSON: {error.msg}", source, line) from None
        except RecursionError:
            raise DataError("the record is nested too deeply", source, line) from None
        values.append(value)
        lines.append(line)
    if in_array:
        raise DataError("is cut short: the array does not end with ']'", source)
    return values, lines


class _Flattener:
    """Turns objects into rows. A key that an object lacks is a missing value."""

    def __init__(self, request: Request) -> None:
        named = request.options.label_column or request.remembered.get("label_column")
        self.label_names = [folded(named)] if named else LABEL_NAMES
        self.known_names = request.known_names
        self.names: dict[str, None] = {}

    def chunk(self, source: str, values: list[Any], lines: Any) -> Chunk:
        rows: list[dict[str, str]] = []
        faults = {}
        if len(values) == 1 and isinstance(values[0], dict) and not self.names:
            self.refuse_envelope(values[0], source)
        for value in values:
            try:
                rows.append(self.row(value))
            except (ValueError, RecursionError) as error:
                faults[len(rows)] = str(error)
                rows.append({})
        self.names |= dict.fromkeys(chain.from_iterable(rows))
        fields = {name: [row.get(name, "") for row in rows] for name in self.names}
        return Chunk(source, "jsonl", fields, np.asarray(lines, np.int64), faults)

    def refuse_envelope(self, only: dict[str, Any], source: str) -> None:
        """Web services wrap their records, as in {"data": [...]}, which reads as one record."""
        if self.known_names & set(map(folded, only)):
            return
        for key, member in only.items():
            holds_records = isinstance(member, list) and member and isinstance(member[0], dict)
            if holds_records and self.known_names & set(map(folded, member[0])):
                remedy = f"take them out with jq '.[{json.dumps(key)}]'"
                raise DataError(f"has its records inside {key!r}; {remedy}", source)

    def row(self, value: Any) -> dict[str, str]:
        if isinstance(value, ValueError):
            raise value
        if isinstance(value, str):
            value = {"text": value}
        if not isinstance(value, dict):
            raise ValueError('a record must be an object, such as {"label": "a", "text": "b"}')
        row: dict[str, str] = {}
        for key, member in value.items():
            self.add(row, key or ROW_NAMES, member)
        text = "".join([*row, *row.values()])
        if (not text.isascii() or "\0" in text) and HALF_CHARACTER.search(text):
            raise ValueError("the record has \\u0000, or half of a pair of escapes")
        return row

    def add(self, row: dict[str, str], name: str, value: Any) -> None:
        if isinstance(value, str):
            row[name] = str(value)
        elif isinstance(value, dict):
            for key, member in value.items():
                self.add(row, f"{name}.{key}", member)
        elif not isinstance(value, list):
            row[name] = "" if value is None else json.dumps(value)
        elif folded(name) in self.label_names:
            row[name] = "\n".join(map(str, value))
        elif value and isinstance(value[0], _Number) and folded(name) not in self.known_names:
            self.add(row, name, dict(enumerate(value, 1)))
        else:
            row[name] = json.dumps(value, ensure_ascii=False)

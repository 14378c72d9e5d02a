"""The reader of CSV and TSV. Cells stay in the file's bytes until they are asked for."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import numpy as np

from svmcli.arrays import Array, Floats
from svmcli.errors import DataError
from svmcli.io import _parse, _split
from svmcli.io.chunks import ROW_NAMES, Chunk, Request, shown
from svmcli.io.dialect import cells_of, find_dialect, first_lines, is_data
from svmcli.io.sources import Block

MAX_ROW_BYTES = 1 << 30
QUOTE_FAULTS = {
    -1: "a quote is opened and never closed",
    -2: 'a quote is not closed at the end of its field; write "" for a quote inside quotes',
}


@dataclass
class TableChunk(Chunk):
    """Its `fields` give each column's place in `spans`, the start and end of every cell."""

    data: bytes = b""
    spans: Array = field(default_factory=lambda: np.empty((0, 0, 2), np.uint32))
    parsed: dict[str, Floats] = field(default_factory=dict)  # by decimal mark

    def strings(self, name: str) -> list[str]:
        return _split.strings(self.data, self.spans[:, self.fields[name]])

    def numbers(self, names: list[str], mark: str = ".") -> Floats:
        if mark not in self.parsed:
            self.parsed[mark] = np.empty((len(self.fields), len(self)))
            _parse.cells(self.data, self.spans, ord(mark), self.parsed[mark])
        return self.parsed[mark][[self.fields[name] for name in names]]


@dataclass
class _Table:
    source: str
    delimiter: str
    header: list[str]  # the names as written; empty if there are none
    columns: dict[str, int]
    line: int

    def cut(self, data: bytes, final: bool) -> tuple[list[Chunk], bytes]:
        """The whole rows of `data`, and what is left."""
        if len(data) > MAX_ROW_BYTES:
            raise DataError("a row is over 1 GB; is a quote left open?", self.source, self.line)
        chunks, at, width = [], 0, len(self.columns)
        room = min(data.count(b"\n"), len(data) // width + 1)
        while at < len(data):
            spans = np.empty((room, width, 2), np.uint32)
            counts, lines = np.empty((2, room), np.int64)
            height, at, self.line = _split.cells(
                data, at, ord(self.delimiter), final, spans, counts, lines, self.line
            )
            repeats = self.repeated_headers(data, spans[:height], lines)
            rows = np.delete(np.arange(height), repeats) if repeats else slice(height)
            chunks.append(self.chunk(data, spans[rows], counts[rows], lines[rows]))
            if height < room:
                break
        return chunks, data[at:]

    @cached_property
    def headings(self) -> list[str]:
        return [name.lower() for name in self.header]

    def repeated_headers(self, data: bytes, spans: Array, lines: Array) -> list[int]:
        """The rows at which another file, joined to this one, begins."""
        if len(self.headings) < 2:
            return []
        names, repeats = set(self.headings), []
        short = np.flatnonzero(spans[:, 0, 1] - spans[:, 0, 0] <= 4 * max(map(len, names)) + 4)
        starts = list(map(str.lower, map(str.strip, _split.strings(data, spans[short, 0]))))
        if names.isdisjoint(starts):
            return []
        for row in short[[start in names for start in starts]].tolist():
            cells = [cell.strip().lower() for cell in _split.strings(data, spans[row])]
            if cells == self.headings:
                repeats.append(row)
            elif set(cells) == names:
                problem = "the header comes again in another order; give the files separately"
                raise DataError(problem, self.source, int(lines[row]))
        return repeats

    def chunk(self, data: bytes, spans: Array, counts: Array, lines: Array) -> Chunk:
        width, first = len(self.columns), "the header" if self.header else "the first row"
        faults = {}
        for row in np.flatnonzero(counts != width).tolist():
            count = int(counts[row])
            ragged = f"the row has {count} field{'s' * (count != 1)}, but {first} has {width}"
            faults[row] = QUOTE_FAULTS.get(count, ragged)
        format = "tsv" if self.delimiter == "\t" else "csv"
        chunk = TableChunk(self.source, format, self.columns, lines, faults, self.delimiter)
        chunk.headerless, chunk.data, chunk.spans = not self.header, data, spans
        return chunk


def read_table(
    blocks: Iterator[Block], source: str, request: Request, default_delimiter: str
) -> Iterator[Chunk]:
    table, text = _open_table(next(blocks), source, request, default_delimiter)
    # An open quote in TSV is most often text, and not worth keeping a waiting reader for.
    eager = table.delimiter == "\t" and request.block_size == 0
    pending: list[bytes] = []
    for piece in chain([text], (block.text for block in blocks)):
        pending.append(piece.encode())
        if len(pending) == 1 or '"' in piece or table.delimiter == "\t":
            chunks, rest = table.cut(b"".join(pending), final=eager)
            pending = [rest] if rest else []
            yield from chunks
    yield from table.cut(b"".join(pending), final=True)[0]
    # A table without rows still has columns, which the output's header may need.
    nothing = np.empty(0, np.int64)
    yield table.chunk(b"", np.empty((0, len(table.columns), 2), np.uint32), nothing, nothing)


def _open_table(block: Block, source: str, request: Request, default: str) -> tuple[_Table, str]:
    """The table that starts in `block`, and the text of its first rows."""
    lines = first_lines(block.text)
    dialect = find_dialect(lines, request, default)
    above = sum(title.count("\r") + 1 for title in lines[: dialect.titles])
    text, line = block.text.split("\n", above)[-1], block.line + above
    header = "".join(lines[dialect.titles :][:1]).replace("\r", "\n")
    names = cells_of(header, dialect.delimiter) or [""]
    rows = [cells_of(row, dialect.delimiter) for row in lines[dialect.titles + 1 :]]
    while len(names) > 1 and not names[-1] and not any(any(r[len(names) - 1 :]) for r in rows):
        names.pop()
    if request.options.no_header or (
        request.remembered.get("no_header") and not dialect.recognised
    ):
        return _Table(source, dialect.delimiter, [], _places([""] * len(names)), line), text
    if not dialect.recognised and is_data(names, rows):
        raise DataError(
            f"the first row, {shown(header)}, looks like data; give --no-header if it is, "
            "or else name one of its columns in an option",
            source,
            line,
        )
    if header.startswith('"') and _has_row_names(rows, len(names)):
        names.insert(0, "")
    columns = _places([names[0].removeprefix("# ") or ROW_NAMES, *names[1:]])
    table = _Table(source, dialect.delimiter, names, columns, line + header.count("\n") + 1)
    return table, text[len(header) + 1 :]


def _has_row_names(rows: list[list[str]], named: int) -> bool:
    """Whether each row starts with a name of its own that has no heading, as R writes."""
    rows = list(filter(None, rows))
    return {len(row) for row in rows} == {named + 1} and len({row[0] for row in rows}) == len(
        rows
    ) > 1


def _places(names: list[str]) -> dict[str, int]:
    """Each column's place by a name of its own: its number if it has none, `x#2` for a second x."""
    places: dict[str, int] = {}
    repeats: dict[str, int] = {}
    for place, written in enumerate(names):
        name = base = " ".join(written.split("\n")) or str(place + 1)
        while name in places:
            repeats[base] = repeats.get(base, 1) + 1
            name = f"{base}#{repeats[base]}"
        places[name] = place
    return places

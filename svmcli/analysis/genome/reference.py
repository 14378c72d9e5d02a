"""Any stretch of a genome, without holding the genome in memory."""

from __future__ import annotations

import os
import re
import string
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, TextIO

from svmcli import progress
from svmcli.errors import DataError, listing, warn
from svmcli.io.chunks import Request, shown
from svmcli.io.options import ReadOptions
from svmcli.io.sources import COMPRESSIONS, Block, open_text, source_name

_CHARACTERS_AT_ONCE = 1 << 20
_LETTERS = (string.ascii_letters + "*-.").encode()
_BLANKS = string.whitespace.encode()


@dataclass(frozen=True)
class Genome:
    source: str
    lengths: dict[str, int]
    fetch: Callable[[str, int, int], str]  # from 0, half-open, and in the file's own letter case

    def padded(self, name: str, start: int, end: int, filler: str) -> str:
        """In capitals, with `filler` for whatever lies past the chromosome's ends."""
        first, last = max(0, start), min(self.lengths[name], end)
        letters = self.fetch(name, first, last).upper() if first < last else ""
        return (filler * (first - start) + letters).ljust(end - start, filler)

    def fault(self, name: str, end: int) -> str | None:
        """Why no feature can end there, if that is so."""
        if name not in self.lengths:
            twin = next((own for own in self.lengths if _bare(own) == _bare(name)), None)
            if twin:
                return f"{self.source} calls {shown(name)} {twin!r}; rename one to match the other"
            return f"{shown(name)} is not in {self.source}, which has {listing(self.lengths, 4)}"
        if end > self.lengths[name]:
            return (
                f"position {end:,} is past the end of {name}, which has {self.lengths[name]:,} "
                f"bases in {self.source}; check that both files are of one genome build"
            )
        return None


def _bare(name: str) -> str:
    return re.sub("^chr|(?<=m)t$", "", name.lower())


@contextmanager
def open_genome(path: str) -> Iterator[Genome]:
    """Through its `samtools faidx` index if it has one; otherwise unpacked to a temporary file."""
    if _is_indexed(path):
        with _indexed(path) as genome:
            yield genome
    else:
        with tempfile.TemporaryFile(buffering=0) as spool:
            yield _Unpacker(source_name(path), spool).unpack(path)


def _is_indexed(path: str) -> bool:
    suffixes = ("", ".fai", ".gzi") if path.endswith((*COMPRESSIONS, ".bgz")) else ("", ".fai")
    if not all(os.path.isfile(path + suffix) for suffix in suffixes):
        return False
    if stale := os.path.getmtime(f"{path}.fai") < os.path.getmtime(path):
        warn(f"{path}.fai is older than the genome and is not used; 'faidx {path}' renews it")
    return not stale


@contextmanager
def _indexed(path: str) -> Iterator[Genome]:
    import pyfaidx

    failures = (ValueError, OSError, pyfaidx.FastaIndexingError, pyfaidx.FetchError)
    misfit = DataError(f"does not fit {path}; delete it, or make it again", f"{path}.fai")

    def fetch(name: str, start: int, end: int) -> str:
        try:
            letters = index.fetch(name, start + 1, end)
        except failures:
            raise misfit from None
        if len(letters) != end - start or letters.encode().translate(None, _LETTERS):
            raise misfit
        return letters

    try:
        index = pyfaidx.Faidx(path, as_raw=True, build_index=False, rebuild=False)
    except failures:
        raise misfit from None
    with index:
        if not index.index:
            raise misfit
        yield Genome(path, {name: entry.rlen for name, entry in index.index.items()}, fetch)


class _Unpacker:
    """Writes the bare letters end to end, so that any base is at a known offset."""

    def __init__(self, source: str, spool: IO[bytes]) -> None:
        self.source, self.spool = source, spool
        self.starts: dict[str, int] = {}

    def unpack(self, path: str) -> Genome:
        with open_text(path) as file, progress.task("Reading the genome"):
            line = 1
            while text := _next_piece(file):
                if not self.starts and text.lstrip().startswith("LOCUS "):
                    self._add_genbank(Block(text + file.read(), line))
                else:
                    self._add_fasta(Block(text, line))
                line += text.count("\n")
        if not self.starts:
            raise DataError("has no sequences", self.source)
        ends = [*self.starts.values(), self.spool.tell()][1:]
        lengths = {
            name: end - self.starts[name] for name, end in zip(self.starts, ends, strict=True)
        }
        return Genome(self.source, lengths, self._fetch)

    def _fetch(self, name: str, start: int, end: int) -> str:
        return os.pread(self.spool.fileno(), end - start, self.starts[name] + start).decode()

    def _add_fasta(self, block: Block) -> None:
        text, number = block
        for part in re.split("\n(?=>)", text) if ">" in text else [text]:
            first, _, rest = part.partition("\n")
            letters = rest.encode().translate(None, _BLANKS)
            self._add_lines(Block(first, number))
            if self.starts and not letters.translate(None, _LETTERS):
                self._write(letters)  # nearly all of a genome, and far quicker than by line
            else:
                self._add_lines(Block(rest, number + 1))
            number += part.count("\n") + 1

    def _add_lines(self, block: Block) -> None:
        for number, line in enumerate(block.text.replace("\ufeff", "").split("\n"), block.line):
            line = line.strip()
            if line.startswith(">"):
                self._begin("".join(line[1:].split()[:1]), number)
            elif line and line[0] not in ";#":
                letters = line.encode().translate(None, _BLANKS)
                if not self.starts:
                    problem = "stands before the first '>' header; a genome is FASTA or GenBank"
                    raise DataError(f"{shown(line)} {problem}", self.source, number)
                if stray := letters.translate(None, _LETTERS).decode():
                    raise DataError(f"{stray[0]!r} is not a base", self.source, number)
                self._write(letters)

    def _add_genbank(self, block: Block) -> None:
        from svmcli.io.sequences import read_genbank

        for chunk in read_genbank(iter([block]), self.source, Request(ReadOptions())):
            for name, sequence in zip(chunk.fields["id"], chunk.fields["sequence"], strict=True):
                self._begin(name, None)
                self._write(sequence.encode())

    def _write(self, letters: bytes) -> None:
        try:
            while letters:
                letters = letters[self.spool.write(letters) :]
        except OSError as error:
            raise DataError(
                f"cannot be unpacked in {tempfile.gettempdir()} ({error.strerror}); set TMPDIR, or "
                "index it with 'samtools faidx'",
                self.source,
            ) from None

    def _begin(self, name: str, line: int | None) -> None:
        if not name or name in self.starts:
            problem = f"a second sequence is named {name!r}" if name else "a header has no name"
            raise DataError(f"{problem}; give each a name of its own", self.source, line)
        self.starts[name] = self.spool.tell()


def _next_piece(file: TextIO) -> str:
    """It may end within a line of bases, which can be a whole chromosome, but not a header."""
    text = file.read(_CHARACTERS_AT_ONCE)
    unfinished = text[text.rfind("\n") + 1 :]
    return text + file.readline() if any(mark in unfinished for mark in ">;#") else text

"""Readers of FASTA, FASTQ and GenBank."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, dropwhile

import numpy as np

from svmcli.errors import DataError
from svmcli.io import _split
from svmcli.io.chunks import Chunk, Request, shown
from svmcli.io.sources import Block


def read_fasta(blocks: Iterator[Block], source: str, request: Request) -> Iterator[Chunk]:
    # Importing Biopython's parser takes as long as all the rest of a short `predict`.
    for text, line in _whole_records(blocks, ">", request.block_size):
        start = re.search(r"(?m)^[ \t]*[^\s;#]", text)
        if start is None:
            continue
        line += text.count("\n", 0, start.start())
        text = text[start.end() - 1 :]
        if not text.startswith(">"):
            found = shown(text.partition("\n")[0])
            raise DataError(
                f"{found} stands before the first '>' header; remove it, or give --format",
                source,
                line,
            )
        lines = np.empty(_split.count_lines(text) + 1, np.int64)
        ids, headers, sequences = _split.fasta(text, line, lines)
        fields = {"id": ids, "header": headers, "sequence": sequences}
        yield Chunk(source, "fasta", fields, lines[: len(ids)].copy())


def read_fastq(blocks: Iterator[Block], source: str, request: Request) -> Iterator[Chunk]:
    from Bio.SeqIO.QualityIO import FastqGeneralIterator

    headers: list[str] = []
    sequences: list[str] = []
    size = count = 0
    try:
        for header, sequence, _ in FastqGeneralIterator(_Lines(blocks)):
            headers.append(header)
            sequences.append(sequence)
            size, count = size + len(header) + len(sequence), count + 1
            if size >= request.block_size:
                yield _chunk(source, "fastq", headers, sequences)
                headers, sequences, size = [], [], 0
    except (DataError, UnicodeError):
        raise
    except ValueError as error:
        raise DataError(f"is not valid FASTQ: {error}", f"{source}, record {count + 1}") from None
    yield _chunk(source, "fastq", headers, sequences)


def read_genbank(blocks: Iterator[Block], source: str, request: Request) -> Iterator[Chunk]:
    from Bio import SeqIO

    for text, line in _whole_records(blocks, "LOCUS ", request.block_size):
        if "LOCUS " not in text and line == 1:
            continue  # a release file's preamble
        try:
            with warnings.catch_warnings(action="ignore"):  # about annotations, which are not used
                entries = list(SeqIO.parse(io.StringIO(text), "genbank"))
                sequences = [str(entry.seq) for entry in entries]
        except Exception as error:  # Biopython's scanner also fails by assertion and by index
            reason = str(error).partition("\n")[0]
            raise DataError(f"is not GenBank with sequences: {reason}", source) from None
        if len(entries) != len(re.findall(r"(?m)^//", text)):
            raise DataError("is cut short: a GenBank record does not end with '//'", source)
        headers = [f"{entry.id} {entry.description}".strip() for entry in entries]
        yield _chunk(source, "genbank", headers, sequences)


def _chunk(source: str, format: str, headers: list[str], sequences: list[str]) -> Chunk:
    ids = [(header.split(None, 1) or [""])[0] for header in headers]
    fields = {"id": ids, "header": headers, "sequence": sequences}
    return Chunk(source, format, fields, np.zeros(len(ids), np.int64))


def _whole_records(blocks: Iterable[Block], opening: str, size: int) -> Iterator[Block]:
    """The same text, cut only before lines that start with `opening`."""
    pending: list[str] = []
    first_line = 0
    for text, line in blocks:
        first_line = first_line or line
        cut = text.rfind("\n" + opening) + 1 if len(text) >= size else 0  # a short one is the last
        if cut or (pending and text.startswith(opening)):
            whole = "".join([*pending, text[:cut]])
            yield Block(whole, first_line)
            pending, first_line = [], first_line + _split.count_lines(whole)
        pending.append(text[cut:])
    yield Block("".join(pending), first_line)


class _Lines(io.StringIO):
    """Blocks of text as the file that Biopython asks for."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        super().__init__()
        lines = chain.from_iterable(io.StringIO(block.text) for block in blocks)
        self.lines = dropwhile(str.isspace, lines)
        self.readline = partial(next, self.lines, "")  # type: ignore[method-assign]

    def __iter__(self) -> Iterator[str]:  # type: ignore[override]
        return self.lines

    def __next__(self) -> str:  # type: ignore[override]
        return next(self.lines)

"""Decides each input's format, and hands it to that format's reader."""

import errno
import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice

from svmcli.errors import DataError, warn
from svmcli.io import documents, lines, sequences, tables
from svmcli.io.chunks import Chunk, Request
from svmcli.io.dialect import (
    EXCEL_HINT,
    NUMBER,
    cells_of,
    find_dialect,
    first_lines,
    is_regular,
    is_sequence,
)
from svmcli.io.json_records import read_json
from svmcli.io.sources import Block, read_blocks, source_name, split_name
from svmcli.records import Kind

READERS: dict[str, Callable[[Iterator[Block], str, Request], Iterator[Chunk]]] = {
    "fasta": sequences.read_fasta,
    "fastq": sequences.read_fastq,
    "genbank": sequences.read_genbank,
    "text": lines.read_text,
    "labeled-text": lines.read_labeled_text,
    "svmlight": lines.read_svmlight,
    "csv": partial(tables.read_table, default_delimiter=","),
    "tsv": partial(tables.read_table, default_delimiter="\t"),
    "jsonl": read_json,
}
EXTENSIONS = {
    **dict.fromkeys(["fa", "fasta", "fna", "faa", "ffn", "fas", "fsa", "mfa"], "fasta"),
    **dict.fromkeys(["fq", "fastq"], "fastq"),
    **dict.fromkeys(["gb", "gbk", "gbff", "genbank"], "genbank"),
    **dict.fromkeys(["jsonl", "ndjson", "json"], "jsonl"),
    **dict.fromkeys(["svm", "svmlight", "libsvm"], "svmlight"),
    **dict.fromkeys(["tsv", "tab"], "tsv"),
    "csv": "csv",
}
JSON_START = re.compile(r'\s*(\[\s*)?\{\s*("(?:[^"\\\n]|\\.)*+"\s*:|\Z)|\s*\[\s*(\]\s*)?\Z')
SVMLIGHT_LINE = re.compile(r"\s*([^\s:]+\s+)?(qid:\d+\s+)?\d+:[-+.\deE]+(\s+\d+:|\s*#|\s*$)")
FASTA_RECORD = re.compile(r"(?m)^>.*\n[A-Za-z*.-]{20,}$|^>.*\n[ACGTUNacgtun]{4,}$")
LINE_KINDS = {Kind.TEXT, Kind.SEQUENCE, Kind.SET, Kind.TREE}


def read_chunks(paths: Sequence[str], request: Request) -> Iterator[Chunk]:
    """The records of every input, in order."""
    count = 0
    for path in paths[1:]:  # a misspelt name should not wait for the files before it
        if path != "-" and not os.path.exists(path):
            raise DataError(f"cannot be read: {os.strerror(errno.ENOENT)}", path)
    for chunk in _read_all(paths or ["-"], request):
        chunk.before, count = count, count + len(chunk)
        yield chunk


def _read_all(paths: Sequence[str], request: Request) -> Iterator[Chunk]:
    for path in paths:
        if os.path.isdir(path) or request.options.label_from == "directory":
            for folder, files in documents.walk(path):
                whole = [file for file in files if not _stated_format(file, request)]
                yield from documents.read_documents(folder, whole, request)
                for file in sorted(set(files) - set(whole)):
                    yield from _read_file(file, request)
        else:
            yield from _read_file(path, request)


def _stated_format(path: str, request: Request) -> str | None:
    return request.options.format or EXTENSIONS.get(split_name(path)[1])


def _read_file(path: str, request: Request) -> Iterator[Chunk]:
    options = request.options
    blocks = read_blocks(path, options.charset, request.block_size, options.skip_rows or 0)
    # A blank line of text is a record, whose answer somebody may be waiting for.
    prose = _stated_format(path, request) in (None, "text") and _takes_prose(request)
    head = list(islice(blocks, 1) if prose and not request.block_size else _up_to_content(blocks))
    if not head:
        if path == "-":
            warn("stdin is empty")
        return
    first = Block("".join(block.text for block in head), head[0].line)
    format = _stated_format(path, request) or guess_format(first.text, request)
    if format == "tsv" and not options.format and _is_labeled_text(first.text, request):
        format = "labeled-text"
    if format == "text" or not first.text.isspace():
        yield from READERS[format](chain([first], blocks), source_name(path), request)


def _up_to_content(blocks: Iterator[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if not (block.text.isspace() or EXCEL_HINT.fullmatch(block.text)):
            return


def _takes_lines(request: Request) -> bool:
    """Whether the model or kernel works on one column that a line of text can fill."""
    if request.schema:
        return len(request.kinds) == 1 and request.kinds[0] in LINE_KINDS
    return bool(request.kinds) and request.kinds[0] in LINE_KINDS and set(request.wanted) == {None}


def _takes_prose(request: Request) -> bool:
    return _takes_lines(request) and request.kinds[0] == Kind.TEXT


def guess_format(text: str, request: Request) -> str:
    """The format that the first lines suggest, given what the model or kernel calls for."""
    sample = first_lines(text.lstrip("\n") or "\n")
    filled = [line for line in sample if line.strip()]
    if not filled:
        return "text" if _takes_lines(request) else "csv"
    options = request.options
    if options.separator or options.no_header or EXCEL_HINT.fullmatch(filled[0]):
        return "csv"
    return _marked_format(filled, request) or _plain_format(filled, request)


def _marked_format(sample: list[str], request: Request) -> str | None:
    """The formats that have a syntax of their own."""
    prose = _takes_prose(request)
    content = [line for line in sample if not line.startswith((";", "#"))] or [""]
    text, first = "\n".join(content), content[0].lstrip()
    if FASTA_RECORD.search(text) if prose else first.startswith(">") or FASTA_RECORD.search(text):
        return "fasta"
    if first.startswith("@") and (
        any(line == "+" or line[1:] == first[1:] for line in content[2:] if line[0] == "+")
        or request.kinds == (Kind.SEQUENCE,)
    ):
        return "fastq"
    if re.match(r"LOCUS {3}", first):
        return "genbank"
    if JSON_START.match(text):
        return "jsonl"
    pairs = sum(bool(SVMLIGHT_LINE.match(line)) for line in content)
    bare = sum(bool(NUMBER.fullmatch(line.strip())) for line in content)
    if pairs and pairs + bare > len(content) / 2 and (not prose or text.count(":") > 2 * pairs):
        return "svmlight"
    return "svmlight" if request.kinds == (Kind.VECTOR,) and bare else None


def _plain_format(sample: list[str], request: Request) -> str:
    """A table, or lines with or without labels."""
    dialect = find_dialect(sample, request, ",")
    rows = sample[dialect.titles :]
    header = cells_of(rows[0], dialect.delimiter)
    table = "tsv" if dialect.delimiter == "\t" else "csv"
    named = len(header) > 1 and all(len(name.split()) <= 4 for name in header)
    regular = is_regular(rows, dialect.delimiter)
    if dialect.recognised and len(header) > 1 and (regular or dialect.delimiter == " "):
        return table
    # Prose has commas too, but with a space after each.
    spaced = dialect.delimiter in ",;|" and dialect.delimiter + " " in rows[0]
    on_top = dialect.titles == 0 and not spaced
    if dialect.recognised and on_top and (named or header in (["sequence"], ["seq"])):
        return table
    style = lines.label_style(sample, _takes_prose(request))
    if style and (style in ("fasttext", "sequence") or len(header) <= 2 or not regular):
        return "labeled-text"
    if request.schema and not _takes_lines(request):
        return table if len(header) > 1 or dialect.recognised else "text"
    if request.options.named_columns and len(header) > 1:
        return table
    if dialect.delimiter == " " and _takes_lines(request):
        return "text"
    if table == "csv" and (rows[0].startswith(("{", "(")) or request.kinds[:1] == (Kind.SET,)):
        return "text"
    enough = len(rows) > 2 or not _takes_prose(request)
    return table if regular and named and on_top and enough else "text"


def _is_labeled_text(text: str, request: Request) -> bool:
    """Whether a TSV file is `label<TAB>text` without a header."""
    options, sample = request.options, first_lines(text)
    if options.named_columns or options.no_header or options.separator:
        return False
    if request.remembered.get("no_header") or find_dialect(sample, request, "\t").recognised:
        return False
    rows = [line.split("\t") for line in sample if line.strip()]
    if not rows or any(len(row) != 2 for row in rows):
        return False
    repeated = any(row[0] == rows[0][0] for row in rows[1:]) and not NUMBER.match(rows[0][1])
    return repeated or any(is_sequence(cell) or len(cell.split()) > 3 for cell in rows[0])

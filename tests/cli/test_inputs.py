"""Files as people really save them, through every command that reads data."""

import bz2
import gzip
import io
import lzma
import re
import unicodedata
import zipfile
from pathlib import Path

import pytest
from xopen import xopen

from svmcli.cli.commands import COMMANDS
from svmcli.cli.main import svm as group
from svmcli.model import archive
from tests.cli.readers import EVERY, WITH_MODEL, readers
from tests.cli.samples import fasta, table, tickets, write

CLEAN = {
    "dna": ("in.fa", fasta(24)),
    "text": ("in.tsv", tickets(24).replace("card", "café")),
    "table": ("in.csv", table(24).replace("red", "rosé")),
}


def zstd(data):
    packed = io.BytesIO()
    with xopen(packed, "wb", threads=0, format="zst") as stream:
        stream.write(data)
    return packed.getvalue()


def zipped(name):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(name, "<xml/>")
    return packed.getvalue()


def each_line(change):
    return lambda text: "".join(f"{change(line)}\n" for line in text.splitlines())


def bases(change):
    return each_line(lambda line: line if line.startswith(">") else change(line))


def cells(change):
    return each_line(lambda line: ",".join(change(line.split(","))))


COMPRESSORS = {"gzip": gzip.compress, "bzip2": bz2.compress, "xz": lzma.compress, "zstd": zstd}
ANY_FILE = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 5),
    "no last newline": str.rstrip,
    "blank lines": lambda text: f"\n\n{text}\n\n",
    **{name: lambda text, f=f: f(text.encode()) for name, f in COMPRESSORS.items()},
}
SAME_AS_CLEAN = {
    "dna": {
        "lower case": bases(str.lower),
        "wrapped": bases(lambda line: f"{line[:25]}\n{line[25:]}"),
        "RNA": bases(lambda line: line.replace("T", "U")),
        "gaps": bases(lambda line: f"{line[:9]}--{line[9:]}"),
        "comments": lambda text: "; made today\n# by hand\n" + text,
    },
    "text": {"decomposed accents": lambda text: unicodedata.normalize("NFD", text)},
    "table": {
        "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
        "semicolons": lambda text: text.replace(",", ";"),
        "tabs": lambda text: text.replace(",", "\t"),
        "sep=": lambda text: "sep=;\n" + text.replace(",", ";"),
        "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
        "quoted": cells(lambda row: [f'"{cell}"' for cell in row]),
        "spaces": cells(lambda row: [f" {cell} " for cell in row]),
        "empty rows": lambda text: text.replace("\nr5,", "\n,,,,\n\nr5,"),
        "empty last column": each_line(lambda line: line + ","),
        "title": lambda text: "Monthly export\n" + text,
    },
}
SAVED_AS = {
    "dna": ["byte-order mark", "CRLF", "CR", "no last newline", "blank lines"],
    "text": ["mixed line ends"],
    "table": list(ANY_FILE),
}
REFUSED = {
    "Latin-1": ("table", lambda text: text.encode("latin-1"), "--charset"),
    "UTF-16": ("text", lambda text: text.encode("utf-16"), "--charset"),
    "spreadsheet": ("table", lambda text: zipped("[Content_Types].xml"), "spreadsheet"),
    "text before the first record": ("dna", lambda text: "my peaks\n" + text, "line 1"),
    "not a base": ("dna", lambda text: text + ">bad label=pos\nACGT1!\n", "line"),
    "unclosed quote": ("table", lambda text: text + 'x,1,2,"red,yes\n', "line 26"),
    "stray word": (
        "table",
        lambda text: text + "x,big,2,red,yes\n",
        "line 26.*size.*big|big.*size",
    ),
    "infinity": ("table", lambda text: text + "x,inf,2,red,yes\n", "line 26.*inf"),
    "short row": ("table", lambda text: text + "x,1,2\n", "line 26"),
    "long row": ("table", lambda text: text + "x,1,2,red,yes,no\n", "line 26"),
    **{
        f"cut {name}": ("dna", lambda text, f=f: f(text.encode())[:-9], "truncated")
        for name, f in COMPRESSORS.items()
    },
}


def test_every_command_that_reads_records_is_tested():
    parameters = {name: group.get_command(None, name).params for name in COMMANDS}
    reading = {name for name, own in parameters.items() if "delimiter" in [p.name for p in own]}
    # inspect reads records only to draw them, and by the same call as `evaluate -m`.
    assert reading - {"inspect"} == {line.split()[0] for line in EVERY}


@readers(EVERY)
@pytest.mark.parametrize("kind", CLEAN)
def test_untidy_files_give_the_same_result_as_clean_ones(reader, kind):
    name, text = CLEAN[kind]
    expected = reader.result(kind, write(name, text))
    assert reader.result(kind, "-", stdin=gzip.compress(text.encode())) == expected
    assert reader.result(kind, write(name, text.encode("utf-16")), "--charset=utf-16") == expected
    # In pairs, to save time: tests/io tries each habit alone.
    for typed, saved in zip(SAME_AS_CLEAN[kind], SAVED_AS[kind], strict=True):
        untidy = ANY_FILE[saved](SAME_AS_CLEAN[kind][typed](text))
        assert reader.result(kind, write(name, untidy)) == expected, (typed, saved)


@readers(EVERY)
def test_bad_files_are_refused_by_name_and_leave_the_old_output(reader):
    write("out", "old")
    for fault, (kind, change, cause) in REFUSED.items():
        name, text = CLEAN[kind]
        message = reader.refusal(kind, write(name, change(text)))
        assert re.fullmatch(f"svm: error: {name}.*\n", message), fault
        assert re.search(cause, message), fault
        assert Path("out").read_text() == "old"


@readers(EVERY)
def test_a_bad_row_can_be_skipped(reader):
    name, text = CLEAN["table"]
    skipping = [write(name, text + "x,1,2\n"), "--on-error", "skip"]
    assert "line 26" in reader.run("table", *skipping).err
    if reader.name != "predict":  # which keeps the row
        assert reader.result("table", *skipping) == reader.result("table", write(name, text))


@readers(EVERY)
def test_empty_missing_and_model_files_as_data(reader, trained):
    if reader.name in ("predict", "explain"):
        assert reader.run("dna", write("empty.fa", "")).out.count("\n") == 1
    else:
        assert "no records" in reader.refusal("dna", write("empty.fa", ""))
    assert "absent.fa" in reader.refusal("dna", trained.dna.test, "absent.fa")
    assert "a model" in reader.refusal("dna", trained.text.model)


@readers(WITH_MODEL)
def test_a_model_finds_its_columns(reader):
    text = table(24, seed=1)
    moved = cells(lambda row: ["extra", *reversed(row)])(text).replace("size", "SIZE")
    expected = reader.result("table", write("a.csv", text))
    assert reader.result("table", write("a.csv", moved)) == expected
    assert "'size'" in reader.refusal("table", write("a.csv", text.replace("size", "width")))
    if reader.name != "evaluate":
        assert reader.run("table", write("a.csv", cells(lambda row: row[:-1])(text))).err == ""


@readers(WITH_MODEL)
def test_a_model_refuses_data_of_another_kind(reader, trained):
    assert "'sequence'" in reader.refusal("dna", trained.text.test)
    assert "sequences" in reader.refusal("text", trained.dna.test)
    assert "DNA alphabet" in reader.refusal("dna", write("p.fa", ">p label=pos\nMKVLEFQWPRSTIL\n"))


@readers(WITH_MODEL)
def test_a_damaged_or_newer_model_is_refused(reader, trained):
    whole = trained.dna.model.read_bytes()
    newer = archive.pack(archive.unpack(whole) | {"format_version": 2})
    for content, cause in (
        (whole[:-30], "truncated"),
        (whole[:200] + b"!" + whole[201:], "altered"),
        (b"", "not a model"),
        (newer, "version 2"),
    ):
        message = reader.refusal("dna", trained.dna.test, "-m", write("bad.model", content))
        assert re.match(f"svm: error: bad.model.*{cause}", message)

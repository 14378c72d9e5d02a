"""Files as people really save them, through every command that reads data."""

import bz2
import gzip
import io
import json
import lzma
import re
import unicodedata
import zipfile
from pathlib import Path

import pytest
from xopen import xopen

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


@pytest.fixture
def commands(trained):
    """Each command that reads data, as a line that writes its result to stdout."""

    def lines(kind):
        return [
            ["featurize"],
            ["kernel"],
            ["train", "--calibration", "none", "-o", "-"],
            ["predict", "-m", getattr(trained, kind).model],
            ["evaluate", "-m", getattr(trained, kind).model],
            ["evaluate", "--folds", 2, "--calibration", "none"],
        ]

    return lines


def result(svm, line, *arguments, **settings):
    """A model remembers how its input was laid out, so it is judged by its machines."""
    output = svm(*line, *arguments, **settings).bytes
    if line[0] != "train":
        return output
    return svm("inspect", "-", "--to", "json", stdin=output).json["machines"]


@pytest.mark.parametrize("kind", CLEAN)
def test_untidy_files_give_the_same_result_as_clean_ones(svm, commands, kind):
    name, text = CLEAN[kind]
    for line in commands(kind):
        expected = result(svm, line, write(name, text))
        assert result(svm, line, stdin=gzip.compress(text.encode())) == expected
        assert (
            result(svm, line, write(name, text.encode("utf-16")), "--charset", "utf-16") == expected
        )
        for habit, change in (ANY_FILE | SAME_AS_CLEAN[kind]).items():
            assert result(svm, line, write(name, change(text))) == expected, (line[0], habit)


@pytest.mark.parametrize("fault", REFUSED)
def test_bad_files_are_refused_by_name_and_leave_the_old_output(svm, commands, fault):
    kind, change, cause = REFUSED[fault]
    name, text = CLEAN[kind]
    write(name, change(text))
    for line in commands(kind):
        run = svm(*line, name, "-o", write("out", "old"), code=1)
        assert re.fullmatch(f"svm: error: {name}.*\n", run.err), line[0]
        assert re.search(cause, run.err), line[0]
        assert Path("out").read_text() == "old"


def test_a_bad_row_can_be_skipped(svm, commands):
    name, text = CLEAN["table"]
    for line in commands("table"):
        run = svm(*line, write(name, text + "x,1,2\n"), "--on-error", "skip")
        assert "line 26" in run.err
        if line[0] != "predict":
            assert run.bytes == svm(*line, write(name, text)).bytes


def test_empty_missing_and_model_files_as_data(svm, commands, trained):
    for line in commands("dna"):
        svm(*line, write("empty.fa", ""), code=0 if line[0] == "predict" else 1)
        assert "absent.fa" in svm(*line, "absent.fa", code=1).err
        assert "a model" in svm(*line, trained.text.model, code=1).err


def test_featureless_and_repeated_records_keep_their_rows(svm, commands):
    data = write("a.fa", fasta(24) + ">s1 label=pos\nNNNNNN\n>s2 label=neg\n\n")
    for line in commands("dna"):
        run = svm(*line, data)
        assert "'s1'" in run.err, line[0]
        if line[0] in ("featurize", "kernel", "predict"):
            assert run.column("id")[-3:] == ["s23", "s1", "s2"]
            assert "nan" not in run.out


@pytest.mark.parametrize("command", ["featurize", "kernel", "predict", "evaluate"])
def test_a_model_finds_its_columns_and_refuses_other_data(svm, trained, command):
    text, line = table(24, seed=1), [command, "-m", trained.table.model]
    moved = cells(lambda row: ["extra", *reversed(row)])(text).replace("size", "SIZE")
    assert svm(*line, stdin=moved).out == svm(*line, stdin=text).out
    assert "'size'" in svm(*line, stdin=text.replace("size", "width"), code=1).err
    svm(command, "-m", trained.dna.model, trained.text.test, code=1)
    svm(command, "-m", trained.dna.model, stdin=">p label=pos\nMKVLEFQWPRSTIL\n", code=1)


@pytest.mark.parametrize("command", ["featurize", "kernel", "predict", "evaluate"])
def test_a_damaged_model_is_refused(svm, trained, command):
    whole = trained.dna.model.read_bytes()
    for content in (whole[:-30], whole[:200] + b"!" + whole[201:], b"", b">not\nACGT\n"):
        run = svm(command, "-m", write("bad.model", content), trained.dna.test, code=1)
        assert run.err.startswith("svm: error: bad.model")


def test_a_blank_line_of_text_keeps_its_row(svm, trained):
    run = svm("predict", "-m", trained.text.model, stdin="refund please\n\nparcel late\n")
    assert run.column("id") == ["1", "2", "3"]
    assert run.column("label")[::2] == ["billing", "shipping"]


def test_labels_come_back_exactly_as_written(svm):
    names = {"billing": "007", "login": '[red]é "x", y[/]', "shipping": "two words"}
    rows = (line.split("\t") for line in tickets(45).splitlines()[1:])
    data = "".join(json.dumps({"label": names[c], "text": text}) + "\n" for _, c, text in rows)
    summary = svm("train", write("a.jsonl", data)).err
    assert all(name in summary for name in names.values())
    assert set(svm("predict", "-m", "a.model", "a.jsonl").column("label")) == set(names.values())
    assert set(svm("evaluate", "a.jsonl", "--to", "json").json["per_class"]) == set(names.values())


@pytest.mark.parametrize("command", ["train", "evaluate"])
def test_labels_that_cannot_be_learned_are_refused(svm, command):
    text = tickets(30)
    assert "line 32" in svm(command, stdin=text + "x\t\tno label here\n", code=1).err
    assert "class" in svm(command, stdin=fasta(20).replace("neg", "pos"), code=1).err
    unique = "".join(f">s{n} label=c{n}\nACGT{'A' * n}\n" for n in range(60))
    assert "unique" in svm(command, stdin=unique, code=1).err

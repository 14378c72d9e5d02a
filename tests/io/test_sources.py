"""What holds for a file of any format."""

import bz2
import gzip
import io
import lzma
import os
import sys
import threading
import zipfile
from pathlib import Path

import pytest
from xopen import xopen

from svmcli.errors import UsageError
from svmcli.io import reading
from svmcli.io.options import ReadOptions
from tests.io.files import batches, contents, load, read, refused, streamed, values, warned, write

SAMPLES = {
    "a.fasta": ">a label=x\nACGT\nAC\n>b label=y\nGGTT\n",
    "a.fastq": "@a label=x\nACGT\n+\nIIII\n@b label=y\nGGTT\n+\n@III\n",
    "a.csv": 'id,size,note,label\na,1.5,"one, two\nthree four five",x\nb,2,a b c d é,y\n',
    "a.tsv": "label\ttext\nx\tthe first one\ny\tthé second one\n",
    "a.txt": "x\tthe first one\ny\tthe second one\n",
    "a.jsonl": '{"label": "x", "text": "the first"}\n{"label": "y", "text": "the second"}\n',
    "a.svm": "+1 1:0.5 3:2\n-1 2:1\n",
}
SAVINGS = {
    "mark": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "mixed": lambda text: text.replace("\n", "\r\n", 1),
    "no last newline": lambda text: text[:-1],
    "blank lines": lambda text: f"\n \n{text}\n\n",
}
each_sample = pytest.mark.parametrize("name", SAMPLES)


def zstd(data):
    with xopen("packed.zst", "wb", threads=0) as file:
        file.write(data)
    return Path("packed.zst").read_bytes()


each_compression = pytest.mark.parametrize(
    "pack", [gzip.compress, bz2.compress, lzma.compress, zstd]
)


@pytest.fixture
def stdin(monkeypatch):
    return lambda data: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


@each_sample
@pytest.mark.parametrize("saving", SAVINGS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(name, saving):
    clean = read(SAMPLES[name], name)
    assert clean.labels in (["x", "y"], ["+1", "-1"])
    saved = SAVINGS[saving](SAMPLES[name])
    assert contents(read(saved, name)) == contents(clean)
    assert contents(read(saved, "no-extension")) == contents(clean)


@each_sample
def test_joined_files_read_like_separate_ones(name):
    marked = "\ufeff" + SAMPLES[name]
    separate = load([write(name, marked)] * 2)
    assert len(separate) == 4
    assert contents(read(marked * 2, name)) == contents(separate)


@each_sample
@pytest.mark.parametrize("size", [0, 1, 7, 30, 1000])
def test_batches_of_any_size_hold_the_same_records(name, size, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_CHARACTERS", size)
    whole = read(SAMPLES[name] * 3, name)
    parts = streamed(SAMPLES[name] * 3, whole, name, line_buffered=size == 0)
    assert (parts.ids, values(parts)) == (whole.ids, values(whole))


@pytest.mark.parametrize("name", ["a.tsv", "a.txt", "a.jsonl", "a.svm"])
def test_line_buffered_answers_before_the_next_line_comes(name, monkeypatch):
    trained = read(SAMPLES[name], name)
    *first, last = SAMPLES[name].encode().splitlines(keepends=True)
    source, sink = os.pipe()
    os.set_blocking(source, False)  # reading ahead fails instead of hanging
    with open(source) as pipe, open(sink, "wb", buffering=0) as writer:
        monkeypatch.setattr(sys, "stdin", pipe)
        stream = reading.read_batches(["-"], ReadOptions(), trained.schema, line_buffered=True)
        writer.write(b"".join(first))
        assert next(stream).records.ids == ["1"]
        writer.write(last)
        assert next(stream).records.ids == ["2"]


@each_compression
def test_compressed_input_by_path_on_stdin_and_through_a_pipe(pack, stdin):
    text = SAMPLES["a.csv"]
    clean, packed = contents(read(text)), pack(text.encode())
    assert contents(read(packed)) == clean
    stdin(packed)
    assert contents(load(["-"])) == clean
    os.mkfifo("pipe")
    writer = threading.Thread(target=write, args=("pipe", packed))
    writer.start()
    assert contents(load(["pipe"])) == clean
    writer.join()


@each_compression
@pytest.mark.parametrize("cut", [4, 30])
def test_a_truncated_archive_is_an_error(pack, cut):
    text = "".join(f">s{n} label={n % 2}\nACGT\n" for n in range(500))
    with refused("cut.fa: is truncated or damaged"):
        read(pack(text.encode())[:-cut], "cut.fa")


def test_a_plain_file_named_gz_is_read():
    assert read(SAMPLES["a.csv"], "a.csv.gz").ids == ["a", "b"]


@pytest.mark.parametrize("charset", ["latin-1", "utf-16"])
def test_another_encoding_needs_charset(charset):
    encoded = SAMPLES["a.tsv"].encode(charset)
    with refused("old.tsv: is not UTF-8.*--charset"):
        read(encoded, "old.tsv")
    assert contents(read(encoded, charset=charset)) == contents(read(SAMPLES["a.tsv"]))


def zipped(member):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr(member, "{}")
    return archive.getvalue()


@pytest.mark.parametrize(
    ("content", "looks"),
    [
        (zipped("[Content_Types].xml"), "spreadsheet"),
        (zipped("manifest.json"), "model"),
        (zipped("a.csv"), "zip archive"),
        (b"%PDF-1.7\n", "PDF"),
        (b"\x01\x02\x00\x03", "binary file"),
        ("a,b\n".encode("utf-16-le"), "--charset utf-16"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_binary_file_is_called_what_it_looks_like(content, looks):
    with refused(f"data.csv.*{looks}"):
        read(content, "data.csv")


@each_sample
@pytest.mark.parametrize("nothing", ["", "\n"])
def test_an_empty_file_cannot_train_but_can_be_scored(name, nothing):
    trained = read(SAMPLES[name], name)
    with refused("has no records"):
        read(nothing, name, labels="required")
    if nothing and name == "a.txt":
        return  # a blank line of text is a record
    [batch] = batches(nothing, trained, name)
    assert (len(batch.records), batch.records.schema.kinds) == (0, trained.schema.kinds)


def test_empty_stdin_and_one_empty_file_of_several_get_a_warning(stdin):
    trained = read(SAMPLES["a.fasta"], "a.fa")
    stdin(b"")
    with warned("stdin is empty"):
        assert len(load(["-"], like=trained)) == 0
    with warned("b.fa has no records"):
        assert len(load(["a.fa", write("b.fa", "")])) == 2


def test_a_missing_file_is_named():
    with refused("nowhere.fa: cannot be read: No such file"):
        load(["nowhere.fa"])


@pytest.mark.parametrize(
    "options",
    [
        {"format": "xlsx"},
        {"charset": "rot13"},
        {"delimiter": "::"},
        {"decimal": ";"},
        {"label_regex": "("},
        {"label_column": "a", "label_from": "filename"},
        {"use_columns": ("a",), "ignore_columns": ("a",)},
        {"format": "fasta", "no_header": True},
    ],
)
def test_senseless_options_are_usage_errors(options):
    with pytest.raises(UsageError):
        ReadOptions(**options)

import gzip
import os
import stat
import threading
from pathlib import Path

import pytest

from svmcli.errors import UsageError
from svmcli.io.output import check_output, open_output, output_format
from svmcli.io.sources import open_bytes
from tests.io.files import refused, write


def save(path, **arguments):
    with open_output(path, **arguments) as stream:
        stream.write(b"new")


def test_a_file_appears_only_when_it_is_whole():
    with open_output(write("out", "old")) as stream:
        stream.write(b"new")
        stream.flush()
        assert Path("out").read_text() == "old"
    assert (os.listdir(), Path("out").read_text()) == (["out"], "new")


def test_a_failed_run_leaves_the_old_file_and_no_draft():
    def interrupted():
        with open_output(write("out", "old")) as stream:
            stream.write(b"new")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert (os.listdir(), Path("out").read_text()) == (["out"], "old")


def test_the_mode_is_that_of_a_new_file_or_the_old_one():
    save("out")
    assert os.stat("out").st_mode == os.stat(write("plain", "")).st_mode
    os.chmod("out", 0o640)
    save("out")
    assert stat.S_IMODE(os.stat("out").st_mode) == 0o640


def test_a_symlink_is_written_through():
    os.symlink(write("real/out", "old"), "link")
    save("link")
    assert os.path.islink("link")
    assert Path("real/out").read_text() == "new"


def test_a_named_pipe_is_written_through():
    os.mkfifo("pipe")
    writer = threading.Thread(target=save, args=["pipe"])
    writer.start()
    assert Path("pipe").read_text() == "new"
    writer.join()
    assert Path("pipe").is_fifo()


def test_a_descriptor_is_appended_to():
    with open(write("log", "old "), "ab") as log:
        save(f"/dev/fd/{log.fileno()}")
    assert Path("log").read_text() == "old new"


def test_a_closed_pipe_passes_through():
    def write_after_the_reader_left():
        source, sink = os.pipe()
        with open(sink, "wb"), open_output(f"/dev/fd/{sink}") as stream:
            os.close(source)
            stream.write(b"new")

    with pytest.raises(BrokenPipeError):
        write_after_the_reader_left()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_a_data_error():
    with refused("/dev/full: cannot be written: No space left"):
        save("/dev/full")


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_never_overwritten(link):
    link(write("docs/input", "old"), "alias")
    for path, source in [
        ("alias", "docs/input"),
        ("./docs/input", "alias"),
        ("docs/input", "docs"),
    ]:
        with pytest.raises(UsageError, match="is one of the inputs"):
            save(path, inputs=["missing", source])
    assert Path("docs/input").read_text() == "old"


@pytest.mark.parametrize(("path", "reason"), [("no/out", "no folder"), (".", "is a folder")])
def test_an_impossible_path_is_refused_early(path, reason):
    with refused(reason):
        check_output(path, [])


@pytest.mark.parametrize("extension", ["gz", "bz2", "xz", "zst"])
def test_the_extension_compresses_reproducibly(extension):
    save(f"a.{extension}")
    save(f"b.{extension}")
    assert Path(f"a.{extension}").read_bytes() == Path(f"b.{extension}").read_bytes() != b"new"
    with open_bytes(f"a.{extension}") as stream:
        assert stream.read() == b"new"


def test_gzip_output_is_gzip():
    save("a.tsv.gz")
    assert gzip.decompress(Path("a.tsv.gz").read_bytes()) == b"new"


@pytest.mark.parametrize(
    ("path", "to", "expected"),
    [
        ("a.CSV.gz", None, "csv"),
        ("a.csv", "tsv", "tsv"),
        ("a.ndjson", None, "jsonl"),
        (None, None, "tsv"),
    ],
)
def test_the_extension_sets_the_default_format(path, to, expected):
    assert output_format(path, to, ["tsv", "csv", "jsonl"]) == expected

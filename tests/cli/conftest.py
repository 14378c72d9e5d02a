from types import SimpleNamespace

import pytest

from tests.cli import samples
from tests.cli.readers import Reader


@pytest.fixture(scope="session")
def trained(tmp_path_factory, svm_anywhere):
    """`trained.dna`, `.text` and `.table` each have the paths `train`, `test` and `model`."""
    folder, kinds = tmp_path_factory.mktemp("trained"), {}
    for kind, extension, make in (
        ("dna", "fasta", samples.fasta),
        ("text", "tsv", samples.tickets),
        ("table", "csv", samples.table),
    ):
        files = kinds[kind] = SimpleNamespace(
            train=samples.write(folder / f"{kind}.{extension}", make(120)),
            test=samples.write(folder / f"{kind}_test.{extension}", make(60, seed=1)),
            model=folder / f"{kind}.model",
        )
        svm_anywhere("train", files.train, "-o", files.model, *["-k", 2] * (kind == "dna"))
    return SimpleNamespace(**kinds)


@pytest.fixture
def reader(request, svm, trained):
    """One of the command lines of tests/cli/readers.py."""
    return Reader(request.param, svm, trained)

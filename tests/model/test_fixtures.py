"""Models that earlier releases wrote still load, and still give the same predictions."""

import csv

import pytest

from svmcli.kernels.registry import FAMILIES
from svmcli.model.checks import SCHEMES
from svmcli.model.file import loads
from tests.model.fixtures.v1.make import HERE, IMPORTED, TRAINED

INPUTS = {name: line.split()[0] for name, line in (TRAINED | IMPORTED).items()}


def numbers(row):
    return {name: float(cell) for name, cell in row.items()}


@pytest.mark.parametrize("name", INPUTS)
def test_a_model_of_version_1_predicts_as_it_did(svm, name):
    rows = svm("predict", "-m", HERE / f"{name}.model", HERE / "new" / INPUTS[name]).rows
    kept = csv.DictReader((HERE / f"{name}.tsv").read_text().splitlines(), delimiter="\t")
    for row, expected in zip(rows, kept, strict=True):
        assert (row.pop("id"), row.pop("label")) == (expected.pop("id"), expected.pop("label"))
        assert numbers(row) == pytest.approx(numbers(expected), rel=1e-4, abs=1e-5)


@pytest.mark.parametrize("name", TRAINED)
def test_it_still_knows_its_training_records_and_options(svm, name):
    model, data = HERE / f"{name}.model", HERE / "train" / INPUTS[name]
    count = svm("inspect", model, "--to", "json").json["training"]["records"]
    assert f"{count} of {count} records also occur" in svm("evaluate", "-m", model, data).err
    svm("train", data, "--like", model, "-o", "again")
    old, new = (svm("inspect", path, "--to", "json").json for path in (model, "again"))
    assert new["options"].items() >= old["options"].items()


def test_every_kernel_and_scheme_has_a_model():
    models = [loads(path.read_bytes(), path.name) for path in HERE.glob("*.model")]
    assert {part.name for model in models for part in model.kernel.walk()} >= FAMILIES.keys()
    assert {model.scheme for model in models} == set(SCHEMES)

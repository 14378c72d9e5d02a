import io
import json
import zipfile

import numpy as np
import pytest

from svmcli.errors import DataError
from svmcli.model import archive
from svmcli.model.file import dumps, loads
from svmcli.model.training import train
from svmcli.records import Records
from tests.kernels import samples
from tests.model.test_training import options

pytestmark = pytest.mark.filterwarnings("ignore::svmcli.errors.SvmWarning")

MIXED = samples.mixed(np.random.default_rng(0), 30)
RECORDS = Records(MIXED.ids, MIXED.columns, list("abc") * 10)
JUNK = [None, -1, 0, 2**40, 1.5, "", "x", [], [0], {}, True]


@pytest.fixture(
    scope="module",
    params=[
        "bow(ngrams=2) + spectrum(k=9) + positional(k=2) + linear",
        "gkm(l=6, k=4) + bow * rbf",
    ],
)
def saved(request):
    return dumps(train(RECORDS, options(request.param, folds=2)))


def outcome(data):
    """Anything but a model that scores, or our own error, fails the test."""
    try:
        return loads(data, "m.model").predict(RECORDS).scores
    except DataError:
        return None


def test_the_file_is_a_zip_of_json_and_plain_arrays(saved):
    with zipfile.ZipFile(io.BytesIO(saved)) as members:
        manifest, *arrays = members.namelist()
        assert json.loads(members.read(manifest))["format_version"] == 1
        assert all(
            np.load(members.open(name), allow_pickle=False).dtype.kind in "iuf" for name in arrays
        )


def test_a_truncated_file_is_refused(saved):
    for length in np.linspace(0, len(saved) - 1, 40, dtype=int):
        with pytest.raises(DataError, match=r"m\.model: is (truncated|not a model)"):
            loads(saved[:length], "m.model")


def test_a_flipped_bit_is_refused_or_changes_nothing(saved):
    random, expected = np.random.default_rng(0), outcome(saved)
    refused = 0
    for place in random.integers(len(saved), size=150):
        altered = bytearray(saved)
        altered[place] ^= 1 << random.integers(8)
        scores = outcome(bytes(altered))
        refused += scores is None
        assert scores is None or np.array_equal(scores, expected)
    assert refused > 100


def places_in(node):
    for key in node if isinstance(node, dict) else range(min(len(node), 3)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places_in(node[key])


def test_any_edit_with_valid_checksums_gives_a_model_or_our_own_error(saved):
    random, document = np.random.default_rng(0), archive.unpack(saved)
    refused = 0
    for node, key in list(places_in(document)):
        original = node[key]
        edits = [JUNK[index] for index in random.choice(len(JUNK), 2)]
        if isinstance(original, np.ndarray):
            edits += [
                original[:-1],
                original[::-1],
                original * 99,
                original.astype("f4"),
                original[None],
            ]
        for node[key] in edits:
            refused += outcome(archive.pack(document)) is None
        node[key] = original
    assert refused > 100


def test_a_newer_format_asks_for_a_newer_svm(saved):
    with pytest.raises(DataError, match=r"format version 2.*upgrade"):
        loads(archive.pack(archive.unpack(saved) | {"format_version": 2}), "m.model")


def test_pickles_and_huge_members_are_refused(saved, monkeypatch):
    pickled, packed = io.BytesIO(), io.BytesIO()
    np.save(pickled, np.array([print], object))
    with zipfile.ZipFile(packed, "w") as members:
        members.writestr("manifest.json", '{"seen": {"$array": "a.npy"}}')
        members.writestr("a.npy", pickled.getvalue())
    with pytest.raises(DataError, match="other than numbers"):
        loads(packed.getvalue(), "m.model")
    monkeypatch.setattr(archive, "MAX_UNPACKED", 1000)
    with pytest.raises(DataError, match="unpacks to more than"):
        loads(saved, "m.model")

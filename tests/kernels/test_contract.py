"""What every kernel promises, checked for each of the samples."""

import pickle
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from svmcli.kernels.choice import KernelChoice
from svmcli.kernels.expression import parse
from svmcli.kernels.registry import FAMILIES
from svmcli.model.file import dumps, loads
from svmcli.model.options import TrainingOptions
from svmcli.model.training import train
from svmcli.sparse import Sparse
from tests.kernels.samples import INDEFINITE, SAMPLES, fit

COUNT = 41

pytestmark = pytest.mark.filterwarnings("ignore::svmcli.errors.SvmWarning")


@pytest.fixture(params=SAMPLES)
def expression(request):
    return request.param


@pytest.fixture
def records(expression):
    return SAMPLES[expression](np.random.default_rng(0), COUNT)


@pytest.fixture(params=[False, True], ids=["textbook", "learning"])
def fitted(request, expression, records):
    return fit(expression, records, learning=request.param)


def assert_close(actual, expected):
    """To the single precision of the gapped k-mer tables."""
    assert_allclose(actual, expected, rtol=1e-5, atol=1e-5 * np.abs(expected).max())


def test_every_registered_kernel_has_a_sample():
    sampled = {part.name for expression in SAMPLES for part in parse(expression).walk()}
    assert sampled >= set(FAMILIES)


@pytest.mark.parametrize("name", FAMILIES)
def test_every_kernel_and_parameter_is_documented(name):
    page = (Path(__file__).parents[2] / "docs/kernels.md").read_text()
    words = name, *FAMILIES[name].load().declared()
    assert [word for word in words if not re.search(rf"`{word}`|\({word}=", page)] == []


def test_the_matrix_is_symmetric_finite_and_positive_semidefinite(fitted):
    kernel, gram = fitted
    whole = gram.block(gram)
    assert np.isfinite(whole).all()
    assert whole.any()
    assert_allclose(whole, whole.T, rtol=1e-10, atol=1e-12)
    assert_allclose(gram.diagonal(), whole.diagonal(), rtol=1e-10, atol=1e-12)
    if not INDEFINITE & {part.name for part in kernel.walk()}:
        assert np.linalg.eigvalsh(whole).min() > -1e-9 * whole.max()


def test_values_do_not_depend_on_the_batch(fitted, records):
    kernel, gram = fitted
    rows, columns = np.array([40, 3, 17]), np.arange(5, 24)
    expected = gram.block(gram)[np.ix_(rows, columns)]
    assert_close(gram.take(rows).block(gram.take(columns)), expected)
    assert_close(kernel.bind(records.take(rows)).block(gram.take(columns)), expected)
    assert kernel.bind(records.take(rows[:0])).block(gram).shape == (0, COUNT)


def test_products_and_folds_equal_the_matrix(fitted):
    _, gram = fitted
    random, whole = np.random.default_rng(1), gram.block(gram)
    columns, rows = np.array([7, 2, 30, 39]), np.array([1, 38, 9])
    coefficients = random.normal(size=4)
    assert_close(gram.times(columns, coefficients), whole[:, columns] @ coefficients)
    assert_close(gram.times(columns, coefficients, rows), whole[rows][:, columns] @ coefficients)
    machines = random.normal(size=(3, COUNT)) * (random.random((3, COUNT)) < 0.5)
    assert_close(gram.score(gram.fold(Sparse.from_dense(machines))), whole @ machines.T)


def test_explicit_features_are_named_and_give_the_matrix(fitted):
    kernel, gram = fitted
    assert kernel.explicit == (gram.features is not None)
    if kernel.explicit:
        features, names = gram.features.dense(), kernel.feature_names()
        assert len(set(names)) == len(names) == features.shape[1] == gram.width
        assert_close(features @ features.T, gram.block(gram))


def test_the_resolved_expression_means_the_same_in_any_command(fitted, records):
    kernel, gram = fitted
    for learning in (False, True):
        again, other = fit(str(kernel), records, learning)
        assert str(again) == str(kernel)
        assert_close(other.block(other), gram.block(gram))


def test_a_model_scores_as_its_definition_says_and_survives_saving(expression, records):
    records = replace(records, labels=["a", "b"] * (COUNT // 2) + ["a"])
    model = train(records, TrainingOptions(KernelChoice(expression), folds=2))
    gram = model.kernel.bind(records)
    support = gram.take(np.array([records.ids.index(name) for name in model.support.ids]))
    expected = gram.block(support) @ model.support.coefficients.dense()[0] + model.biases
    scores = model.predict(records).scores
    assert_close(scores, expected)
    for copy in (loads(dumps(model), "model"), pickle.loads(pickle.dumps(model))):
        assert_allclose(copy.predict(records).scores, scores, rtol=1e-12, atol=1e-12)
        assert dumps(copy) == dumps(model)

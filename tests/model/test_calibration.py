from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import expit, softmax
from sklearn.metrics import log_loss

from svmcli.errors import SvmWarning
from svmcli.model.calibration import Calibration
from svmcli.model.schemes import Scheme
from svmcli.model.sigmoids import fit_sigmoid
from svmcli.model.training import train
from svmcli.records import Kind, Records
from tests.kernels.samples import sequences
from tests.model.test_training import blobs, options


def test_the_sigmoid_is_platts():
    random = np.random.default_rng(0)
    scores = random.normal(size=300)
    positive = random.random(300) < expit(2 * scores - 1)
    count = positive.sum()
    targets = np.where(positive, (count + 1) / (count + 2), 1 / (300 - count + 2))

    def loss(parameters):
        chances = expit(parameters[0] * scores + parameters[1])
        return -(targets * np.log(chances) + (1 - targets) * np.log(1 - chances)).sum()

    assert_allclose(
        fit_sigmoid(scores, positive, np.ones(300)), minimize(loss, [1, 0]).x, atol=1e-4
    )
    assert fit_sigmoid(-scores, positive, np.ones(300))[0] > 0


def test_coupling_recovers_consistent_probabilities():
    truth = np.random.default_rng(0).dirichlet(np.ones(5), 20)
    scheme = Scheme.of("ovo", 5)
    identity = Calibration(np.array([[1.0] * 10, [0.0] * 10]), np.empty(0))
    assert_allclose(identity.probabilities(scheme, np.log(truth) @ scheme.code), truth, atol=1e-9)


@pytest.mark.parametrize(
    ("classes", "multiclass"), [("ab", None), ("abcd", "ovr"), ("abcd", "ovo")]
)
def test_probabilities_come_close_to_the_true_ones(classes, multiclass):
    model = train(blobs(900, classes)[1], options(multiclass=multiclass))
    points, fresh = blobs(4000, classes, seed=1)
    probabilities = model.predict(fresh).probabilities
    best = softmax(2 * points[:, : len(classes)], axis=1)
    assert_allclose(probabilities.sum(axis=1), 1)
    assert log_loss(fresh.labels, probabilities) < 1.06 * log_loss(fresh.labels, best)


@pytest.mark.parametrize(
    "expression", ["spectrum(k=8)", "gkm(l=8, k=6)", "bow(unit=char, ngrams=8, weighting=nb)"]
)
def test_memorised_noise_gets_no_confidence_even_when_repeated(expression):
    random = np.random.default_rng(0)
    values = [value + "ACGTACGTA" for value in sequences(random, 300)]
    records = Records.of(Kind.SEQUENCE, values * 2, random.choice(list("ab"), 300).tolist() * 2)
    assert train(records, options(expression, C=10)).summary["held_out"]["accuracy"] < 0.6


def test_class_weights_are_not_undone_by_calibration():
    _, records = blobs(1500, shares=[0.9, 0.1])
    shares = [
        train(records, options(class_weight=weight)).predict(records).chosen.mean()
        for weight in (None, "balanced")
    ]
    assert shares[1] > 1.5 * shares[0]


def test_a_validation_set_takes_the_place_of_folds():
    model = train(blobs(200)[1], options(), validation := blobs(50, seed=1)[1])
    chosen = np.array(model.classes)[model.predict(validation).chosen]
    assert model.summary["held_out"]["n"] == 50
    assert model.summary["held_out"]["accuracy"] == (chosen == validation.labels).mean()


@pytest.mark.parametrize("labels", ["ab", "aabb", "aaaaab", "abc", "aabbbbbc"])
@pytest.mark.parametrize("seed", range(4))
def test_tiny_sets_train_with_a_warning_and_probabilities_follow_the_scores(labels, seed):
    records = replace(blobs(len(labels), seed=seed)[1], labels=list(labels))
    with pytest.warns(SvmWarning):
        model = train(records, options())
    predictions = model.predict(blobs(40, seed=9)[1])
    assert np.isfinite(predictions.probabilities).all()
    assert np.array_equal(predictions.chosen, predictions.class_scores.argmax(axis=1))
    assert np.array_equal(predictions.chosen, predictions.probabilities.argmax(axis=1))

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import binomtest
from sklearn import metrics

from svmcli.analysis.intervals import intervals, wilson
from svmcli.analysis.metrics import METRICS


def predicted(class_scores):
    chosen = class_scores.argmax(axis=1)
    two = class_scores.shape[1] == 2
    return SimpleNamespace(
        chosen=chosen,
        scores=np.diff(class_scores)[:, 0] if two else class_scores.max(axis=1),
        class_scores=class_scores,
        probabilities=softmax(class_scores, axis=1),
    )


def sample(seed, size, classes, decimals=6):
    random = np.random.default_rng(seed)
    truth = np.append(np.arange(classes), random.integers(classes, size=size - classes))
    scores = 1.5 * np.eye(classes)[truth] + random.normal(size=(size, classes))
    return truth, predicted(scores.round(decimals))


def literal_calibration_error(truth, probabilities):
    top, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == truth
    bins = ((top > low / 15) & (top <= (low + 1) / 15) for low in range(15))
    return sum(abs(top[inside].sum() - right[inside].sum()) for inside in bins) / len(truth)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 999), st.integers(6, 80), st.integers(2, 5), st.sampled_from([0, 6]))
def test_every_metric_matches_scikit_learn(seed, size, classes, decimals):
    truth, predictions = sample(seed, size, classes, decimals)  # whole scores have many ties
    chosen, probabilities = predictions.chosen, predictions.probabilities
    ranked = (
        (truth, predictions.scores) if classes == 2 else (np.eye(classes)[truth], probabilities)
    )
    expected = {
        "accuracy": metrics.accuracy_score(truth, chosen),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, chosen),
        "macro_f1": metrics.f1_score(truth, chosen, average="macro"),
        "mcc": metrics.matthews_corrcoef(truth, chosen),
        "roc_auc": metrics.roc_auc_score(*ranked),
        "pr_auc": metrics.average_precision_score(*ranked),
        "log_loss": metrics.log_loss(truth, probabilities),
        "brier": metrics.brier_score_loss(truth, probabilities),
        "ece": literal_calibration_error(truth, probabilities),
    }
    found = {name: metric(truth, predictions) for name, metric in METRICS.items()}
    assert found == pytest.approx(expected)


def test_an_unseen_class_has_probability_zero():
    truth, predictions = sample(0, 30, 3)
    truth[-4:] = 3
    padded = np.pad(predictions.probabilities, ((0, 0), (0, 1)))
    assert METRICS["log_loss"](truth, predictions) == pytest.approx(metrics.log_loss(truth, padded))
    brier = metrics.brier_score_loss(truth, padded)
    assert METRICS["brier"](truth, predictions) == pytest.approx(brier)


@pytest.mark.parametrize(("right", "n"), [(0, 5), (5, 5), (81, 263)])
def test_wilson_interval_matches_scipy(right, n):
    assert wilson(right, n) == pytest.approx(
        tuple(binomtest(right, n).proportion_ci(method="wilson"))
    )


@pytest.mark.parametrize("classes", [2, 4])
def test_intervals_are_as_wide_as_the_spread_between_test_sets(classes):
    samples = [sample(seed, 400, classes) for seed in range(200)]
    found = [intervals(*each, seed=0) for each in samples[:4]]
    for name in found[0]:
        spread = np.std([METRICS[name](*each) for each in samples])
        width = np.mean([each[name][1] - each[name][0] for each in found])
        assert width == pytest.approx(2 * 1.96 * spread, rel=0.2), name

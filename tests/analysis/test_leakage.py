"""With labels that mean nothing, cross-validation must find nothing, whatever the kernel."""

from dataclasses import replace

import numpy as np
import pytest

from svmcli.analysis.evaluation import cross_validate
from svmcli.analysis.workers import Threads
from svmcli.features.alphabets import reverse_complement
from svmcli.kernels.choice import KernelChoice
from svmcli.model.options import TrainingOptions
from svmcli.model.training import train
from svmcli.records import Kind, Records
from tests.kernels import samples

pytestmark = pytest.mark.filterwarnings("ignore::svmcli.errors.SvmWarning")

COUNT = 120
CHANCE = 0.5 + 3.3 * 0.5 / COUNT**0.5  # which a fair coin passes once in 2,000 tries


def rare_words(random, count):
    """So many that any weighting which saw the held-out labels would give them away."""
    words = random.integers(2000, size=(count, 40))
    return Records.of(Kind.TEXT, [" ".join(f"w{word}" for word in row) for row in words])


WEIGHTINGS = {f"bow(weighting={name})": rare_words for name in ("count", "binary", "tfidf", "nb")}
CASES = samples.SAMPLES | WEIGHTINGS


def shuffled(records, random):
    return replace(records, labels=random.permutation(["a", "b"] * (COUNT // 2)).tolist())


def accuracy(records, options):
    return cross_validate(records, options, Threads()).metrics()["accuracy"]


@pytest.mark.parametrize(
    "expression", CASES, ids=lambda text: text.replace(str(samples.EXAMPLES), "")
)
def test_shuffled_labels_give_chance_though_every_record_occurs_twice(expression):
    random = np.random.default_rng(0)
    records = shuffled(CASES[expression](random, COUNT), random).take(np.arange(2 * COUNT) % COUNT)
    options = TrainingOptions(KernelChoice(expression), folds=3, calibration="none")
    assert accuracy(records, options) < CHANCE


@pytest.mark.parametrize("expression", WEIGHTINGS)
def test_the_scores_that_calibrate_are_held_out_too(expression):
    random = np.random.default_rng(0)
    records = shuffled(rare_words(random, COUNT), random)
    model = train(records, TrainingOptions(KernelChoice(expression)))
    assert model.summary["held_out"]["accuracy"] < CHANCE


@pytest.mark.parametrize(
    ("twin", "grouped", "leaks"),
    [
        (reverse_complement, False, False),
        (lambda bases: bases[1:], True, False),
        (lambda bases: bases[1:], False, True),
    ],
    ids=["reverse complements", "near copies in groups", "near copies without groups"],
)
def test_twins_leak_only_if_nothing_tells_that_they_are_twins(twin, grouped, leaks):
    random = np.random.default_rng(0)
    values = ["".join(row) for row in random.choice(list("ACGT"), (COUNT, 60))]
    labels = shuffled(Records.of(Kind.SEQUENCE, values), random).labels
    records = Records.of(Kind.SEQUENCE, values + list(map(twin, values)), labels * 2)
    records = replace(records, groups=values * 2 if grouped else None)
    options = TrainingOptions(KernelChoice("spectrum(k=8, strand=both)"))
    assert (accuracy(records, options) > CHANCE) == leaks
    assert (train(records, options).summary["held_out"]["accuracy"] > CHANCE) == leaks

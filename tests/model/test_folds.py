from dataclasses import replace

import numpy as np
import pytest

from svmcli.features.alphabets import reverse_complement
from svmcli.model.folds import assign_folds, fingerprints
from svmcli.records import Kind, Records
from tests.kernels import samples


def distinct(count, random, classes="ab"):
    values = ["".join(row) for row in random.choice(list("ACGT"), (count, 30))]
    return Records.of(Kind.SEQUENCE, values, random.choice(list(classes), count).tolist())


@pytest.mark.parametrize("seed", range(10))
def test_folds_are_stratified(seed):
    records = distinct(103, np.random.default_rng(seed), "aaaabbc")
    folds, labels = assign_folds(records, 5, seed), np.array(records.labels)
    assert np.ptp(np.bincount(folds)) <= 1
    for name in "abc":
        assert np.ptp(np.bincount(folds[labels == name], minlength=5)) <= 1


@pytest.mark.parametrize("seed", range(10))
def test_no_group_duplicate_or_reverse_complement_straddles_a_fold(seed):
    random = np.random.default_rng(seed)
    records = distinct(200, random)
    values = records.columns[0].values
    values[:15], values[15:30] = values[100:115], map(reverse_complement, values[115:130])
    groups = random.integers(90, size=200)
    folds = assign_folds(replace(records, groups=list(map(str, groups))), 4, seed)
    assert set(folds) == {0, 1, 2, 3}
    assert np.array_equal(folds[:30], folds[100:130])
    assert all(len(set(folds[groups == group])) == 1 for group in groups)


def test_few_groups_give_few_folds_and_the_seed_decides_the_rest():
    records = distinct(30, np.random.default_rng(0))
    assert set(assign_folds(replace(records, groups=list("xyz") * 10), 5, 0)) == {0, 1, 2}
    assert np.array_equal(assign_folds(records, 5, 1), assign_folds(records, 5, 1))
    assert not np.array_equal(assign_folds(records, 5, 1), assign_folds(records, 5, 2))


@pytest.mark.parametrize("sample", [samples.mixed, samples.vectors, samples.sets])
def test_fingerprints_are_equal_exactly_for_equal_records(sample):
    records = sample(np.random.default_rng(0), 30).take(np.arange(60) % 30)
    gram = samples.fit(None, records)[1]
    same = np.isclose(gram.diagonal()[:, None] + gram.diagonal(), 2 * gram.block(gram))
    prints = fingerprints(records)
    assert np.array_equal(prints[:, None] == prints, same)

"""The sequence kernels against literal versions of their definitions."""

from collections import Counter
from itertools import combinations, product
from math import floor

import numpy as np
import pytest
from numpy.testing import assert_allclose

from svmcli.errors import DataError, UsageError
from svmcli.kernels import hamming, lmer_blocks, profiles
from svmcli.records import Kind, Records
from svmcli.sparse import Sparse
from tests.kernels.samples import dna, fit, matrix, protein, sequences


def of(*values):
    return Records.of(Kind.SEQUENCE, list(values))


def reverse_complement(sequence):
    return sequence[::-1].translate(str.maketrans("ACGT", "TGCA"))


def windows(sequence, length):
    found = ((i, sequence[i : i + length]) for i in range(len(sequence) - length + 1))
    return [(i, word) for i, word in found if not set(word) & {"N", "X"}]


def inner_products(records, features):
    counted = [features(value) for value in records.columns[0].values]
    return np.array([[sum(x[key] * y[key] for key in x) for y in counted] for x in counted])


def distance(first, second):
    return sum(a != b for a, b in zip(first, second, strict=True))


def test_the_spectrum_example():
    kernel, gram = fit("spectrum(k=2)", of("ATAAT", "GTACGTG"))
    assert gram.block(gram).tolist() == [[6, 1], [1, 8]]
    first = dict(zip(kernel.feature_names(), gram.features.dense()[0], strict=True))
    assert {name: n for name, n in first.items() if n} == {"AA": 1, "AT": 2, "TA": 1}


@pytest.mark.parametrize(
    ("sample", "min_k", "k", "strand"),
    [(dna, 1, 4, "forward"), (dna, 3, 3, "both"), (dna, 2, 40, "both"), (protein, 2, 5, "forward")],
)
def test_spectrum(sample, min_k, k, strand):
    def features(sequence):
        counts = Counter()
        for each in [sequence, reverse_complement(sequence)][: 1 + (strand == "both")]:
            for length in range(min_k, k + 1):
                for _, word in windows(each, length):
                    counts[word] += 0.7 ** (length / 2)
        return counts

    records = sample(np.random.default_rng(k), 12)
    expression = f"spectrum(k={k}, min_k={min_k}, strand={strand}, length_weight=0.7)"
    assert_allclose(matrix(expression, records), inner_products(records, features))


@pytest.mark.parametrize("expression", ["spectrum(k=10)", "positional(k=5, width=4)"])
def test_kmers_unseen_in_training_count_towards_a_records_length(expression):
    records = dna(np.random.default_rng(0), 20)
    kernel, trained = fit(expression, records.take(np.arange(10)), learning=True)
    whole = fit(expression, records, learning=True)[1]
    assert_allclose(kernel.bind(records).block(trained), whole.block(whole)[:, :10], atol=1e-12)


def test_positional_of_width_one_is_the_weighted_degree_kernel():
    values = sequences(np.random.default_rng(0), 8, "AC")

    def weighted_degree(x, y, k=4):
        return sum(
            2 * (k - j + 1) / (k * (k + 1))
            for j in range(1, k + 1)
            for i in range(min(len(x), len(y)) - j + 1)
            if x[i : i + j] == y[i : i + j]
        )

    expected = [[weighted_degree(x, y) for y in values] for x in values]
    assert_allclose(matrix("positional(k=4)", of(*values)), expected)


@pytest.mark.parametrize("anchor", ["start", "center", "end"])
def test_positional_windows(anchor):
    def features(sequence):
        origin = {"start": 0, "center": len(sequence) // 2, "end": len(sequence)}[anchor]
        counts = Counter()
        for j, shift in product((1, 2, 3), (0, 3)):
            for i, word in windows(sequence, j):
                counts[word, shift, (i - origin + shift) // 6] += ((4 - j) / 12) ** 0.5
        return counts

    records = dna(np.random.default_rng(1), 10)
    actual = matrix(f"positional(k=3, width=6, anchor={anchor})", records)
    assert_allclose(actual, inner_products(records, features))


@pytest.mark.parametrize("sample", [dna, protein])
def test_gkm_counts_shared_gapped_kmers(sample):
    def features(sequence):
        return Counter(
            (kept, tuple(word[i] for i in kept))
            for _, word in windows(sequence, 6)
            for kept in combinations(range(6), 3)
        )

    records = sample(np.random.default_rng(2), 10)
    expression = "gkm(l=6, k=3, estimator=counts, strand=forward, normalize=false)"
    assert_allclose(matrix(expression, records), inner_products(records, features))


@pytest.mark.parametrize("mismatches", [0, 1, 2])
def test_mismatch_counts_shared_neighbours(mismatches):
    every = ["".join(letters) for letters in product("ACGT", repeat=4)]

    def features(sequence):
        words = [word for _, word in windows(sequence, 4)]
        return Counter(u for word in words for u in every if distance(u, word) <= mismatches)

    records = dna(np.random.default_rng(3), 8)
    actual = matrix(f"mismatch(k=4, mismatches={mismatches})", records)
    assert_allclose(actual, inner_products(records, features))


def test_the_published_truncated_profile():
    profile = np.array(profiles.gapped_profile(11, 7, "truncated", 4), float)
    assert_allclose(profile[:4] / profile[0], [1, 0.274593, 0.060541, 0.008067], atol=1e-6)


def test_the_full_estimator_projects_onto_the_gapped_kmers():
    words = list(product(range(4), repeat=3))
    gapped = [
        (kept, letters)
        for kept in combinations(range(3), 2)
        for letters in product(range(4), repeat=2)
    ]
    holds = np.array(
        [[tuple(w[i] for i in kept) == ls for w in words] for kept, ls in gapped], float
    )
    profile = profiles.gapped_profile(3, 2, "full", 4)
    expected = [float(profile[distance(words[0], word)]) for word in words]
    assert_allclose((np.linalg.pinv(holds) @ holds)[0], expected, atol=1e-12)


@pytest.mark.parametrize(
    ("length", "k"), [(2, 1), (5, 3), (7, 4), (8, 5), (9, 5), (11, 7), (12, 8), (20, 9)]
)
def test_gkm_entries_and_products_sum_over_pairs_of_lmers(length, k):
    random = np.random.default_rng(length)
    repeats = ["ACGTTGCA" * 20, "A" * 90, "ACGTTGCAN" * 9 + "ACGTTGCT" * 9]
    values = [*sequences(random, 4, "AAACGT", 150), *repeats]
    profile = np.array(profiles.gapped_profile(length, k, "truncated", 4), float)
    profile[4:] = 0

    def lmers(sequence):
        centre = (len(sequence) - length + 1) // 2
        found = windows(sequence, length)
        weights = [min(50, floor(50 * 2 ** (-abs(i - centre) / 20) + 1)) for i, _ in found]
        return [word for _, word in found], np.array(weights)

    def literal(x, y):
        (first, a), (second, b) = lmers(x), lmers(y)
        second, b = second + [reverse_complement(word) for word in second], np.tile(b, 2)
        rows, columns = (
            np.array([list(w) for w in ws]).reshape(-1, length) for ws in (first, second)
        )
        return a @ profile[(rows[:, None] != columns).sum(axis=2)] @ b

    expected = np.array([[literal(x, y) for y in values] for x in values])
    gram = fit(f"gkm(l={length}, k={k}, half_life=20, normalize=false)", of(*values))[1]
    assert_allclose(gram.block(gram), expected)
    assert_allclose(gram.diagonal(), expected.diagonal(), rtol=1e-6)
    coefficients = random.normal(size=len(values))
    product = gram.times(np.arange(len(values)), coefficients)
    assert_allclose(product, expected @ coefficients, atol=1e-5 * expected.max())


@pytest.mark.parametrize("others", [[], ["ACGTACGTAA"]])
def test_long_sequences_get_the_same_values_from_the_table(others, monkeypatch):
    monkeypatch.setattr(hamming, "_LONG", 4000)
    long = map("".join, np.random.default_rng(0).choice(list("ACGT"), (2, 4000)))
    gram = fit("gkm(l=8, k=5, normalize=false)", of(*others, *long))[1]
    expected = lmer_blocks.block(gram.similarity, gram.lmers, gram.lmers)
    assert_allclose(gram.diagonal(), expected.diagonal(), rtol=1e-5)
    assert_allclose(gram.block(gram), expected, rtol=1e-5)


def test_tables_past_the_budget_are_rebuilt_and_score_the_same(monkeypatch):
    gram = fit("gkm(l=6, k=4)", dna(np.random.default_rng(0), 9))[1]
    machines = Sparse.from_dense(np.random.default_rng(1).normal(size=(3, 9)))
    expected = gram.score(gram.fold(machines))
    monkeypatch.setattr(hamming, "TABLE_BUDGET", 4 * 4**6)
    assert np.array_equal(gram.score(gram.fold(machines)), expected)


def test_a_cut_full_estimator_with_a_negative_self_value_is_an_error():
    spanning = "".join(np.random.default_rng(0).choice(list("ACGT"), 3000))
    with pytest.raises(DataError, match="negative self-value"):
        fit("gkm(l=5, k=3, d=3, estimator=full)", of(spanning))


def test_the_wrong_alphabet_is_named():
    peptide, bases = "MKLVEEFPQIL" * 12, "ACGGTCATTG" * 12
    with pytest.raises(DataError, match="DNA alphabet; it looks like protein"):
        fit("spectrum", of(bases))[0].bind(of(peptide))
    with pytest.raises(DataError, match="alphabet is protein"):
        fit("spectrum", of(peptide))[0].bind(of(bases))
    with pytest.raises(DataError, match="alphabet is protein"):
        fit("spectrum(strand=both)", of(peptide))
    with pytest.raises(UsageError, match="needs DNA"):
        fit("gkm(strand=both, alphabet=protein)", of(peptide))
    with pytest.raises(DataError, match="record '2' has 'E'"):
        fit("spectrum", of(bases, "ACGTEACGT"))

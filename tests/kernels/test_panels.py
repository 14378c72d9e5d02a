"""Blocks computed in 16-bit tables are exact, and give way where counts would overflow."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from svmcli.kernels import lmer_blocks
from svmcli.records import Kind, Records
from tests.kernels.samples import fit, sequences

VALUES = [*sequences(np.random.default_rng(0), 70, "AAACGTTN", 90), "", "A" * 200, "ACGT" * 30]


def by_letters(gram):
    block = np.empty((len(gram), len(gram)))
    lmer_blocks._compare_letters(gram.similarity, gram.lmers, gram.lmers, block)
    return block


@pytest.mark.parametrize(
    "kernel",
    [
        "gkm(l=1, k=1, estimator=counts",
        "gkm(l=6, k=3, estimator=counts",
        "gkm(l=8, k=4, estimator=counts",
        "gkm(l=7, k=2, d=2, estimator=counts, strand=forward",
        "mismatch(k=6, mismatches=1",
        "mismatch(k=5, mismatches=0",
    ],
)
def test_panels_equal_comparing_the_letters(kernel):
    gram = fit(f"{kernel}, normalize=false)", Records.of(Kind.SEQUENCE, VALUES))[1]
    assert lmer_blocks._fits_panels(gram.similarity, gram.lmers, gram.lmers)
    block = np.empty((len(gram), len(gram)))
    lmer_blocks._count_in_panels(gram.similarity, gram.lmers, gram.lmers, block)
    assert_array_equal(block, by_letters(gram))


def test_counts_past_sixteen_bits_stay_right():
    records = Records.of(Kind.SEQUENCE, [*VALUES, "A" * 4000])
    gram = fit("gkm(l=6, k=3, estimator=counts, normalize=false)", records)[1]
    assert_allclose(gram.block(gram), by_letters(gram))


@pytest.mark.parametrize("longest", [90, 9000, 70_000])
@pytest.mark.parametrize(
    "kernel",
    [
        "positional(k=2)",
        "positional(k=3, width=7, strand=both)",
        "positional(k=4, width=100000)",
        "spectrum(k=5)",
        "spectrum(k=7, strand=both)",
    ],
)
def test_blocks_equal_the_features_products(kernel, longest):
    records = Records.of(Kind.SEQUENCE, [*VALUES, "A" * longest])
    gram = fit(kernel, records)[1]
    features = gram.features.to_scipy()
    assert_allclose(gram.block(gram), (features @ features.T).toarray())

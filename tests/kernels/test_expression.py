import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from svmcli.errors import UsageError
from svmcli.kernels.expression import parse
from tests.kernels.samples import matrix, numbers

PIECES = [
    *"()+*,='\"\\- .",
    *["gkm", "rbf", "bow", "spectrum", "linear", "k", "l", "gamma", "column", "true"],
    *["0", "3", "1e999", "1e-999", "9" * 400, '"x"', "²", "٣"],
]


def test_products_bind_tighter_than_sums():
    records = numbers(np.random.default_rng(0), 6)
    a, b, c = (matrix(name, records) for name in ("linear", "rbf", "poly"))
    assert_allclose(matrix("linear + rbf * 2 * poly + 3", records), a + 2 * b * c + 3)
    assert_allclose(matrix("0.5 * (linear + rbf) * poly", records), 0.5 * (a + b) * c)


@pytest.mark.parametrize(
    "expression",
    [
        "(linear + rbf) * poly(degree=2)",
        "gkm(l=10, k=6) + 0.5 * positional(k=6)",
        "2 * (bow + 1e-07)",
        r'rbf(bow(column="a \"quoted\", name"), gamma=2)',
    ],
)
def test_an_expression_prints_as_written(expression):
    assert str(parse(expression)) == expression


def test_flags_reach_every_term_that_takes_them():
    kernel = parse("gkm + mismatch + spectrum(k=2)", {"k": 6, "mismatches": 2})
    assert str(kernel) == "gkm(l=11, k=6, d=2) + mismatch(k=6, mismatches=2) + spectrum(k=2)"


@pytest.mark.parametrize(
    ("expression", "flags", "message"),
    [
        ("spectrm", {}, "did you mean spectrum"),
        ("spectrum(gamma=1)", {}, "spectrum has no parameter 'gamma'"),
        ("spectrum", {"gamma": 1}, "--gamma does not apply"),
        ("spectrum(k=2)", {"k": 3}, "-k does not apply"),
        ("spectrum(k=0)", {}, "k must be a whole number from 1"),
        ("spectrum(k=true)", {}, "k must be a whole number"),
        ("spectrum(k=2, k=3)", {}, "given twice"),
        ("spectrum(k=2", {}, "expected ',' or '\\)', found the end"),
        ("rbf(gamma=1, sigma=1)", {}, "not both"),
        ("gkm(l=5)", {}, "k \\(7\\) cannot exceed its l"),
        ("-1 * rbf", {}, "cannot be negative"),
        ("rbf rbf", {}, "at character 5"),
        ("rbf(" * 40 + "linear" + ")" * 40, {}, "nested more than 32"),
    ],
)
def test_mistakes_are_named(expression, flags, message):
    with pytest.raises(UsageError, match=message):
        parse(expression, flags)


@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.text(max_size=20) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_is_a_usage_error_or_a_kernel_that_prints_stably(text):
    printed = None
    with contextlib.suppress(UsageError):
        printed = str(parse(text))
    assert printed is None or str(parse(printed)) == printed

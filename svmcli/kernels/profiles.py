"""h(m): what two l-mers at Hamming distance m add to a gapped k-mer or mismatch kernel."""

from fractions import Fraction
from itertools import pairwise, product, takewhile
from math import comb


def krawtchouk(j: int, m: int, length: int, letters: int) -> int:
    return sum(
        (-1) ** i * (letters - 1) ** (j - i) * comb(m, i) * comb(length - m, j - i)
        for i in range(j + 1)
    )


def eigenvalues(profile: list[Fraction], length: int, letters: int) -> list[Fraction]:
    """Of the matrix h(distance(u, v)), for the characters that vary at j positions, j = 0 to l."""
    return [
        sum((h * krawtchouk(m, j, length, letters) for m, h in enumerate(profile)), Fraction())
        for j in range(length + 1)
    ]


def _from_eigenvalues(values: list[Fraction], length: int, letters: int) -> list[Fraction]:
    # The transform is its own inverse, but for a factor.
    return [h / letters**length for h in eigenvalues(values, length, letters)]


def binomial_terms(profile: list[Fraction], length: int) -> list[Fraction]:
    """The c with h(m) = Σ c[j] C(l - m, j): the forward differences of h by number of matches."""
    values, terms = [Fraction()] * (length + 1 - len(profile)) + profile[::-1], []
    while values:
        terms.append(values[0])
        values = [after - before for before, after in pairwise(values)]
    return terms


def gapped_profile(length: int, k: int, estimator: str, letters: int) -> list[Fraction]:
    if estimator == "counts":
        return [Fraction(comb(length - m, k)) for m in range(length + 1)]
    full = _from_eigenvalues([Fraction(1)] * (k + 1), length, letters)
    if estimator == "full":
        return full
    truncated = list(takewhile(lambda value: value > 0, full))
    squares = [value**2 for value in eigenvalues(truncated, length, letters)]
    return _from_eigenvalues(squares, length, letters)


def mismatch_profile(k: int, mismatches: int, letters: int) -> list[Fraction]:
    """How many k-mers lie within `mismatches` of both of two k-mers."""

    def overlap(m: int) -> int:
        # Such a k-mer changes `shared` of the letters on which the two agree. Where they differ,
        # it follows the first, the second, or neither.
        return sum(
            comb(k - m, shared) * (letters - 1) ** shared
            * comb(m, first) * comb(m - first, second) * (letters - 2) ** (m - first - second)
            for shared, first, second in product(range(mismatches + 1), repeat=3)
            if first + second <= m and shared + m - min(first, second) <= mismatches
        )  # fmt: skip

    return [Fraction(overlap(m)) for m in range(min(k, 2 * mismatches) + 1)]

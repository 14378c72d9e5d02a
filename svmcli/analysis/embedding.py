"""Coordinates for records, by principal, independent or canonical components in feature space."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svmcli import parallel
from svmcli.analysis.principal import Components, orientation, oriented, principal_components
from svmcli.analysis.products import Products
from svmcli.arrays import Floats
from svmcli.errors import warn

_CANONICAL_RANK = 64  # principal components of each view
_GAUSSIAN_LOG_COSH = 0.374567


@dataclass(frozen=True)
class Embedding:
    prefix: str  # of the components' names
    coordinates: Floats  # records by components
    measure: str  # what `strengths` holds for each component
    strengths: Floats
    second: Floats | None = None  # CCA's coordinates under the second kernel

    @property
    def names(self) -> list[str]:
        return [f"{self.prefix}{number + 1}" for number in range(len(self.strengths))]

    def columns(self) -> dict[str, Floats]:
        columns = dict(zip(self.names, self.coordinates.T, strict=True))
        if self.second is not None:
            columns |= zip((f"{name}_second" for name in self.names), self.second.T, strict=True)
        return columns


def pca(products: Products, count: int, random: np.random.Generator) -> Embedding:
    found = principal_components(products, count, random)
    shares = found.squares / max(found.total, found.squares.sum())
    return _padded(Embedding("pc", found.coordinates, "share of variance", shares), count)


def ica(products: Products, count: int, random: np.random.Generator) -> Embedding:
    """Whitens by kernel PCA, then turns the axes to the least Gaussian directions, by FastICA
    with the contrast log cosh (Hyvärinen, 1999). Each component has variance 1."""
    white = principal_components(products, count, random).axes * np.sqrt(len(products))
    turn = _nearest_rotation(random.standard_normal((white.shape[1],) * 2))
    for step in range(1000):
        parallel.checkpoint()
        bent = np.tanh(white @ turn)
        moved = _nearest_rotation(white.T @ bent / len(white) - turn * (1 - bent**2).mean(axis=0))
        moved *= np.where((moved * turn).sum(axis=0) < 0, -1, 1)
        if np.abs(moved - turn).max() < 1e-7:
            break
        # Full steps can go round in circles.
        turn = moved if step < 100 else _nearest_rotation(turn + moved / 2)
    else:
        warn("ICA did not settle; some of the components may be Gaussian, so ask for fewer")
    sources = white @ turn
    contrasts = np.abs(
        np.logaddexp(sources, -sources).mean(axis=0) - np.log(2) - _GAUSSIAN_LOG_COSH
    )
    order = np.argsort(-contrasts, kind="stable")
    found = Embedding("ic", oriented(sources[:, order]), "non-Gaussianity", contrasts[order])
    return _padded(found, count)


def cca(first: Components, second: Components, count: int, ridge: float) -> Embedding:
    """Pairs of directions, one in each view, along which the records correlate most.

    `ridge` times a view's total variance is added to the variance along each direction; without
    it, two rich kernels would always correlate perfectly. Each component has variance 1.
    """
    views = [
        view.axes * np.sqrt(view.squares / (view.squares + ridge * max(view.total, 0)))
        for view in (first, second)
    ]
    left, _, right = np.linalg.svd(views[0].T @ views[1], full_matrices=False)
    mine, theirs = views[0] @ left[:, :count], views[1] @ right[:count].T
    signs = orientation(mine)
    mine, theirs = (side * signs / side.std(axis=0) for side in (mine, theirs))
    correlations = (mine * theirs).mean(axis=0)
    return _padded(Embedding("cc", mine, "correlation", correlations, theirs), count)


def canonical_view(products: Products, count: int, random: np.random.Generator) -> Components:
    """The leading components, which stand for a view."""
    return principal_components(products, max(_CANONICAL_RANK, count), random, rough=True)


def _nearest_rotation(matrix: Floats) -> Floats:
    left, _, right = np.linalg.svd(matrix)
    return left @ right


def _padded(found: Embedding, count: int) -> Embedding:
    """The columns are always those asked for, so that a pipeline can rely on them."""
    missing = count - len(found.strengths)
    if not missing:
        return found
    warn(f"the records have only {count - missing} of the {count} components; the rest are 0")

    def pad(values: Floats) -> Floats:
        return np.concatenate([values, np.zeros((*values.shape[:-1], missing))], axis=-1)

    second = None if found.second is None else pad(found.second)
    return Embedding(
        found.prefix, pad(found.coordinates), found.measure, pad(found.strengths), second
    )

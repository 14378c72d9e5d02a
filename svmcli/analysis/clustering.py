"""Kernel k-means: minimises the records' squared distances to their clusters' means.

Many starts are tried on a sample in the leading principal components, where a step costs almost
nothing. The best is refined under the kernel itself, multiplying only by the records that moved.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from svmcli import parallel, progress
from svmcli.analysis.principal import principal_components
from svmcli.analysis.products import Products
from svmcli.arrays import Floats, Indices
from svmcli.errors import DataError, warn

_STARTS = 50
_SAMPLE = 3000  # records, and ten more for each cluster
_STEPS_OF_A_START, _MOST_STEPS = 40, 500


@dataclass(frozen=True)
class Clustering:
    clusters: Indices  # from 0, the largest first
    distances: Floats  # to the mean of the record's own cluster
    explained: float  # the share of the variance that lies between clusters
    coordinates: Floats  # on the leading principal components


def k_means(products: Products, count: int, random: np.random.Generator) -> Clustering:
    if count > len(products):
        raise DataError(f"{len(products)} records cannot make {count} clusters; lower --clusters")
    components = principal_components(products, count + 8, random, rough=True)
    points = components.coordinates
    with progress.task("Clustering"):
        start = _best_start(points, count, random)
        clusters, squares, settled = _settle(
            products.times, products.diagonal, start, count, _MOST_STEPS
        )
    if not settled:
        warn("the clusters did not settle, as can happen under an indefinite kernel")
    _, firsts, clusters, sizes = np.unique(clusters, True, True, True)
    if len(sizes) < count:
        warn(f"the records are too alike for more than {len(sizes)} of the {count} clusters")
    numbers = np.argsort(np.lexsort((firsts, -sizes)))
    squares = np.where(squares > 1e-12 * np.abs(products.diagonal), squares, 0)
    explained = 1 - squares.sum() / max(components.total, components.squares.sum())
    return Clustering(numbers[clusters], np.sqrt(squares), float(explained), points)


def _best_start(points: Floats, count: int, random: np.random.Generator) -> Indices:
    sample = points[random.permutation(len(points))[: _SAMPLE + 10 * count]]
    variances = (points**2).sum(axis=0)

    def settled(points: Floats, start: Indices) -> tuple[Indices, Floats, bool]:
        lengths = (points**2).sum(axis=1)
        return _settle(lambda v: points @ (points.T @ v), lengths, start, count, _STEPS_OF_A_START)

    def attempt(random: np.random.Generator) -> tuple[Indices, Floats, bool]:
        axes = _some_axes(variances, count, random)
        return settled(sample, _spread_start(sample[:, axes], count, random))

    best = min(parallel.each(attempt, random.spawn(_STARTS)), key=lambda found: found[1].sum())[0]
    centres = np.array([sample[best == cluster].mean(axis=0) for cluster in np.unique(best)])
    return settled(points, ((centres**2).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1))[0]


def _some_axes(squares: Floats, count: int, random: np.random.Generator) -> Indices:
    """All, or only as many as the means can span. Starts on a few find splits, such as of two
    rings, that the other axes would drown."""
    if len(squares) < count or random.random() < 0.5:
        return np.arange(len(squares))
    return random.choice(len(squares), count - 1, replace=False, p=squares / squares.sum())


def _spread_start(points: Floats, count: int, random: np.random.Generator) -> Indices:
    """k-means++: each centre is drawn in proportion to its squared distance from the others."""
    clusters = np.zeros(len(points), np.int64)
    nearest = ((points - points[random.integers(len(points))]) ** 2).sum(axis=1)
    negligible = 1e-10 * nearest.max()
    for cluster in range(1, count):
        if nearest.max() <= negligible:
            break
        centre = points[random.choice(len(points), p=nearest / nearest.sum())]
        squares = ((points - centre) ** 2).sum(axis=1)
        clusters[squares < nearest] = cluster
        nearest = np.minimum(nearest, squares)
    return clusters


def _settle(
    times: Callable[[Floats], Floats], diagonal: Floats, clusters: Indices, count: int, steps: int
) -> tuple[Indices, Floats, bool]:
    """Lloyd's steps. Returns the clusters, the squared distances, and whether they settled."""
    records = np.arange(len(clusters))
    members, sums = np.zeros((2, len(clusters), count))
    for step in range(steps + 1):
        parallel.checkpoint()
        change = (clusters[:, None] == np.arange(count)) - members
        touched = change.any(axis=0)
        sums[:, touched] += times(change[:, touched])
        members += change
        sizes = np.maximum(1, np.bincount(clusters, minlength=count))
        centres = np.bincount(clusters, sums[records, clusters], count) / sizes**2
        squares = np.where(members.any(axis=0), centres, np.inf) - 2 * sums / sizes
        own, nearest = squares[records, clusters], squares.argmin(axis=1)
        gains = own - squares[records, nearest]
        moving = gains > 1e-7 * abs((diagonal + own).mean()) + 1e-12 * np.abs(diagonal)
        if step == steps or not moving.any():
            break
        clusters = _refilled(np.where(moving, nearest, clusters), diagonal + own, count)
    return clusters, diagonal + own, not moving.any()


def _refilled(clusters: Indices, squares: Floats, count: int) -> Indices:
    """Each empty cluster takes one of the records that lie farthest from their own."""
    empty = np.flatnonzero(np.bincount(clusters, minlength=count) == 0)
    if len(empty):
        clusters[np.argsort(-squares, kind="stable")[: len(empty)]] = empty
    return clusters

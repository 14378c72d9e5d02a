"""Kernel PCA: the leading eigenvectors of the kernel matrix, centred in feature space.

Block Lanczos with restarts: the best vectors within a basis are found exactly, and what they still
lack extends the basis. The matrix is seen only through its products.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svmcli import progress
from svmcli.analysis.products import Products
from svmcli.arrays import Floats
from svmcli.errors import DataError, warn

_MOST_ROUNDS = 500
_TOLERANCE = 1e-7  # of a component's eigenvalue, for the six digits that are printed
_ROUGH = 1e-3  # of the leading eigenvalue
_ROUNDING = 1e-13  # of the records' own squared lengths


@dataclass(frozen=True)
class Components:
    axes: Floats  # records by components, orthonormal
    squares: Floats  # the eigenvalues: the sum of the squared coordinates on each axis
    total: float  # the same over every axis, found or not

    @property
    def coordinates(self) -> Floats:
        return self.axes * np.sqrt(self.squares)


def principal_components(
    products: Products, count: int, random: np.random.Generator, *, rough: bool = False
) -> Components:
    """Fewer than `count`, if the records span fewer dimensions. `rough` ones need not be told
    apart from their neighbours."""
    size = len(products)
    block = min(size, count + (30 if products.computes_entries else 2))
    floor = _ROUNDING * np.abs(products.diagonal).sum()
    basis, images, small = np.empty((size, 0)), np.empty((size, 0)), np.empty((0, 0))
    fresh = _new_directions(random.standard_normal((size, block)), basis)
    first = products.times(np.column_stack([np.ones(size), fresh]))
    total, image = float(products.diagonal.sum() - first[:, 0].mean()), first[:, 1:]
    with progress.task("Finding the components") as advance:
        for _ in range(_MOST_ROUNDS):
            image = image - image.mean(axis=0)
            across = basis.T @ image
            small = np.block([[small, across], [across.T, fresh.T @ image]])
            basis, images = np.hstack([basis, fresh]), np.hstack([images, image])
            squares, mixes = (part[..., ::-1] for part in np.linalg.eigh(small))
            axes = basis @ mixes[:, :block]
            lacking = images @ mixes[:, :block] - axes * squares[:block]
            lacking -= basis @ (basis.T @ lacking)
            leading = squares.max(initial=0)
            noise = max(products.precision * leading, floor)
            allowed = np.maximum(noise, _ROUGH * leading if rough else _TOLERANCE * squares[:block])
            unsettled = np.linalg.norm(lacking, axis=0) > allowed
            if not unsettled[:count].any():
                break
            if basis.shape[1] + block > max(3 * block, 128):
                kept = mixes[:, : max(2 * block, 48)]
                basis, images = basis @ kept, images @ kept
                small = np.diag(squares[: kept.shape[1]])
            fresh = _new_directions(lacking[:, unsettled], basis)
            image = products.times(fresh)
            advance(1)
        else:
            warn("the components did not settle, so the coordinates are approximate")
    found = int((squares[:count] > noise).sum())
    if not found:
        raise DataError("the records do not differ under this kernel")
    return Components(oriented(axes[:, :found]), squares[:found], total)


def oriented(columns: Floats) -> Floats:
    return columns * orientation(columns)


def orientation(columns: Floats) -> Floats:
    """An axis has no direction of its own: these signs make each column's extreme positive."""
    return np.sign(columns[np.abs(columns).argmax(axis=0), np.arange(columns.shape[1])])


def _new_directions(vectors: Floats, basis: Floats) -> Floats:
    """An orthonormal basis, with columns that sum to zero, of what `vectors` add to `basis`."""
    vectors = vectors / np.linalg.norm(vectors, axis=0)
    for _ in range(2):  # the second pass removes the first one's rounding
        vectors = vectors - vectors.mean(axis=0)
        vectors -= basis @ (basis.T @ vectors)
        squares, mixes = np.linalg.eigh(vectors.T @ vectors)
        vectors = vectors @ (mixes[:, squares > 1e-12] / np.sqrt(squares[squares > 1e-12]))
    return vectors

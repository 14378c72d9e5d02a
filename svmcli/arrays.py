"""Names for the array types, and index arithmetic on rows of unequal length."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def offsets_of(lengths: Sequence[int] | Array) -> Indices:
    """Where each row starts when rows are laid end to end, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, dtype=np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def take_ragged(offsets: Indices, rows: Indices) -> tuple[Indices, Indices]:
    """The offsets of the chosen rows once packed together, and the old place of each item."""
    starts = offsets[rows]
    lengths = offsets[rows + 1] - starts
    packed = offsets_of(lengths)
    return packed, np.arange(packed[-1]) + np.repeat(starts - packed[:-1], lengths)


def spans(count: int, size: int) -> list[slice]:
    """`range(count)` in consecutive pieces of at most `size`."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def aligned_empty(size: int, dtype: str) -> Array:
    """Like `np.empty`, but starting on a cache line, so that no vector straddles two."""
    itemsize = np.dtype(dtype).itemsize
    room = np.empty(size + 64 // itemsize, dtype)
    return room[-room.__array_interface__["data"][0] % 64 // itemsize :][:size]

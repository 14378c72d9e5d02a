"""Inner loops that find and count runs of symbols. A negative symbol ends every run."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint32_t, uint64_t

from svmcli.features._numbering cimport Numbering

import numpy as np

cdef enum:
    DEEPEST = 256  # trie.MAX_DEPTH


def walk(Numbering nodes, const int32_t[::1] symbols, const int32_t[::1] roots, int depth):
    """The node of the longest run from each position, or -1. `symbols` ends with a negative."""
    result = np.empty(len(symbols), np.int32)
    cdef int32_t[::1] leaves = result
    cdef Py_ssize_t start, at
    cdef int32_t node
    with nogil:
        for start in range(symbols.shape[0]):
            node = -1 if roots is None else -1 - roots[start]
            at = start
            while at < start + depth and symbols[at] >= 0:
                node = nodes.number(<uint64_t> <uint32_t> node << 32 | <uint64_t> symbols[at])
                at += 1
            leaves[start] = max(node, -1)
    return result


def tally(
    const int32_t[::1] leaves, const int64_t[::1] offsets, const int32_t[::1] parents,
    const int32_t[::1] column_of, const double[::1] weights, out,
):
    """Counts each leaf and its ancestors. A run weighs the product of its symbols' weights."""
    cdef int64_t[::1] ends = out.offsets[1:]
    cdef int32_t[::1] columns = out.columns
    cdef double[::1] values = out.values
    cdef int64_t[::1] place = np.full(out.width, -1, np.int64)
    cdef int32_t[DEEPEST] path
    cdef Py_ssize_t row, at, depth, step, row_start, stored = 0
    cdef int32_t node, column
    cdef double weight
    with nogil:
        for row in range(ends.shape[0]):
            row_start = stored
            for at in range(offsets[row], offsets[row + 1]):
                node, depth, weight = leaves[at], 0, 1
                while node >= 0:
                    path[depth] = node
                    depth += 1
                    node = parents[node]
                for step in range(depth):
                    if weights is not None:
                        weight *= weights[at + step]
                    column = column_of[path[depth - 1 - step]]
                    if column < 0:
                        continue
                    if place[column] >= row_start:
                        values[place[column]] += weight
                    else:
                        place[column], columns[stored], values[stored] = stored, column, weight
                        stored += 1
            ends[row] = stored


def tally_dna(const int8_t[::1] bases, const int64_t[::1] offsets, int min_k, int k, out):
    """Counts k-mers into columns ordered by length, then alphabetically."""
    cdef int64_t[::1] ends = out.offsets[1:]
    cdef int32_t[::1] columns = out.columns
    cdef double[::1] values = out.values
    cdef int32_t[::1] counts = np.zeros(out.width, np.int32)
    cdef Py_ssize_t row, at, row_start, run, stored = 0
    cdef uint32_t code, mask, first, column
    cdef int length
    with nogil:
        for row in range(ends.shape[0]):
            row_start, first = stored, 0
            for length in range(min_k, k + 1):
                code, run, mask = 0, 0, (1 << 2 * length) - 1
                for at in range(offsets[row], offsets[row + 1]):
                    code = code << 2 | (bases[at] & 3)
                    run = run + 1 if bases[at] >= 0 else 0
                    if run >= length:
                        # Always written and kept only if new: a branch would be unpredictable.
                        column = first + (code & mask)
                        columns[stored] = column
                        stored += counts[column] == 0
                        counts[column] += 1
                first += mask + 1
            for at in range(row_start, stored):
                values[at] = counts[columns[at]]
                counts[columns[at]] = 0
            ends[row] = stored


def depths(const int32_t[::1] parents):
    result = np.empty(len(parents), np.int32)
    cdef int32_t[::1] depth = result
    cdef Py_ssize_t node
    for node in range(parents.shape[0]):
        if parents[node] >= node:
            raise ValueError("a node comes before its parent")
        depth[node] = 1 if parents[node] < 0 else depth[parents[node]] + 1
    return result


def add_to_ancestors(const int32_t[::1] parents, double[::1] values):
    cdef Py_ssize_t node
    with nogil:
        for node in reversed(range(parents.shape[0])):
            if parents[node] >= 0:
                values[parents[node]] += values[node]


def add_to_descendants(const int32_t[::1] parents, double[:, ::1] values):
    cdef Py_ssize_t node, column
    with nogil:
        for node in range(parents.shape[0]):
            if parents[node] >= 0:
                for column in range(values.shape[1]):
                    values[node, column] += values[parents[node], column]

"""Blocks of whole-number sequence kernels. Each record is a list of cells in a table."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

import numpy as np

from svmcli.arrays import aligned_empty

include "stretches.pxi"

cdef extern from *:
    """
    #define LOOPS "panels.h"
    #include "simd.h"
    """
    enum: PANEL
    void spread_counts "BEST(spread_counts)"(
        uint16_t *table, int length, const uint16_t *terms, uint64_t used,
        uint16_t *spare) noexcept nogil
    void pass_down "BEST(pass_down)"(
        uint16_t *table, const int32_t *parents, int64_t nodes) noexcept nogil
    void sum_cells "BEST(sum_cells)"(
        const uint16_t *table, const int64_t *offsets, const int32_t *cells, int64_t columns,
        int lanes, double factor, double *block) noexcept nogil

HEIGHT = PANEL
LARGEST = 0xFFFF  # of a cell's counts, and of the cells that a column lists


def lmer_cells(lmers, int length, bint both_strands):
    """Each record's whole l-mers as numbers in base 4: the offsets, and the numbers."""
    cdef Stretches records = Stretches(lmers)
    offsets = np.zeros(records.count + 1, np.int64)
    cells = np.empty((1 + both_strands) * lmers.lengths.sum() + 1, np.int32)
    cdef int64_t[::1] ends = offsets
    cdef int32_t[::1] out = cells
    cdef uint32_t forward = 0, backward = 0, mask = (1 << 2 * length) - 1
    cdef Py_ssize_t row, i, at = 0
    cdef Stretch x
    with nogil:
        for row in range(records.count):
            x = records.at(row)
            for i in range(x.length):
                forward = (forward << 2 | (x.letters[i] & 3)) & mask
                backward = backward >> 2 | <uint32_t> (~x.letters[i] & 3) << 2 * length - 2
                if i >= length - 1 and x.weights[i - length + 1]:
                    out[at] = forward
                    out[at + both_strands] = backward if both_strands else forward
                    at += 1 + both_strands
            ends[row + 1] = at
    return offsets, cells


def gapped_block(
    const int64_t[::1] row_offsets, const int32_t[::1] row_cells,
    const int64_t[::1] offsets, const int32_t[::1] cells,
    const uint16_t[::1] terms, double[:, ::1] block,
):
    """Fills `block` with Σ h(m), where h(m) = Σ terms[j] C(l - m, j) and j runs from 0 to l."""
    cdef int length = len(terms) - 1, lanes
    cdef Py_ssize_t size = <Py_ssize_t> PANEL << 2 * length, first = 0, lane, at
    cdef uint16_t[::1] table = aligned_empty(size + size // 3 + PANEL, "uint16")
    cdef uint64_t used = sum([1 << j for j in range(length + 1) if terms[j]])
    with nogil:
        while first < block.shape[0]:
            lanes = min(<Py_ssize_t> PANEL, block.shape[0] - first)
            memset(&table[0], 0, 2 * size)
            for lane in range(lanes):
                for at in range(row_offsets[first + lane], row_offsets[first + lane + 1]):
                    table[<Py_ssize_t> row_cells[at] * PANEL + lane] += 1
            spread_counts(&table[0], length, &terms[0], used, &table[size])
            sum_cells(&table[0], &offsets[0], &cells[0], block.shape[1], lanes, 1, &block[first, 0])
            first += PANEL


def prefix_block(
    rows, columns, const int32_t[::1] parents, const uint16_t[::1] weights, double factor,
    double[:, ::1] block,
):
    """Fills `block` with `factor` times the weights of the trie's nodes that two leaves share."""
    cdef const int64_t[::1] row_offsets = rows.offsets, offsets = columns.offsets
    cdef const int32_t[::1] row_leaves = rows.columns, leaves = columns.columns
    cdef Py_ssize_t nodes = len(parents), first = 0, lane, at, node
    cdef uint16_t[::1] table = aligned_empty(PANEL * nodes + 1, "uint16")
    cdef int lanes
    with nogil:
        while first < block.shape[0]:
            lanes = min(<Py_ssize_t> PANEL, block.shape[0] - first)
            memset(&table[0], 0, 2 * PANEL * nodes)
            for lane in range(lanes):
                for at in range(row_offsets[first + lane], row_offsets[first + lane + 1]):
                    node = row_leaves[at]
                    while node >= 0:
                        table[node * PANEL + lane] += weights[node]
                        node = parents[node]
            pass_down(&table[0], &parents[0], nodes)
            sum_cells(
                &table[0], &offsets[0], &leaves[0], block.shape[1], lanes, factor, &block[first, 0]
            )
            first += PANEL

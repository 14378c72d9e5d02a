"""Moving DNA l-mers into and out of a table that has a cell for every one."""

from libc.stdint cimport int8_t, int64_t, int32_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memset

import numpy as np

from svmcli.arrays import aligned_empty

include "stretches.pxi"

cdef extern from *:
    """
    #define LOOPS "lanes.h"
    #include "simd.h"
    """
    enum: LANES
    void convolve_lanes "BEST(convolve_lanes)"(
        double *table, int length, const double *factors, int factor_count) noexcept nogil
    void sum_lanes "BEST(sum_lanes)"(
        const double *table, const int8_t *letters, const uint8_t *weights, int64_t count,
        int length, double *sums) noexcept nogil


cdef struct Window:
    uint32_t forward, backward, mask, top


cdef inline void advance(Window *window, int8_t letter) noexcept nogil:
    window.forward = (window.forward << 2 | (letter & 3)) & window.mask
    window.backward = window.backward >> 2 | <uint32_t> (~letter & 3) << window.top


cdef inline Window opened(Stretch x, int length) noexcept nogil:
    """The table indices of an l-mer and its reverse complement, one letter short of the first."""
    cdef Window window = Window(0, 0, (1 << 2 * length) - 1, 2 * length - 2)
    cdef Py_ssize_t i
    for i in range(min(length - 1, x.length)):
        advance(&window, x.letters[i])
    return window


def compare(lmers, others, similarity, double[:, :] block):
    """Fills `block` with the kernel values, through one table for every LANES of `lmers`."""
    cdef Stretches rows = Stretches(lmers), columns = Stretches(others)
    cdef int length = similarity.length
    cdef bint both_strands = similarity.both_strands
    cdef const double[::1] factors = similarity.convolution.lane_factors
    cdef double[::1] table = aligned_empty(LANES << 2 * length, "float64")
    cdef double[LANES] sums
    cdef Stretch x
    cdef Window window
    cdef Py_ssize_t first = 0, lane, column, i
    with nogil:
        while first < rows.count:
            memset(&table[0], 0, table.shape[0] * sizeof(double))
            for lane in range(min(LANES, rows.count - first)):
                x = rows.at(first + lane)
                window = opened(x, length)
                for i in range(x.length - length + 1):
                    advance(&window, x.letters[i + length - 1])
                    table[window.forward * LANES + lane] += x.weights[i]
                    table[window.backward * LANES + lane] += x.weights[i] * both_strands
            convolve_lanes(&table[0], length, &factors[0], factors.shape[0])
            for column in range(columns.count):
                x = columns.at(column)
                sum_lanes(&table[0], x.letters, x.weights, x.length, length, sums)
                for lane in range(min(LANES, rows.count - first)):
                    block[first + lane, column] = sums[lane]
            first += LANES


def scatter(lmers, const double[::1] coefficients, int length, bint both_strands, float[::1] table):
    cdef Stretches rows = Stretches(lmers)
    cdef float *cells = &table[0]
    cdef Stretch x
    cdef Window window
    cdef Py_ssize_t row, i
    cdef float coefficient
    with nogil:
        for row in range(rows.count):
            x, coefficient = rows.at(row), coefficients[row]
            window = opened(x, length)
            for i in range(x.length - length + 1):
                advance(&window, x.letters[i + length - 1])
                cells[window.forward] += coefficient * x.weights[i]
                if both_strands:
                    cells[window.backward] += coefficient * x.weights[i]


def gather(lmers, const float[::1] table, int length, bint both_strands):
    result = np.empty(len(lmers))
    cdef double[::1] out = result
    cdef Stretches rows = Stretches(lmers)
    cdef const float *cells = &table[0]
    cdef Stretch x
    cdef Window window
    cdef Py_ssize_t row, i
    cdef double total
    cdef float value
    with nogil:
        for row in range(rows.count):
            x, total = rows.at(row), 0
            window = opened(x, length)
            for i in range(x.length - length + 1):
                advance(&window, x.letters[i + length - 1])
                value = cells[window.forward]
                if both_strands:
                    value += cells[window.backward]
                total += <double> value * x.weights[i]
            out[row] = total
    return result


# An entry of a Shelf: an l-mer's column in its row of the table, its weight, and its record's
# place in a run of RUN records.
cdef enum:
    COLUMN_BITS = 16
    WEIGHT_BITS = 6
    RUN = 1 << 10


cdef class Shelf:
    """One strand's l-mers, sorted by the row of the table that they fall in.

    A whole table is too large for a core's cache and a row is not, so taking the l-mers row by
    row is several times faster than taking them record by record.
    """

    cdef uint32_t[::1] entries
    cdef int64_t[::1] bounds  # of the entries of each row and run
    cdef Py_ssize_t runs

    def __init__(self, lmers, int length, bint reverse):
        cdef Stretches records = Stretches(lmers)
        self.runs = records.count // RUN + 1
        self.bounds = np.zeros(max(1, 4 ** <object> length >> COLUMN_BITS) * self.runs + 2, np.int64)
        with nogil:
            self.file(records, length, reverse, &self.bounds[2], NULL)
        np.cumsum(self.bounds, out=np.asarray(self.bounds))
        self.entries = np.empty(self.bounds[len(self.bounds) - 1] + 1, np.uint32)
        with nogil:
            self.file(records, length, reverse, &self.bounds[1], &self.entries[0])

    cdef void file(
        self, Stretches records, int length, bint reverse, int64_t *cursors, uint32_t *entries
    ) noexcept nogil:
        """Advances a cursor for each l-mer; and writes its entry there, once there is room."""
        cdef Stretch x
        cdef Window window
        cdef Py_ssize_t record, i, runs = self.runs
        cdef uint32_t index
        cdef int64_t *cursor
        for record in range(records.count):
            x = records.at(record)
            window = opened(x, length)
            for i in range(x.length - length + 1):
                advance(&window, x.letters[i + length - 1])
                index = window.backward if reverse else window.forward
                cursor = cursors + (index >> COLUMN_BITS) * runs + record // RUN
                if entries:
                    entries[cursor[0]] = (
                        (record % RUN << WEIGHT_BITS | x.weights[i]) << COLUMN_BITS | <uint16_t> index
                    )
                cursor[0] += 1

    def scatter(self, Py_ssize_t row, float[::1] cells, const float[::1] coefficients):
        cdef const uint32_t *entries = &self.entries[0]
        cdef const float *of_run
        cdef Py_ssize_t run, at
        with nogil:
            for run in range(self.runs):
                of_run = &coefficients[0] + run * RUN
                for at in range(self.bounds[row * self.runs + run], self.bounds[row * self.runs + run + 1]):
                    cells[<uint16_t> entries[at]] += of_run[place(entries[at])] * weight(entries[at])

    def gather(self, Py_ssize_t row, const float[::1] cells, double[::1] sums):
        cdef const uint32_t *entries = &self.entries[0]
        cdef double *of_run
        cdef Py_ssize_t run, at
        with nogil:
            for run in range(self.runs):
                of_run = &sums[0] + run * RUN
                for at in range(self.bounds[row * self.runs + run], self.bounds[row * self.runs + run + 1]):
                    of_run[place(entries[at])] += cells[<uint16_t> entries[at]] * weight(entries[at])


cdef inline uint32_t place(uint32_t entry) noexcept nogil:
    return entry >> COLUMN_BITS + WEIGHT_BITS


cdef inline int32_t weight(uint32_t entry) noexcept nogil:
    return entry >> COLUMN_BITS & (1 << WEIGHT_BITS) - 1

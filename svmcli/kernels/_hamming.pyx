"""Inner loops over l-mers: comparing them directly, and moving them into and out of a table."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy, memset

import numpy as np

cdef extern from *:
    """
    #define LOOPS "near_pairs.h"
    #include "simd.h"
    """
    ctypedef struct Stretch:
        int8_t *letters
        uint8_t *weights
        int64_t length

    ctypedef struct Nearness:
        double *profile
        int reach
        int length

    void near_pairs "BEST(near_pairs)"(
        Stretch x, Stretch y, const int32_t *owners, int64_t lowest, Nearness near,
        double *sums) noexcept nogil

cdef enum:
    PADDING = 128  # as in hamming.py


cdef class Stretches:
    """The arrays of an Lmers."""

    cdef const int8_t[::1] letters
    cdef const uint8_t[::1] weights
    cdef const int64_t[::1] starts, lengths
    cdef Py_ssize_t count

    def __init__(self, lmers):
        self.letters, self.weights = lmers.letters, lmers.weights
        self.starts, self.lengths, self.count = lmers.starts, lmers.lengths, len(lmers)

    cdef Stretch at(self, Py_ssize_t row) noexcept nogil:
        cdef int64_t start = self.starts[row]
        return Stretch(
            <int8_t *> &self.letters[start], <uint8_t *> &self.weights[start], self.lengths[row]
        )


cdef class Scratch:
    """Padded room for a copy of any one record."""

    cdef int8_t[::1] letters
    cdef uint8_t[::1] weights

    def __init__(self, lmers):
        size = lmers.lengths.max(initial=0) + 2 * PADDING
        self.letters, self.weights = np.zeros(size, np.int8), np.zeros(size, np.uint8)

    cdef Stretch copy(self, Stretch x) noexcept nogil:
        memcpy(&self.letters[PADDING], x.letters, x.length)
        memcpy(&self.weights[PADDING], x.weights, x.length)
        memset(&self.weights[PADDING + x.length], 0, PADDING)
        return Stretch(&self.letters[PADDING], &self.weights[PADDING], x.length)

    cdef Stretch reverse_complement(self, Stretch x, int length) noexcept nogil:
        cdef Stretch out = Stretch(&self.letters[0], &self.weights[0], x.length)
        cdef Py_ssize_t i
        for i in range(x.length):
            out.letters[i] = 3 - x.letters[x.length - 1 - i]
        for i in range(x.length - length + 1):
            out.weights[i] = x.weights[x.length - length - i]
        return out


cdef Nearness nearness(similarity):
    cdef const double[::1] profile = similarity.profile
    return Nearness(<double *> &profile[0], len(profile), similarity.length)


def whole_windows(const int8_t[::1] letters, int length):
    """1 where `length` unambiguous letters start, and 0 elsewhere."""
    result = np.empty(len(letters), np.uint8)
    cdef uint8_t[::1] whole = result
    cdef Py_ssize_t at, run = 0
    with nogil:
        for at in reversed(range(letters.shape[0])):
            run = run + 1 if letters[at] >= 0 else 0
            whole[at] = run >= length
    return result


def compare(
    lmers, const int8_t[::1] letters, const uint8_t[::1] weights, const int32_t[::1] owners,
    similarity, double[:, ::1] block,
):
    """Adds to `block` the kernel values between `lmers` and the packed records."""
    cdef Stretches rows = Stretches(lmers)
    cdef Scratch scratch = Scratch(lmers)
    cdef Nearness near = nearness(similarity)
    cdef int strand, strands = 1 + similarity.both_strands
    cdef Stretch x, y = Stretch(
        <int8_t *> &letters[PADDING], <uint8_t *> &weights[PADDING], len(letters) - 2 * PADDING
    )
    cdef Py_ssize_t row
    with nogil:
        for row in range(rows.count if y.length else 0):
            for strand in range(strands):
                x = scratch.reverse_complement(x, near.length) if strand else rows.at(row)
                near_pairs(x, y, &owners[PADDING], near.length - x.length, near, &block[row, 0])


def squares(lmers, similarity):
    """Each record's kernel value with itself."""
    result = np.empty(len(lmers))
    cdef double[::1] out = result
    cdef Stretches rows = Stretches(lmers)
    cdef Scratch forward = Scratch(lmers), backward = Scratch(lmers)
    cdef Nearness near = nearness(similarity)
    cdef bint both_strands = similarity.both_strands
    cdef Stretch x, mirror
    cdef Py_ssize_t row, i
    cdef int64_t same
    cdef double total
    with nogil:
        for row in range(rows.count):
            x, total, same = forward.copy(rows.at(row)), 0, 0
            near_pairs(x, x, NULL, 1, near, &total)
            for i in range(x.length):
                same += x.weights[i] * x.weights[i]
            total = 2 * total + same * near.profile[0]
            if both_strands:
                mirror = backward.reverse_complement(x, near.length)
                near_pairs(mirror, x, NULL, near.length - x.length, near, &total)
            out[row] = total
    return result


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

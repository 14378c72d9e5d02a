"""Kernel values by comparing l-mers letter by letter, for any alphabet and length."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t
from libc.string cimport memcpy, memset

import numpy as np

include "stretches.pxi"

cdef extern from *:
    """
    #define LOOPS "near_pairs.h"
    #include "simd.h"
    """
    ctypedef struct Nearness:
        double *profile
        int reach
        int length

    void near_pairs "BEST(near_pairs)"(
        Stretch x, Stretch y, const int32_t *owners, int64_t lowest, Nearness near,
        double *sums) noexcept nogil

cdef enum:
    PADDING = 128  # as in hamming.py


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

"""Running totals along a sequence, whose differences give any window's sum and square."""

from libc.stdint cimport int8_t, int64_t, uint8_t, uint32_t

import numpy as np

cdef extern from *:
    """
    #define LOOPS "band.h"
    #include "simd.h"
    """
    ctypedef struct Band:
        const int8_t *letters
        const uint8_t *whole
        const double *profile
        int64_t count, band
        int reach, length
        double *entering
        double *leaving

    void forward_pairs "BEST(forward_pairs)"(Band band, const int8_t *same) noexcept nogil
    void reverse_pairs "BEST(reverse_pairs)"(Band band, const int8_t *complement) noexcept nogil
    void __builtin_prefetch(const void *address) noexcept nogil

cdef enum:
    AHEAD = 48  # letters; the table is too large for the cache, so its cells are called for early


def running_sums(const int8_t[::1] letters, const uint8_t[::1] whole, const float[::1] table, int length):
    """At i, the total of the table's cells for the whole l-mers that start before i."""
    result = np.zeros(len(letters) + 1)
    cdef double[::1] totals = result
    cdef uint32_t index = 0, upcoming = 0, mask = (1 << 2 * length) - 1
    cdef Py_ssize_t at, start
    with nogil:
        for at in range(letters.shape[0]):
            index, start = (index << 2 | (letters[at] & 3)) & mask, at - length + 1
            if at + AHEAD < letters.shape[0]:
                upcoming = (upcoming << 2 | (letters[at + AHEAD] & 3)) & mask
                __builtin_prefetch(&table[upcoming])
            if start >= 0:
                totals[start + 1] = table[index] * whole[start]
        accumulate(totals)
    return result


def running_pairs(letters, whole, similarity, Py_ssize_t band):
    """At i, the totals of the near pairs that end before l-mer i, and of those that begin before it."""
    cdef Py_ssize_t margin = band + 256
    padded = np.pad(letters, margin, constant_values=-1)
    # An N must not match itself, or a gap in the assembly would be all near pairs.
    cdef const int8_t[::1] x = padded, same = padded + (padded >> 7), complement = 3 - padded
    cdef const uint8_t[::1] starts = np.pad(whole, margin)
    cdef const double[::1] profile = similarity.profile
    result = np.zeros((2, len(letters) + 1))
    cdef double[:, ::1] totals = result
    cdef bint both_strands = similarity.both_strands
    cdef Band pairs = Band(
        &x[margin], &starts[margin], &profile[0], len(letters), band, len(profile),
        similarity.length, &totals[0, 1], &totals[1, 1],
    )
    with nogil:
        forward_pairs(pairs, &same[margin])
        if both_strands:
            reverse_pairs(pairs, &complement[margin])
        accumulate(totals[0])
        accumulate(totals[1])
    return result


cdef void accumulate(double[::1] values) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t at
    for at in range(values.shape[0]):
        total += values[at]
        values[at] = total

"""Sums over subsets of features; conjunctions.py states them.

Both take the records as rows and the other records transposed, and visit only shared features.
"""

from libc.math cimport fabs, log
from libc.stdint cimport int32_t, int64_t

import numpy as np


cdef class _Rows:
    cdef const int64_t[::1] offsets
    cdef const int32_t[::1] columns
    cdef const double[::1] values

    def __init__(self, matrix):
        self.offsets, self.columns, self.values = matrix.offsets, matrix.columns, matrix.values


def products(records, transposed):
    """Π (1 + x_i y_i), as a factor and the logarithm of another, so that it cannot overflow."""
    cdef _Rows x = _Rows(records), y = _Rows(transposed)
    shape = len(records), transposed.width
    result = np.ones(shape), np.zeros(shape)
    cdef double[:, ::1] factors = result[0], logs = result[1]
    cdef Py_ssize_t i, j, at, other
    cdef double product
    with nogil:
        for i in range(factors.shape[0]):
            for at in range(x.offsets[i], x.offsets[i + 1]):
                for other in range(y.offsets[x.columns[at]], y.offsets[x.columns[at] + 1]):
                    j = y.columns[other]
                    product = factors[i, j] * (1 + x.values[at] * y.values[other])
                    if fabs(product) > 1e100:
                        logs[i, j] += log(fabs(product))
                        product /= fabs(product)
                    factors[i, j] = product
    return result


def symmetric_sums(records, transposed, Py_ssize_t degree):
    """The elementary symmetric polynomial of the x_i y_i, by e_d += x_i y_i e_(d-1)."""
    cdef _Rows x = _Rows(records), y = _Rows(transposed)
    result = np.empty((len(records), transposed.width))
    cdef double[:, ::1] out = result, sums = np.zeros((degree + 1, transposed.width))
    cdef Py_ssize_t i, j, d, at, first, count, width = transposed.width
    cdef double value
    cdef double *higher
    cdef const double *lower
    cdef const double *others
    with nogil:
        for i in range(out.shape[0]):
            sums[0, :] = 1
            sums[1:, :] = 0
            for at in range(x.offsets[i], x.offsets[i + 1]):
                first = y.offsets[x.columns[at]]
                count = y.offsets[x.columns[at] + 1] - first
                value, others = x.values[at], &y.values[first]
                for d in range(min(degree, at - x.offsets[i] + 1), 0, -1):
                    higher, lower = &sums[d, 0], &sums[d - 1, 0]
                    if count == width:  # a dense column needs no indices, and is vectorised
                        for j in range(count):
                            higher[j] += value * others[j] * lower[j]
                    else:
                        for j in range(count):
                            higher[y.columns[first + j]] += value * others[j] * lower[y.columns[first + j]]
            for j in range(width):
                out[i, j] = sums[degree, j]
    return result

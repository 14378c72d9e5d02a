"""Reading chosen rows and columns of a stored matrix, without copying whole rows first."""

from cython cimport floating
from libc.stdint cimport int64_t

import numpy as np


def select(const floating[:, ::1] matrix, const int64_t[::1] rows, const int64_t[::1] columns):
    result = np.empty((len(rows), len(columns)))
    cdef double[:, ::1] out = result
    cdef Py_ssize_t i, j
    cdef const floating *row
    with nogil:
        for i in range(rows.shape[0]):
            row = &matrix[rows[i], 0]
            for j in range(columns.shape[0]):
                out[i, j] = row[columns[j]]
    return result


def combine(
    const floating[:, ::1] matrix, const int64_t[::1] rows, const double[::1] factors,
    const int64_t[::1] columns, double[::1] out,
):
    """Adds `factors @ matrix[rows][:, columns]` to `out`."""
    cdef Py_ssize_t i, j, last = rows.shape[0] - 1
    cdef const floating *first
    cdef const floating *second
    cdef double a, b
    with nogil:
        for i in range(0, last + 1, 2):
            first, second = &matrix[rows[i], 0], &matrix[rows[min(i + 1, last)], 0]
            a, b = factors[i], factors[i + 1] if i < last else 0
            for j in range(columns.shape[0]):
                out[j] += a * first[columns[j]] + b * second[columns[j]]

"""Inner loops over compressed sparse rows. Each fills the arrays that follow its inputs."""

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

cdef extern from *:
    """
    #define LOOPS "sparse_loops.h"
    #include "simd.h"
    """
    void sparse_times "BEST(sparse_times)"(
        const int64_t *offsets, const int32_t *columns, const double *values, int64_t height,
        const double *dense, int64_t count, double *out) noexcept nogil


cdef struct Rows:
    Py_ssize_t height
    int64_t *offsets
    int32_t *columns
    double *values


cdef Rows rows_of(matrix):
    """Borrows the arrays of a Sparse, which must outlive the result."""
    cdef const int64_t[::1] offsets = matrix.offsets
    cdef const int32_t[::1] columns = matrix.columns
    cdef const double[::1] values = matrix.values
    return Rows(
        len(offsets) - 1, <int64_t *> &offsets[0], <int32_t *> &columns[0], <double *> &values[0]
    )


def times(matrix, const double[:, ::1] dense, double[:, ::1] out):
    cdef Rows rows = rows_of(matrix)
    with nogil:
        sparse_times(
            rows.offsets, rows.columns, rows.values, rows.height,
            &dense[0, 0], out.shape[1], &out[0, 0],
        )


def combine(matrix, const int64_t[::1] chosen, const double[::1] factors, double[::1] out):
    cdef Rows rows = rows_of(matrix)
    cdef Py_ssize_t i, at
    cdef double factor
    with nogil:
        for i in range(chosen.shape[0]):
            factor = factors[i]
            for at in range(rows.offsets[chosen[i]], rows.offsets[chosen[i] + 1]):
                out[rows.columns[at]] += factor * rows.values[at]


def times_sparse(left, right, double[:, ::1] out):
    cdef Rows a = rows_of(left), b = rows_of(right)
    cdef Py_ssize_t row, at, inner
    cdef double factor
    cdef double *target
    with nogil:
        for row in range(a.height):
            target = &out[row, 0]
            for at in range(a.offsets[row], a.offsets[row + 1]):
                factor = a.values[at]
                for inner in range(b.offsets[a.columns[at]], b.offsets[a.columns[at] + 1]):
                    target[b.columns[inner]] += factor * b.values[inner]


def squares(matrix, double[::1] out):
    cdef Rows rows = rows_of(matrix)
    cdef Py_ssize_t row, at
    cdef double total
    with nogil:
        for row in range(rows.height):
            total = 0
            for at in range(rows.offsets[row], rows.offsets[row + 1]):
                total += rows.values[at] * rows.values[at]
            out[row] = total


def copy_rows(source, const int64_t[::1] chosen, target, const int64_t[::1] starts, int32_t shift):
    """Writes the chosen rows into `target` at `starts`, `shift` columns to the right."""
    cdef Rows old = rows_of(source), new = rows_of(target)
    cdef Py_ssize_t i, at, first, length
    with nogil:
        for i in range(chosen.shape[0]):
            first = old.offsets[chosen[i]]
            length = old.offsets[chosen[i] + 1] - first
            memcpy(new.values + starts[i], old.values + first, length * sizeof(double))
            for at in range(length):
                new.columns[starts[i] + at] = old.columns[first + at] + shift


def transpose(source, target, int64_t[::1] cursors):
    cdef Rows old = rows_of(source), new = rows_of(target)
    cdef Py_ssize_t row, at, place
    with nogil:
        for row in range(old.height):
            for at in range(old.offsets[row], old.offsets[row + 1]):
                place = cursors[old.columns[at]]
                cursors[old.columns[at]] += 1
                new.columns[place] = row
                new.values[place] = old.values[at]


def densify(matrix, double[:, :] out):
    cdef Rows rows = rows_of(matrix)
    cdef Py_ssize_t row, at
    with nogil:
        for row in range(rows.height):
            for at in range(rows.offsets[row], rows.offsets[row + 1]):
                out[row, rows.columns[at]] = rows.values[at]

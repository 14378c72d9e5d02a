"""The Walsh-Hadamard transform of a table seen as a matrix: along its rows, then its columns."""

from libc.stdint cimport int64_t

from svmcli.arrays import aligned_empty

cdef extern from *:
    """
    #define LOOPS "hadamard.h"
    #include "simd.h"
    """
    int STRIP
    void transform "BEST(transform)"(float *data, int64_t size) noexcept nogil
    void filter_strip "BEST(filter_strip)"(
        float *table, int64_t height, int64_t width, int64_t column, const float *factors,
        int64_t mask, float *scratch) noexcept nogil


def transform_rows(float[:, ::1] rows):
    cdef Py_ssize_t row
    with nogil:
        for row in range(rows.shape[0]):
            transform(&rows[row, 0], rows.shape[1])


def filter_columns(
    float[:, ::1] rows, int64_t column, int64_t end, const float[:, ::1] factors, int64_t mask
):
    cdef float[::1] scratch = aligned_empty(rows.shape[0] * STRIP, "float32")
    with nogil:
        while column < end:
            filter_strip(
                &rows[0, 0], rows.shape[0], rows.shape[1], column, &factors[0, 0], mask, &scratch[0]
            )
            column += STRIP

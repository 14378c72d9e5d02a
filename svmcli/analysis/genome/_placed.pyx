"""The loops of `PositionalSlider`.

Window w of strand s has its k-mers at `cells[starts[s, w]:]`. In tiling t, the one at position p
belongs to row `rows[t, p]`; it is cut back until its cell is below `limits[p]`, to fit the window.
"""

from libc.stdint cimport int8_t, int32_t, int64_t

import numpy as np


cdef inline int32_t prefix(int32_t cell) noexcept nogil:
    return (cell - 1) >> 2


cdef inline int32_t fitted(int32_t cell, int64_t limit) noexcept nogil:
    while cell >= limit:
        cell = prefix(cell)
    return cell


def longest_cells(const int8_t[::1] letters, Py_ssize_t k):
    """The cell of the longest run of up to k known bases from each position."""
    result = np.zeros(len(letters), np.int32)
    cdef int32_t[::1] cells = result
    cdef Py_ssize_t start, at
    with nogil:
        for start in range(letters.shape[0]):
            for at in range(start, min(start + k, letters.shape[0])):
                if letters[at] < 0:
                    break
                cells[start] = 4 * cells[start] + letters[at] + 1
    return result


def sums(
    const int32_t[::1] cells, const int64_t[:, ::1] starts, const int64_t[:, ::1] rows,
    const int64_t[::1] limits, const double[:, :, ::1] table,
):
    """As machines by windows. Going position by position keeps one row of a table in cache."""
    result = np.zeros((table.shape[0], starts.shape[1]))
    cdef double[:, ::1] totals = result
    cdef const double *row
    cdef Py_ssize_t machine, tiling, at, strand, window
    with nogil:
        for machine in range(table.shape[0]):
            for tiling in range(rows.shape[0]):
                for at in range(rows.shape[1]):
                    row = &table[machine, rows[tiling, at], 0]
                    for strand in range(starts.shape[0]):
                        for window in range(starts.shape[1]):
                            totals[machine, window] += row[fitted(cells[starts[strand, window] + at], limits[at])]
    return result


def squares(
    const int32_t[::1] cells, const int64_t[:, ::1] starts, const int64_t[:, ::1] rows,
    const int64_t[::1] limits, const double[::1] weights,
):
    """Over each window's rows and cells, the sum of the weight times the squared count."""
    result = np.zeros(starts.shape[1])
    cdef double[::1] totals = result
    # A cell's count in the current row is its mark less `floor`, so nothing is ever cleared.
    cdef int64_t[::1] marks = np.zeros(len(weights), np.int64)
    cdef int64_t floor = 0, mark
    cdef int32_t cell
    cdef Py_ssize_t window, tiling, at, strand
    cdef double own
    with nogil:
        for window in range(starts.shape[1]):
            for tiling in range(rows.shape[0]):
                for at in range(rows.shape[1]):
                    if at == 0 or rows[tiling, at] != rows[tiling, at - 1]:
                        floor += 2 * rows.shape[1]
                    own = 0
                    for strand in range(starts.shape[0]):
                        cell = fitted(cells[starts[strand, window] + at], limits[at])
                        while cell:
                            mark = max(marks[cell], floor)
                            marks[cell] = mark + 1
                            own += weights[cell] * (2 * (mark - floor) + 1)
                            cell = prefix(cell)
                    totals[window] += own
    return result

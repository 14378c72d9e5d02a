"""Inner loops that print rows. Whole numbers print whole, and others as C's `%.6g` does."""

from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.math cimport fabs, isfinite, isnan
from libc.stdint cimport int32_t, int64_t
from libc.stdio cimport snprintf
from libc.string cimport memcpy

cdef enum:
    NUMBER_SIZE = 24

cdef double[23] POWERS = [float(10**exponent) for exponent in range(23)]


cdef inline char *put(char *out, const char *text, Py_ssize_t size) noexcept nogil:
    memcpy(out, text, size)
    return out + size


cdef inline char *put_text(char *out, str text) except NULL:
    cdef Py_ssize_t size
    cdef const char *letters = PyUnicode_AsUTF8AndSize(text, &size)
    return put(out, letters, size)


cdef inline char *put_digits(char *out, int64_t digits, int decimals) noexcept nogil:
    """Prints `digits` / 10^`decimals`, without trailing zeros after the point."""
    cdef char[NUMBER_SIZE] text
    cdef int at = NUMBER_SIZE
    while decimals > 0 and digits % 10 == 0:
        digits, decimals = digits // 10, decimals - 1
    while digits or decimals >= 0:
        at -= 1
        text[at], digits, decimals = c'0' + digits % 10, digits // 10, decimals - 1
        if decimals == 0:
            at -= 1
            text[at] = c'.'
    return put(out, &text[at], NUMBER_SIZE - at)


cdef char *put_number(char *out, double value) noexcept nogil:
    cdef double size = fabs(value), scaled
    cdef int decimals = 0
    cdef int64_t digits
    if value < 0:
        out = put(out, "-", 1)
    if size < 1e15 and size == <int64_t> size:
        return put_digits(out, <int64_t> size, 0)
    if 1e-17 < size < 999999:
        while size * POWERS[decimals] < 1e5:
            decimals += 1
        scaled = size * POWERS[decimals]
        digits = <int64_t> (scaled + 0.5)
        # Near a tie, or a carry into a seventh digit, only exact arithmetic can tell.
        if fabs(scaled - digits) < 0.499999 and digits < 1000000:
            if decimals <= 9:
                return put_digits(out, digits, decimals)
            out = put_digits(out, digits, 5)
            out = put(out, "e-0", 3 if decimals < 15 else 2)
            return put_digits(out, decimals - 5, 0)
    return out + snprintf(out, NUMBER_SIZE - 1, "%.6g", size)


cdef Py_ssize_t size_of(list texts) except -1:
    cdef Py_ssize_t size, total = 0
    for text in texts:
        PyUnicode_AsUTF8AndSize(text, &size)
        total += size
    return total


def rows(list prefixes, list texts, const double[:, ::1] numbers, str ending, bint json):
    """Field j is `prefixes[j]`, then `texts[j][row]` or, where that is None, the next number."""
    cdef Py_ssize_t row, field, column, height = numbers.shape[0]
    cdef Py_ssize_t row_size = size_of([*prefixes, ending]) + NUMBER_SIZE * numbers.shape[1]
    cdef bytearray buffer = bytearray(height * row_size + sum(map(size_of, filter(None, texts))))
    cdef char *start = buffer
    cdef char *out = start
    cdef double value
    for row in range(height):
        column = 0
        for field in range(len(prefixes)):
            out = put_text(out, prefixes[field])
            if texts[field] is not None:
                out = put_text(out, (<list> texts[field])[row])
                continue
            value, column = numbers[row, column], column + 1
            if json and not isfinite(value):
                out = put(out, "null", 4)
            elif not isnan(value):
                out = put_number(out, value)
        out = put_text(out, ending)
    return start[: out - start]


def pairs(list labels, matrix):
    """Each label, followed by the `index:value` pairs of its row of the sparse matrix."""
    cdef const int64_t[::1] offsets = matrix.offsets
    cdef const int32_t[::1] columns = matrix.columns
    cdef const double[::1] values = matrix.values
    cdef bytearray buffer = bytearray(size_of(labels) + len(labels) + 2 * NUMBER_SIZE * len(values))
    cdef char *start = buffer
    cdef char *out = start
    cdef Py_ssize_t row, at
    for row in range(len(labels)):
        out = put_text(out, labels[row])
        for at in range(offsets[row], offsets[row + 1]):
            out = put_digits(put(out, " ", 1), columns[at], 0)
            out = put_number(put(out, ":", 1), values[at])
        out = put(out, "\n", 1)
    return start[: out - start]

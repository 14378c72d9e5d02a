"""Inner loops that read numbers. A missing value reads as NaN, and anything else as infinity."""

from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.math cimport INFINITY, NAN, isfinite
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport strtod
from libc.string cimport strstr

cdef double[23] POWERS = [float(10**exponent) for exponent in range(23)]
cdef const char *MISSING = "\n?\n-\n.\nna\nn/a\nn.a.\n#n/a\nnan\nnull\nnone\n\\n\n<na>\n"


cdef inline bint is_digit(char letter) noexcept nogil:
    return c'0' <= letter <= c'9'


cdef inline bint is_space(char letter) noexcept nogil:
    return <uint8_t> letter <= c' '


cdef double missing_or_not(const char *at, const char *end) noexcept nogil:
    cdef char[8] word
    cdef Py_ssize_t i, size = end - at
    if size > 4:
        return INFINITY
    for i in range(size):
        word[i + 1] = at[i] + 32 if c'A' <= at[i] <= c'Z' else at[i]
    word[0], word[size + 1], word[size + 2] = c'\n', c'\n', 0
    return NAN if size == 0 or strstr(MISSING, word) else INFINITY


cdef double slow_number(const char *at, const char *end, char mark) noexcept nogil:
    cdef char[400] text
    cdef char *stop
    cdef Py_ssize_t i, size = end - at
    if size >= 400:
        return INFINITY
    for i in range(size):
        text[i] = c'.' if at[i] == mark else at[i]
    text[size] = 0
    cdef double value = strtod(text, &stop)
    return value if stop == &text[size] and isfinite(value) else INFINITY


cdef inline double number(const char *at, const char *end, char mark) noexcept nogil:
    while at < end and is_space(at[0]):
        at += 1
    while at < end and is_space((end - 1)[0]):
        end -= 1
    cdef const char *start = at
    cdef uint64_t whole = 0
    cdef Py_ssize_t digits = 0, decimals = 0
    if at < end:
        at += (at[0] == c'-') | (at[0] == c'+')
    while at < end and is_digit(at[0]):
        whole, digits, at = whole * 10 + (at[0] - c'0'), digits + 1, at + 1
    if at < end and at[0] == mark:
        at += 1
        while at < end and is_digit(at[0]):
            whole, decimals, at = whole * 10 + (at[0] - c'0'), decimals + 1, at + 1
    if digits + decimals == 0:
        return missing_or_not(start, end)
    if at < end and at[0] != c'e' and at[0] != c'E':
        return INFINITY
    if at < end or digits + decimals > 15:
        return slow_number(start, end, mark)
    # Both operands are exact, so the quotient is correctly rounded.
    return <int64_t> whole / POWERS[decimals] * (1 - 2 * (start[0] == c'-'))


def cells(bytes text, const uint32_t[:, :, ::1] spans, char mark, double[:, ::1] out):
    """Reads a table's cells into `out`, which has a row for each of the table's columns."""
    cdef const char *data = text
    cdef Py_ssize_t band, row, column, height = spans.shape[0]
    with nogil:
        for band in range(0, height, 16):  # keeps both reads and writes in the cache
            for column in range(spans.shape[1]):
                for row in range(band, min(band + 16, height)):
                    out[column, row] = number(
                        data + spans[row, column, 0], data + spans[row, column, 1], mark
                    )


def strings(list texts, char mark, double[::1] out):
    cdef Py_ssize_t row, size
    cdef const char *data
    for row in range(len(texts)):
        data = PyUnicode_AsUTF8AndSize(texts[row], &size)
        out[row] = number(data, data + size, mark)


def pairs(
    list texts, int64_t limit, int64_t[::1] offsets, int32_t[::1] columns, double[::1] values
):
    """Reads each text's `index:value` pairs as a sparse row.

    Returns the first bad pair of each row that has one, and the rows that are out of order.
    """
    cdef Py_ssize_t row, size, stored = 0
    cdef int64_t index, previous
    cdef const char *at
    cdef const char *end
    cdef const char *start
    cdef const char *colon
    cdef double value
    cdef dict bad = {}
    cdef set unordered = set()
    for row in range(len(texts)):
        at = PyUnicode_AsUTF8AndSize(texts[row], &size)
        end, previous, offsets[row] = at + size, -1, stored
        while at < end:
            if is_space(at[0]):
                at += 1
                continue
            start, index = at, 0
            while is_digit(at[0]) and index <= limit:
                index, at = index * 10 + (at[0] - c'0'), at + 1
            colon = at
            while not is_space(at[0]):
                at += 1
            value = INFINITY
            if colon > start and colon[0] == c':' and index <= limit:
                value = number(colon + 1, at, c'.')
            if not isfinite(value):
                bad[row], stored = start[: at - start].decode(), offsets[row]
                break
            if index <= previous:
                unordered.add(row)
            columns[stored], values[stored] = index, value
            previous, stored = index, stored + 1
    offsets[len(texts)] = stored
    return bad, unordered

"""Inner loops that cut UTF-8 text into FASTA records and table cells. Text ends in a newline."""

from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memchr, memcmp, memcpy

cdef enum:
    UNCLOSED = -1  # the text ends inside quotes
    MISQUOTED = -2  # something follows the closing quote


cdef inline const char *line_end(const char *at, const char *end) noexcept nogil:
    cdef const char *found = <const char *> memchr(at, c'\n', end - at)
    return found if found else end


cdef inline str decoded(const char *start, const char *end):
    return PyUnicode_DecodeUTF8(start, end - start, NULL)


def count_lines(str text):
    cdef Py_ssize_t size, count = 0
    cdef const char *at = PyUnicode_AsUTF8AndSize(text, &size)
    cdef const char *end = at + size
    while (at := line_end(at, end) + 1) <= end:
        count += 1
    return count


def fasta(str text, int64_t line, int64_t[::1] lines):
    """Ids, headers and unwrapped sequences of `text`, which starts with a header."""
    cdef Py_ssize_t size
    cdef const char *at = PyUnicode_AsUTF8AndSize(text, &size)
    cdef const char *end = at + size
    cdef const char *stop
    cdef const char *space
    cdef bytearray scratch = bytearray(size)
    cdef char *letters = scratch
    cdef list ids = [], headers = [], sequences = []
    while at < end:
        lines[len(ids)] = line
        stop = line_end(at, end)
        at += 1
        while at < stop and <uint8_t> at[0] <= c' ':
            at += 1
        space = at
        while space < stop and <uint8_t> space[0] > c' ':
            space += 1
        ids.append(decoded(at, space))
        headers.append(ids[len(ids) - 1] if space == stop else decoded(at, stop).rstrip())
        size = 0
        line += 1
        while (at := stop + 1) < end and at[0] != c'>':
            stop = line_end(at, end)
            line += 1
            if at[0] != c';' and at[0] != c'#':
                memcpy(letters + size, at, stop - at)
                size += stop - at
        sequences.append(decoded(letters, letters + size))
    return ids, headers, sequences


def rows_outside(list texts, const uint8_t[::1] foreign):
    """The places of the texts that hold a byte flagged in `foreign`."""
    cdef Py_ssize_t size, at, row
    cdef const uint8_t *letters
    cdef uint8_t found
    cdef list rows = []
    for row in range(len(texts)):
        letters = <const uint8_t *> PyUnicode_AsUTF8AndSize(texts[row], &size)
        found = 0
        for at in range(size):
            found |= foreign[letters[at]]
        if found:
            rows.append(row)
    return rows


cdef Py_ssize_t closing_quote(
    const char *data, Py_ssize_t at, Py_ssize_t size, char delimiter, bint one_line
) noexcept nogil:
    """Where the field whose text starts at `at` is closed, or why it is not."""
    cdef bint has_tab = False, has_newline = False
    cdef Py_ssize_t after
    while at < size:
        if data[at] == c'"':
            if data[at + 1] != c'"':
                after = at + 1
                while data[after] == c' ' and delimiter != c' ':
                    after += 1
                return at if data[after] == delimiter or data[after] == c'\n' else MISQUOTED
            at += 1
        elif delimiter == c'\t':
            # In TSV, lines with tabs are rows, whatever quotes stand around them.
            has_tab |= data[at] == c'\t'
            has_newline |= data[at] == c'\n'
            if has_newline and (has_tab or one_line):
                return MISQUOTED
        at += 1
    return UNCLOSED


def cells(
    bytes text, Py_ssize_t at, char delimiter, bint final,
    uint32_t[:, :, ::1] spans, int64_t[::1] counts, int64_t[::1] lines, int64_t line,
):
    """Cuts rows from `text[at:]` until `spans` is full, leaving out blank rows.

    A row's count of fields is negative if its quotes are wrong. Unless the text is `final`, a row
    with an open quote is left for later. Returns the number of rows, and the next byte and line.
    """
    cdef const char *data = text
    cdef Py_ssize_t size = len(text), width = spans.shape[1]
    cdef Py_ssize_t row = 0, row_start, start, stop = 0, column, filled, close, inner_lines, i
    with nogil:
        while at < size and row < spans.shape[0]:
            row_start, column, filled, inner_lines, close = at, 0, 0, 0, 0
            while True:
                start = at
                while data[at] == c' ' or (data[at] == c'\t' and delimiter != c'\t'):
                    at += 1
                if delimiter == c' ':
                    start = at
                close = 0
                if data[at] == c'"':
                    close = closing_quote(data, at + 1, size, delimiter, width == 1)
                    if close == UNCLOSED and not final:
                        break
                    if close < 0 and delimiter != c'\t':
                        at = line_end(data + at, data + size) - data + 1
                        break
                if close > 0:
                    start, stop, at = at + 1, close, close
                    for i in range(start, stop):
                        inner_lines += data[i] == c'\n'
                i = at
                while data[at] != delimiter and data[at] != c'\n':
                    at += 1
                if close <= 0:
                    close, stop = 0, at
                if column < width:
                    spans[row, column, 0], spans[row, column, 1] = start, stop
                column += 1
                if stop > (start if close else i):
                    filled = column
                at += 1
                if data[at - 1] == c'\n':
                    break
            if close == UNCLOSED and not final:
                at = row_start
                break
            if filled or close < 0:
                for i in range(column, width):
                    spans[row, i, 0] = spans[row, i, 1] = 0
                counts[row] = close if close < 0 else max(filled, min(column, width))
                lines[row] = line
                row += 1
            line += inner_lines + 1
    return row, at, line


def strings(bytes text, const uint32_t[:, :] spans):
    """The cells of one column, unquoted."""
    cdef const char *data = text
    cdef Py_ssize_t row, start
    cdef list found = []
    for row in range(spans.shape[0]):
        start = spans[row, 0]
        cell = decoded(data + start, data + spans[row, 1])
        found.append(cell.replace('""', '"') if start and data[start - 1] == c'"' else cell)
    return found

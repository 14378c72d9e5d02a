# An Lmers as compiled loops see it.

cdef extern from "stretch.h":
    ctypedef struct Stretch:
        int8_t *letters
        uint8_t *weights
        int64_t length


cdef class Stretches:
    """The arrays of an Lmers."""

    cdef const int8_t[::1] letters
    cdef const uint8_t[::1] weights
    cdef const int64_t[::1] starts, lengths
    cdef Py_ssize_t count

    def __init__(self, lmers):
        self.letters, self.weights = lmers.letters, lmers.weights
        self.starts, self.lengths, self.count = lmers.starts, lmers.lengths, len(lmers)

    cdef Stretch at(self, Py_ssize_t row) noexcept nogil:
        cdef int64_t start = self.starts[row]
        return Stretch(
            <int8_t *> &self.letters[start], <uint8_t *> &self.weights[start], self.lengths[row]
        )

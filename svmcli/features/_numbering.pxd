cimport cython
from libc.stdint cimport int32_t, uint64_t


cdef struct Slot:
    uint64_t key
    int32_t number  # negative while the slot is empty


@cython.final
cdef class Numbering:
    cdef Slot *slots
    cdef int bits
    cdef readonly int32_t size

    cdef int32_t add(self, uint64_t key) except -1 nogil
    cdef int resize(self, int bits) except -1 nogil

    cdef inline Slot *find(self, uint64_t key) noexcept nogil:
        cdef uint64_t at = (key * 0x9E3779B97F4A7C15ULL) >> (64 - self.bits)
        while self.slots[at].number >= 0 and self.slots[at].key != key:
            at = (at + 1) & ((1ULL << self.bits) - 1)
        return &self.slots[at]

    cdef inline int32_t number(self, uint64_t key) except -1 nogil:
        cdef int32_t known = self.find(key).number
        return known if known >= 0 else self.add(key)

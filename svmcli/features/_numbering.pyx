"""A hash table that numbers 64-bit keys in the order it first meets them, without the GIL."""

cimport cython
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

import numpy as np


@cython.final
cdef class Numbering:
    def __cinit__(self, const uint64_t[::1] keys=None):
        cdef Py_ssize_t i, count = 0 if keys is None else len(keys)
        self.resize(max(4, int(2 * count).bit_length()))
        for i in range(count):
            if self.number(keys[i]) != i:
                raise ValueError("a key is repeated")

    def __dealloc__(self):
        free(self.slots)

    def __reduce__(self):
        return Numbering, (self.keys(),)

    cdef int32_t add(self, uint64_t key) except -1 nogil:
        if 2 * <uint64_t> self.size >= 1ULL << self.bits:
            self.resize(self.bits + 1)
        self.find(key)[0] = Slot(key, self.size)
        self.size += 1
        return self.size - 1

    cdef int resize(self, int bits) except -1 nogil:
        cdef Slot *old = self.slots
        cdef Slot *new = <Slot *> malloc(sizeof(Slot) << bits) if bits < 32 else NULL
        cdef uint64_t at, old_capacity = 1ULL << self.bits if old else 0
        if not new:
            with gil:
                raise MemoryError
        memset(new, -1, sizeof(Slot) << bits)
        self.slots = new
        self.bits = bits
        for at in range(old_capacity):
            if old[at].number >= 0:
                self.find(old[at].key)[0] = old[at]
        free(old)
        return 0

    def copy(self):
        cdef Numbering twin = Numbering()
        with nogil:
            twin.resize(self.bits)
            memcpy(twin.slots, self.slots, sizeof(Slot) << self.bits)
        twin.size = self.size
        return twin

    def keys(self):
        """The keys, by number."""
        result = np.empty(self.size, np.uint64)
        cdef uint64_t[::1] keys = result
        cdef uint64_t at
        with nogil:
            for at in range(1ULL << self.bits):
                if self.slots[at].number >= 0:
                    keys[self.slots[at].number] = self.slots[at].key
        return result

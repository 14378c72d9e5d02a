"""The tokeniser. Words are case-folded runs of letters, marks and digits.

Scripts written without spaces, and emoji, give each character and each adjacent pair as a word.
A word is known by a 64-bit hash, so a million words collide with probability below 1e-7.
"""

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from svmcli.features._numbering cimport Numbering

import unicodedata

import numpy as np

cdef extern from "Python.h":
    uint32_t PyUnicode_READ(int kind, const void *data, Py_ssize_t index) noexcept nogil

cdef enum:
    LETTER = 0x1FFFFF  # the low bits of a character's traits hold its folded form
    IN_WORD = 1 << 21
    UNSPACED = 1 << 22
    CAPITAL = 1 << 23
    KNOWN = 1 << 24

UNSPACED_SCRIPTS = (
    "CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "THAI", "LAO ", "KHMER",
    "MYANMAR", "TIBETAN",
)
JOINERS = "\u200c\u200d"

cdef uint32_t[0x110000] all_traits  # filled in as characters are met


cdef uint32_t look_up(uint32_t code) except 0 with gil:
    character = chr(code)
    category = unicodedata.category(character)
    folded = character.casefold()
    traits = KNOWN | ord(folded if len(folded) == 1 else character.lower()[0])
    if category == "So" and code > 0xFF:
        traits |= UNSPACED
    elif category[0] in "LMN" or character in JOINERS:
        unspaced = unicodedata.name(character, "").startswith(UNSPACED_SCRIPTS)
        traits |= UNSPACED if unspaced else IN_WORD
    if category in ("Lu", "Lt"):
        traits |= CAPITAL
    all_traits[code] = traits
    return traits


cdef inline uint32_t traits_of(uint32_t code) except 0 nogil:
    return all_traits[code] if all_traits[code] else look_up(code)


cdef inline uint64_t extend(uint64_t key, uint32_t letter) noexcept nogil:
    key = (key ^ letter) * 0xD6E8FEB86659FD93ULL
    return key ^ key >> 29


def fold(str word):
    return "".join([chr(traits_of(ord(character)) & LETTER) for character in word])


def keys(str words):
    """The hash of each word, where a newline follows every one."""
    result = np.empty(words.count("\n"), np.uint64)
    cdef uint64_t[::1] out = result
    cdef uint64_t key = 1
    cdef Py_ssize_t count = 0
    cdef Py_UCS4 character
    for character in words:
        if character == "\n":
            out[count], key = key, 1
            count += 1
        else:
            key = extend(key, character)
    return result


cdef class Tokeniser:
    """Appends word numbers to its arrays, with -1 after each text, and collects the new words."""

    cdef Numbering words
    cdef bint lowercase
    cdef int32_t[::1] numbers
    cdef uint8_t[::1] capitals
    cdef int32_t[:, ::1] spans
    cdef str text
    cdef readonly Py_ssize_t count
    cdef readonly list new_words

    def __init__(self, words, lowercase, numbers, capitals, spans):
        self.words, self.lowercase, self.new_words = words, lowercase, []
        self.numbers, self.capitals, self.spans = numbers, capitals, spans

    def read(self, str text):
        cdef int kind = PyUnicode_KIND(text)
        cdef const void *data = PyUnicode_DATA(text)
        cdef Py_ssize_t at, start = -1, length = len(text)
        cdef uint32_t code, traits, letter, first = 0, previous = 0
        cdef uint64_t key = 1
        self.text = text
        for at in range(length + 1):
            code = PyUnicode_READ(kind, data, at) if at < length else 32
            traits = traits_of(code)
            letter = traits & LETTER if self.lowercase else code
            if traits & IN_WORD:
                if start < 0:
                    start, first, key = at, traits, 1
                key = extend(key, letter)
            elif start >= 0:
                self.emit(key, start, at, first & CAPITAL)
                start = -1
            if traits & UNSPACED:
                if previous:
                    self.emit(extend(extend(1, previous), letter), at - 1, at + 1, False)
                self.emit(extend(1, letter), at, at + 1, False)
            previous = letter if traits & UNSPACED else 0
        self.numbers[self.count] = -1
        self.count += 1

    cdef inline int emit(self, uint64_t key, Py_ssize_t start, Py_ssize_t end, bint capital) except -1:
        cdef int32_t known = self.words.size
        self.numbers[self.count] = self.words.number(key)
        self.capitals[self.count] = capital != 0
        if self.spans is not None:
            self.spans[self.count, 0], self.spans[self.count, 1] = start, end
        self.count += 1
        if self.words.size > known:
            word = self.text[start:end]
            if self.lowercase:
                word = word.lower() if word.isascii() else fold(word)
            self.new_words.append(word)
        return 0

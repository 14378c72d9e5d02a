"""Passes of dual coordinate descent; coordinate.py states the method."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint64_t

import numpy as np

cdef extern from *:
    void prefetch "__builtin_prefetch"(const void *address) noexcept nogil

cdef double HOT = 0.2  # of the worst violation: variables past this are revisited
cdef double OVER = 1.3  # over-relaxation; any factor below 2 still descends
cdef int REVISITS = 8


cdef class Descent:
    cdef const int64_t[::1] offsets
    cdef const int32_t[::1] columns
    cdef const double[::1] values, start_gradient, means, curvatures, lower, upper
    cdef double[::1] beta, weights
    cdef int64_t[::1] order, hot
    cdef Py_ssize_t active, hot_count
    cdef double stiffness, penalty, multiplier, mean_shift, least, most
    cdef uint64_t random
    cdef readonly double drift  # how far Σβ is from where it started
    cdef readonly int64_t work  # the stored features visited

    def __init__(self, features, point, means, curvatures, double penalty):
        self.offsets, self.columns, self.values = features.offsets, features.columns, features.values
        self.beta, self.lower, self.upper = point.beta, point.lower, point.upper
        self.start_gradient, self.means, self.curvatures = point.gradient, means, curvatures
        self.weights, self.order = np.zeros(features.width), np.arange(len(point))
        self.hot = np.empty(len(point), np.int64)
        self.penalty, self.stiffness = penalty, means.mean() + penalty
        self.multiplier = -point.levels()[0]
        self.active, self.least, self.most, self.random = len(point), -INFINITY, INFINITY, 1

    def run(self, double target, int64_t work_limit):
        """Whether the variables still active came within `target` before the work ran out."""
        cdef bint done = False
        cdef int repeat
        with nogil:
            while not done and self.work < work_limit:
                self.sweep(target)
                done = self.most - self.least < target and abs(self.penalty * self.drift) < target / 8
                # What is left after a few passes is mostly among near-duplicates: revisit those.
                for repeat in range(min(REVISITS, self.active // (self.hot_count + 1)) - 1):
                    self.revisit(target)
                self.multiplier += self.penalty * self.drift
        return done

    cdef void sweep(self, double target) noexcept nogil:
        cdef double gradient, reach = max(self.most, -self.least)
        cdef Py_ssize_t place, i, kept = 0
        self.shuffle(&self.order[0], self.active)
        self.least = self.most = self.hot_count = 0
        for place in range(self.active):
            i = self.order[place]
            gradient = self.gradient(i, self.order[min(place + 1, self.active - 1)])
            # Shrinking: a variable pressed on its bound harder than any violates is left there.
            if (self.beta[i] <= self.lower[i] and gradient > reach
                    or self.beta[i] >= self.upper[i] and gradient < -reach):
                continue
            self.order[kept] = i
            kept += 1
            if self.step(i, gradient, target):
                self.least, self.most = min(self.least, gradient), max(self.most, gradient)
                if abs(gradient) > HOT * reach:
                    self.hot[self.hot_count] = i
                    self.hot_count += 1
        self.active = kept
        self.work += 64

    cdef void revisit(self, double target) noexcept nogil:
        cdef Py_ssize_t place, i
        self.shuffle(&self.hot[0], self.hot_count)
        for place in range(self.hot_count):
            i = self.hot[place]
            self.step(i, self.gradient(i, i), target)

    cdef void shuffle(self, int64_t *order, Py_ssize_t count) noexcept nogil:
        cdef Py_ssize_t i, j
        for i in range(count - 1, 0, -1):
            self.random = self.random * 6364136223846793005ULL + 1442695040888963407ULL
            j = ((self.random >> 32) * <uint64_t> (i + 1)) >> 32
            order[i], order[j] = order[j], order[i]

    cdef inline double gradient(self, Py_ssize_t i, Py_ssize_t upcoming) noexcept nogil:
        cdef const double *values = &self.values[0]
        cdef const int32_t *columns = &self.columns[0]
        cdef const double *weights = &self.weights[0]
        cdef Py_ssize_t at = self.offsets[upcoming], end = self.offsets[i + 1]
        cdef double even = 0, odd = 0
        while at < min(self.offsets[upcoming + 1], self.offsets[upcoming] + 128):
            prefetch(values + at)
            prefetch(values + at + 8)
            prefetch(columns + at)
            at += 16
        at = self.offsets[i]
        self.work += end - at + 8
        while at + 1 < end:
            even += values[at] * weights[columns[at]]
            odd += values[at + 1] * weights[columns[at + 1]]
            at += 2
        if at < end:
            even += values[at] * weights[columns[at]]
        return (
            self.start_gradient[i] + even + odd + self.multiplier
            + (self.stiffness - self.means[i]) * self.drift - self.mean_shift
        )

    cdef inline bint step(self, Py_ssize_t i, double gradient, double target) noexcept nogil:
        """Minimises over one variable; returns whether that was worth doing and moved it."""
        cdef const double *values = &self.values[0]
        cdef const int32_t *columns = &self.columns[0]
        cdef double *weights = &self.weights[0]
        cdef double moved = self.beta[i] - OVER * gradient / self.curvatures[i]
        cdef Py_ssize_t at
        moved = min(max(moved, self.lower[i]), self.upper[i])
        cdef double change = moved - self.beta[i]
        if change == 0 or abs(gradient) < target / 4:
            return False
        self.beta[i] = moved
        self.drift += change
        self.mean_shift += change * self.means[i]
        for at in range(self.offsets[i], self.offsets[i + 1]):
            weights[columns[at]] += change * values[at]
        return True

"""Passes of dual coordinate descent; coordinate.py states the method."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint64_t

import numpy as np

cdef extern from *:
    void prefetch "__builtin_prefetch"(const void *address) noexcept nogil


cdef class Descent:
    cdef const int64_t[::1] offsets
    cdef const int32_t[::1] columns
    cdef const double[::1] values, start_gradient, means, curvatures, lower, upper
    cdef double[::1] beta, weights
    cdef int64_t[::1] order
    cdef Py_ssize_t active
    cdef double stiffness, penalty, multiplier, mean_shift, least, most
    cdef uint64_t random
    cdef readonly double drift  # how far Σβ is from where it started
    cdef readonly int64_t work  # the stored features visited

    def __init__(self, features, point, means, curvatures, double penalty):
        self.offsets, self.columns, self.values = features.offsets, features.columns, features.values
        self.beta, self.lower, self.upper = point.beta, point.lower, point.upper
        self.start_gradient, self.means, self.curvatures = point.gradient, means, curvatures
        self.weights, self.order = np.zeros(features.width), np.arange(len(point))
        self.penalty, self.stiffness = penalty, means.mean() + penalty
        self.multiplier = -point.levels()[0]
        self.active, self.least, self.most, self.random = len(point), -INFINITY, INFINITY, 1

    def run(self, double target, int64_t work_limit):
        """Whether the variables still active came within `target` before the work ran out."""
        cdef bint done = False
        with nogil:
            while not done and self.work < work_limit:
                self.sweep()
                self.multiplier += self.penalty * self.drift
                done = self.most - self.least < target and abs(self.penalty * self.drift) < target / 8
        return done

    cdef void shuffle(self) noexcept nogil:
        cdef Py_ssize_t i, j
        for i in range(self.active - 1, 0, -1):
            self.random = self.random * 6364136223846793005ULL + 1442695040888963407ULL
            j = ((self.random >> 32) * <uint64_t> (i + 1)) >> 32
            self.order[i], self.order[j] = self.order[j], self.order[i]

    cdef inline double dot(self, Py_ssize_t at, Py_ssize_t end) noexcept nogil:
        cdef const double *values = &self.values[0]
        cdef const int32_t *columns = &self.columns[0]
        cdef const double *weights = &self.weights[0]
        cdef double even = 0, odd = 0
        while at + 1 < end:
            even += values[at] * weights[columns[at]]
            odd += values[at + 1] * weights[columns[at + 1]]
            at += 2
        return even + odd + (values[at] * weights[columns[at]] if at < end else 0)

    cdef void sweep(self) noexcept nogil:
        cdef const double *values = &self.values[0]
        cdef const int32_t *columns = &self.columns[0]
        cdef double *weights = &self.weights[0]
        cdef double gradient, moved, step, least = 0, most = 0
        cdef double reach = max(self.most, -self.least)
        cdef Py_ssize_t place, i, at, first, end, kept = 0
        self.shuffle()
        for place in range(self.active):
            i = self.order[place]
            at = self.offsets[self.order[min(place + 1, self.active - 1)]]
            prefetch(values + at)
            prefetch(values + at + 8)
            prefetch(columns + at)
            first, end = self.offsets[i], self.offsets[i + 1]
            self.work += end - first + 8
            gradient = (
                self.start_gradient[i] + self.dot(first, end) + self.multiplier
                + (self.stiffness - self.means[i]) * self.drift - self.mean_shift
            )
            # Shrinking: a variable pressed on its bound harder than any violates is left there.
            if (self.beta[i] <= self.lower[i] and gradient > reach
                    or self.beta[i] >= self.upper[i] and gradient < -reach):
                continue
            self.order[kept] = i
            kept += 1
            moved = min(max(self.beta[i] - gradient / self.curvatures[i], self.lower[i]), self.upper[i])
            step = moved - self.beta[i]
            if step != 0:
                least, most = min(least, gradient), max(most, gradient)
                self.beta[i] = moved
                self.drift += step
                self.mean_shift += step * self.means[i]
                for at in range(first, end):
                    weights[columns[at]] += step * values[at]
        self.active = kept
        self.work += 64
        self.least, self.most = least, most

"""Second-order SMO on one dense block of the kernel matrix."""

from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint8_t

import numpy as np

cdef extern from *:
    """
    #define LOOPS "smo_loops.h"
    #include "simd.h"
    """
    int64_t steepest "BEST(steepest)"(
        const double *gradient, const double *barrier, int64_t size, double *least) noexcept nogil
    int64_t partner "BEST(partner)"(
        const double *gradient, const double *barrier, const double *diagonal, const double *row,
        double own, double least, double flattest, int64_t size, double *gain,
        double *violation) noexcept nogil
    void shift "BEST(shift)"(
        double *gradient, const double *rising, const double *falling, double step,
        int64_t size) noexcept nogil


def optimise(block, point, double target, int64_t limit):
    """Updates `point.beta` until its gap is below `target`; returns the iterations, up to `limit`."""
    cdef Py_ssize_t count = len(block), size = (count + 7) // 8 * 8
    if size > count:
        padded = np.zeros((count, size))
        padded[:, :count] = block
        block = padded
    cdef const double[:, ::1] kernel = np.ascontiguousarray(block)
    cdef double[::1] beta = point.beta
    cdef const double[::1] lower = point.lower, upper = point.upper
    cdef double[::1] gradient = np.zeros(size), diagonal = np.zeros(size)
    cdef Py_ssize_t groups = 1 if point.groups is None else 2
    cdef const uint8_t[::1] group_of = (
        np.zeros(count, np.uint8) if point.groups is None else point.groups.view(np.uint8)
    )
    cdef double[:, ::1] no_rise = np.full((groups, size), np.inf)
    cdef double[:, ::1] no_fall = np.full((groups, size), np.inf)
    np.asarray(gradient)[:count] = point.gradient
    np.asarray(diagonal)[:count] = block.diagonal()
    # Stands in for the curvature between duplicates, or along which the kernel is indefinite.
    cdef double flattest = 1e-12 * (np.abs(diagonal).max() or 1)

    cdef Py_ssize_t i, j, rising = 0, falling = 0, group, iteration = 0
    cdef double least, gain, best_gain, violation, gap, step, room_up, room_down
    with nogil:
        for i in range(count):
            no_rise[group_of[i], i] = 0 if beta[i] < upper[i] else INFINITY
            no_fall[group_of[i], i] = 0 if beta[i] > lower[i] else INFINITY
        while iteration < limit:
            best_gain, gap = 0, 0
            for group in range(groups):
                i = steepest(&gradient[0], &no_rise[group, 0], size, &least)
                if not least < INFINITY:
                    continue
                j = partner(
                    &gradient[0], &no_fall[group, 0], &diagonal[0], &kernel[i, 0], diagonal[i],
                    least, flattest, size, &gain, &violation,
                )
                gap = max(gap, violation)
                if gain > best_gain:
                    best_gain, rising, falling = gain, i, j
            if gap < target or best_gain == 0:
                break

            i, j = rising, falling
            room_up, room_down = upper[i] - beta[i], beta[j] - lower[j]
            step = max(diagonal[i] + diagonal[j] - 2 * kernel[i, j], flattest)
            step = min((gradient[j] - gradient[i]) / step, room_up, room_down)
            beta[i] = upper[i] if step == room_up else beta[i] + step
            beta[j] = lower[j] if step == room_down else beta[j] - step
            shift(&gradient[0], &kernel[i, 0], &kernel[j, 0], step, size)
            no_rise[group_of[i], i] = 0 if beta[i] < upper[i] else INFINITY
            no_fall[group_of[j], j] = 0 if beta[j] > lower[j] else INFINITY
            no_fall[group_of[i], i] = no_rise[group_of[j], j] = 0
            iteration += 1
    np.copyto(point.gradient, gradient[:count])
    return iteration

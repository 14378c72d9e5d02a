"""Sweeps over one block of the Crammer-Singer dual; joint.py states the problem."""

from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint64_t

import numpy as np


def optimise(
    const double[:, ::1] block,
    double[:, ::1] beta,
    double[:, ::1] gradient,
    const double[:, ::1] upper,
    double target,
    int64_t work_limit,
):
    """Solves record after record exactly, in place. Arrays are classes by records."""
    cdef Py_ssize_t classes = beta.shape[0], size = beta.shape[1], place, i, j, m, count, before
    cdef double[::1] heights = np.empty(classes)
    cdef int64_t[::1] order = np.arange(size)
    cdef double least, most, worst = INFINITY, curvature, level, total, moved, step
    cdef double *row
    cdef const double *kernel
    cdef int64_t work = 0
    cdef uint64_t random = 1
    with nogil:
        while worst >= target and work < work_limit:
            worst = 0
            work += 4 * size * classes
            for place in range(size):
                random = random * 6364136223846793005ULL + 1442695040888963407ULL
                j = place + (((random >> 32) * <uint64_t> (size - place)) >> 32)
                order[place], order[j] = order[j], order[place]
                i = order[place]
                least, most = INFINITY, -INFINITY
                for m in range(classes):
                    most = max(most, gradient[m, i])
                    if beta[m, i] < upper[m, i]:
                        least = min(least, gradient[m, i])
                worst = max(worst, most - least)
                if most - least < target / 2:
                    continue

                # The new β is upper - max(0, height - level), at the level where it sums to zero.
                curvature, total = max(block[i, i], 1e-6), 0
                for m in range(classes):
                    heights[m] = upper[m, i] - beta[m, i] + (gradient[m, i] - most) / curvature
                    total += upper[m, i]
                level, before = -INFINITY, classes + 1
                while True:
                    moved, count = -total, 0
                    for m in range(classes):
                        if heights[m] > level:
                            moved += heights[m]
                            count += 1
                    if count == 0 or count >= before:
                        break
                    level, before = moved / count, count

                for m in range(classes):
                    moved = upper[m, i] - max(0.0, heights[m] - level)
                    if moved < 1e-13 * total and moved > -1e-13 * total:
                        moved = 0
                    step = moved - beta[m, i]
                    if step != 0:
                        beta[m, i] = moved
                        row, kernel = &gradient[m, 0], &block[i, 0]
                        work += size
                        for j in range(size):
                            row[j] += step * kernel[j]
    return work

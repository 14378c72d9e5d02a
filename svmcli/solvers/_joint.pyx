"""Sweeps over the records of the Crammer-Singer dual; joint.py states the problem.

Each record is solved exactly, in place. `beta` and `upper` have a row for each record.
"""

from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t, int64_t, uint64_t

import numpy as np


cdef inline Py_ssize_t _draw(
    int64_t *order, Py_ssize_t place, Py_ssize_t count, uint64_t *random
) noexcept nogil:
    """Moves a random one of the records from `place` to `count` to that place."""
    random[0] = random[0] * 6364136223846793005ULL + 1442695040888963407ULL
    cdef Py_ssize_t other = place + (((random[0] >> 32) * <uint64_t> (count - place)) >> 32)
    order[place], order[other] = order[other], order[place]
    return order[place]


cdef double _improve(
    Py_ssize_t classes,
    double *beta,
    const double *upper,
    const double *gradient,
    double curvature,
    double tolerated,
    double *steps,
) noexcept nogil:
    """Returns one record's violation. If that is not tolerated, `beta` moves by `steps`."""
    cdef double least = INFINITY, most = -INFINITY, total = 0, level = -INFINITY, moved
    cdef Py_ssize_t m, count, before = classes + 1
    for m in range(classes):
        most = max(most, gradient[m])
        if beta[m] < upper[m]:
            least = min(least, gradient[m])
    if not most - least >= tolerated:
        return 0

    # The new β is upper - max(0, height - level), at the level where it sums to zero.
    cdef double *heights = steps
    for m in range(classes):
        heights[m] = upper[m] - beta[m] + (gradient[m] - most) / max(curvature, 1e-6)
        total += upper[m]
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
        moved = upper[m] - max(0.0, heights[m] - level)
        moved = 0 if fabs(moved) < 1e-13 * total else moved
        steps[m], beta[m] = moved - beta[m], moved
    return most - least


def on_block(
    const double[:, ::1] block,
    double[:, ::1] beta,
    const double[:, ::1] upper,
    double[:, ::1] gradient,
    double target,
    int64_t work_limit,
):
    """Keeps `gradient`, which has a row for each class. Returns the work done."""
    cdef Py_ssize_t size = beta.shape[0], classes = beta.shape[1], place, i, j, m
    cdef double[::1] slopes = np.empty(classes), steps = np.empty(classes)
    cdef int64_t[::1] order = np.arange(size)
    cdef double worst = INFINITY, violation, step
    cdef double *row
    cdef const double *kernel
    cdef int64_t work = 0
    cdef uint64_t random = 1
    with nogil:
        while worst >= target and work < work_limit:
            worst = 0
            work += 4 * size * classes
            for place in range(size):
                i = _draw(&order[0], place, size, &random)
                for m in range(classes):
                    slopes[m] = gradient[m, i]
                violation = _improve(
                    classes, &beta[i, 0], &upper[i, 0], &slopes[0], block[i, i], target / 2, &steps[0]
                )
                worst = max(worst, violation)
                for m in range(classes):
                    if violation > 0 and steps[m] != 0:
                        row, kernel, step = &gradient[m, 0], &block[i, 0], steps[m]
                        work += size
                        for j in range(size):
                            row[j] += step * kernel[j]
    return work


def on_features(
    features,
    const int64_t[::1] targets,
    double[:, ::1] beta,
    const double[:, ::1] upper,
    double[:, ::1] weights,
    double[::1] biases,
    int64_t[::1] order,
    uint64_t random,
    double target,
):
    """One sweep over the records in `order`, which keeps `weights` (a row for each feature) and
    `biases`. Returns the worst violation, and how many records moved; those now lead `order`."""
    cdef const int64_t[::1] offsets = features.offsets
    cdef const int32_t[::1] columns = features.columns
    cdef const double[::1] values = features.values
    cdef Py_ssize_t classes = beta.shape[1], count = order.shape[0], kept = 0, place, i, m, at
    cdef double[::1] slopes = np.empty(classes), steps = np.empty(classes)
    cdef double worst = 0, violation, curvature, value
    cdef double *sums = &slopes[0]
    cdef const double *row
    with nogil:
        for place in range(count):
            i, curvature = _draw(&order[0], place, count, &random), 1
            for m in range(classes):
                sums[m] = biases[m] - (m == targets[i])
            for at in range(offsets[i], offsets[i + 1]):
                row, value = &weights[columns[at], 0], values[at]
                curvature += value * value
                for m in range(classes):
                    sums[m] += value * row[m]
            violation = _improve(
                classes, &beta[i, 0], &upper[i, 0], sums, curvature, target / 2, &steps[0]
            )
            if violation == 0:
                continue
            worst = max(worst, violation)
            order[place], order[kept] = order[kept], i
            kept += 1
            for m in range(classes):
                if steps[m] != 0:
                    biases[m] += steps[m]
                    for at in range(offsets[i], offsets[i + 1]):
                        weights[columns[at], m] += steps[m] * values[at]
    return worst, kept

"""Coordinate descent on weighted least squares with an L1 penalty; sparse_linear.py uses it."""

from libc.math cimport copysign, fabs
from libc.stdint cimport int32_t, int64_t, uint64_t

import numpy as np


def descend(
    by_feature,
    const double[::1] sums,
    const double[::1] curvatures,
    const double[::1] roots,
    double[::1] residuals,
    double[::1] weights,
    double target,
    int64_t work_limit,
):
    """Minimises ½ ‖residuals‖² + ‖weights‖₁ in place, with the intercept always at its best.

    Rows are already multiplied by `roots`, the square roots of their weights, so `roots` is the
    intercept's column. `sums` is its product with each feature, and `curvatures` are of the centred
    features. Returns the intercept's change, which `residuals` leaves out, and the work done.
    """
    cdef const int64_t[::1] offsets = by_feature.offsets
    cdef const int32_t[::1] columns = by_feature.columns
    cdef const double[::1] values = by_feature.values
    cdef int64_t[::1] order = np.arange(len(by_feature))
    cdef double total = np.dot(roots, roots) or 1, shift = np.dot(roots, residuals) / total
    cdef double pull, odd, moved, step, worst
    cdef Py_ssize_t place, j, at, end, kept, count = len(by_feature)
    cdef int64_t work = 0
    cdef uint64_t random = 1
    cdef bint everything
    with nogil:
        while work < work_limit:
            everything, worst, kept = count == order.shape[0], 0, 0
            for place in range(count):
                random = random * 6364136223846793005ULL + 1442695040888963407ULL
                at = place + (((random >> 32) * <uint64_t> (count - place)) >> 32)
                order[place], order[at] = order[at], order[place]
                j = order[place]
                at, end = offsets[j], offsets[j + 1]
                work += end - at + 16
                pull, odd = -shift * sums[j], 0
                while at + 1 < end:
                    pull += values[at] * residuals[columns[at]]
                    odd += values[at + 1] * residuals[columns[at + 1]]
                    at += 2
                pull += odd + (values[at] * residuals[columns[at]] if at < end else 0)
                moved = pull + curvatures[j] * weights[j]
                moved = (moved - copysign(1, moved)) / curvatures[j] if fabs(moved) > 1 else 0
                step = moved - weights[j]
                if step != 0:
                    worst = max(worst, fabs(step) * curvatures[j])
                    weights[j] = moved
                    shift -= step * sums[j] / total
                    for at in range(offsets[j], end):
                        residuals[columns[at]] -= step * values[at]
                if fabs(pull) > 0.9 or moved != 0:  # the others sit out until these settle
                    order[place], order[kept] = order[kept], j
                    kept += 1
            if worst < target and everything:
                break
            count = order.shape[0] if worst < target else kept
    return shift, work

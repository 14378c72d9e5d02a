"""The RBF kernel's last step in one pass over a block, where NumPy would make five."""

from libc.stdint cimport int64_t

cdef extern from *:
    """
    #define LOOPS "gaussian.h"
    #include "simd.h"
    """
    void gaussian "BEST(gaussian)"(
        double *block, const double *rows, int64_t height, const double *columns, int64_t width,
        double gamma) noexcept nogil


def apply(double[:, ::1] block, const double[::1] rows, const double[::1] columns, double gamma):
    with nogil:
        gaussian(&block[0, 0], &rows[0], block.shape[0], &columns[0], block.shape[1], gamma)

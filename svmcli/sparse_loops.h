/* out = rows × dense, for compressed sparse rows and a row-major matrix of `count` columns.
 * A strip of columns is kept in registers while a row's entries stream past, and the strip of
 * `dense` stays in cache for the next row. */

#define STRIP(vectors)                                                               \
    for (; first + vectors * DOUBLES <= count; first += vectors * DOUBLES)           \
        for (int64_t row = 0; row < height; row++) {                                 \
            doubles sums[vectors] = {{0}};                                           \
            for (int64_t at = offsets[row]; at < offsets[row + 1]; at++) {           \
                const double *source = dense + columns[at] * count + first;          \
                for (int v = 0; v < vectors; v++)                                    \
                    sums[v] += values[at] * AT(doubles, source + v * DOUBLES);       \
            }                                                                        \
            for (int v = 0; v < vectors; v++)                                        \
                AT(doubles, out + row * count + first + v * DOUBLES) = sums[v];      \
        }

LOOP void NAME(sparse_times)(const int64_t *offsets, const int32_t *columns, const double *values,
                             int64_t height, const double *dense, int64_t count, double *out) {
    int64_t first = 0;
    STRIP(8)
    STRIP(2)
    STRIP(1)
    for (int64_t row = 0; first < count && row < height; row++)
        for (int64_t column = first; column < count; column++) {
            /* Two sums, so that each addition need not wait for the one before. */
            double even = 0, odd = 0;
            int64_t at = offsets[row], end = offsets[row + 1];
            for (; at + 1 < end; at += 2) {
                even += values[at] * dense[columns[at] * count + column];
                odd += values[at + 1] * dense[columns[at + 1] * count + column];
            }
            if (at < end) even += values[at] * dense[columns[at] * count + column];
            out[row * count + column] = even + odd;
        }
}

#undef STRIP

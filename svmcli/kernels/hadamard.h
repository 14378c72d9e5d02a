/* The Walsh-Hadamard transform, arranged to make few passes over memory. Sizes are powers of two. */

#ifndef STRIP
#define STRIP 256   /* columns filtered together */
#define SMALL 4096  /* floats that stay in the fastest cache */
#endif

/* The stages whose pairs lie within one vector. */
HELPER floats NAME(within_vector)(floats v) {
    typedef int32_t ints __attribute__((vector_size(WIDTH)));
#pragma GCC unroll 4
    for (int stride = 1; stride < FLOATS; stride *= 2) {
        floats partner, sign;
        ints lanes;
#pragma GCC unroll 16
        for (int i = 0; i < FLOATS; i++) lanes[i] = i ^ stride, sign[i] = i & stride ? -1 : 1;
#ifdef __clang__
        for (int i = 0; i < FLOATS; i++) partner[i] = v[lanes[i]];
#else
        partner = __builtin_shuffle(v, lanes);
#endif
        v = v * sign + partner;
    }
    return v;
}

/* log2(radix) stages in one pass, with `radix` vectors held in registers. */
HELPER void NAME(stages)(float *data, int64_t size, int64_t stride, const int radix, const int first) {
    for (float *group = data; group < data + size; group += radix * stride)
        for (float *at = group; at < group + stride; at += FLOATS) {
            floats v[16];
#pragma GCC unroll 16
            for (int i = 0; i < radix; i++) {
                v[i] = AT(floats, at + i * stride);
                if (first) v[i] = NAME(within_vector)(v[i]);
            }
#pragma GCC unroll 4
            for (int step = 1; step < radix; step *= 2)
#pragma GCC unroll 16
                for (int i = 0; i < radix; i++)
                    if (!(i & step)) {
                        floats low = v[i], high = v[i + step];
                        v[i] = low + high, v[i + step] = low - high;
                    }
#pragma GCC unroll 16
            for (int i = 0; i < radix; i++) AT(floats, at + i * stride) = v[i];
        }
}

/* Every stage from `stride` up. Caches hold only about eight lines that are a large power of two
 * apart, which limits the radix. */
LOOP void NAME(stages_from)(float *data, int64_t size, int64_t stride) {
    for (; stride * 8 <= size && stride * 16 != size; stride *= 8) NAME(stages)(data, size, stride, 8, 0);
    for (; stride * 4 <= size; stride *= 4) NAME(stages)(data, size, stride, 4, 0);
    if (stride < size) NAME(stages)(data, size, stride, 2, 0);
}

LOOP void NAME(transform)(float *data, int64_t size) {
    for (float *part = data; part < data + size; part += SMALL) {
        NAME(stages)(part, SMALL, FLOATS, 4, 1);
        NAME(stages_from)(part, SMALL, 4 * FLOATS);
    }
    NAME(stages_from)(data, size, SMALL);
}

/* Transforms STRIP columns from `column` on, multiplies by the eigenvalues, and transforms back. */
LOOP void NAME(filter_strip)(float *table, int64_t height, int64_t width, int64_t column,
                             const float *factors, int64_t mask, float *scratch) {
    for (int64_t row = 0; row < height; row++)
        for (int i = 0; i < STRIP; i += FLOATS)
            AT(floats, scratch + row * STRIP + i) = AT(floats, table + row * width + column + i);
    NAME(stages_from)(scratch, height * STRIP, STRIP);
    for (int64_t row = 0; row < height; row++) {
        uint64_t leading = ((row * width + column) & mask) / STRIP;
        const float *factor = factors + STRIP * __builtin_popcountll((leading | leading >> 1) & 0x55555555);
        for (int i = 0; i < STRIP; i += FLOATS) AT(floats, scratch + row * STRIP + i) *= AT(floats, factor + i);
    }
    NAME(stages_from)(scratch, height * STRIP, STRIP);
    for (int64_t row = 0; row < height; row++)
        for (int i = 0; i < STRIP; i += FLOATS)
            AT(floats, table + row * width + column + i) = AT(floats, scratch + row * STRIP + i);
}

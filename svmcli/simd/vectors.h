/* One build of LOOPS, for the WIDTH, NAME and LOOP that simd.h has just defined. */

typedef float floats __attribute__((vector_size(WIDTH), aligned(1), may_alias));
typedef double doubles __attribute__((vector_size(WIDTH), aligned(1), may_alias));
typedef int64_t longs __attribute__((vector_size(WIDTH), aligned(1), may_alias));
typedef int8_t bytes __attribute__((vector_size(WIDTH), aligned(1), may_alias));

/* Bit i is set where a[i] > b[i]. */
HELPER uint64_t NAME(greater_bits)(bytes a, bytes b) {
#if WIDTH == 64
    return _mm512_cmpgt_epi8_mask((__m512i)a, (__m512i)b);
#elif WIDTH == 32
    return (uint32_t)_mm256_movemask_epi8((__m256i)(a > b));
#else
    /* The multiplication gathers the low bits of eight bytes into the top byte. */
    longs flags = (longs)((a > b) & 1);
    const uint64_t gather = 0x0102040810204080;
    return (uint64_t)flags[0] * gather >> 56 | (uint64_t)flags[1] * gather >> 56 << 8;
#endif
}

/* `yes` in the lanes where a comparison held, and `no` in the others. */
HELPER doubles NAME(where)(longs held, doubles yes, doubles no) {
    return (doubles)((held & (longs)yes) | (~held & (longs)no));
}

#include LOOPS

#undef WIDTH
#undef NAME
#undef LOOP

/* Finds the near pairs among the l-mers of one sequence that start less than `band` apart.
 *
 * Each pair's value goes to `entering` at its later l-mer and to `leaving` at its earlier one. A
 * pair of two different l-mers counts twice, since a record's square holds it in both orders.
 * The letters must be readable for band + l + 2 WIDTH past either end, with `whole` 0 there.
 */

#ifndef BAND_TYPES
#define BAND_TYPES
typedef struct {
    const int8_t *letters;
    const uint8_t *whole;  /* whether an l-mer starts here */
    const double *profile; /* h(m), for m below `reach` */
    int64_t count, band;
    int reach, length;
    double *entering, *leaving;
} Band;

static inline void note_pair(Band b, int64_t i, int64_t j, int matches) {
    if (j - i >= b.band || !b.whole[i] || !b.whole[j]) return;
    double value = (1 + (i != j)) * b.profile[b.length - matches];
    b.entering[j] += value, b.leaving[i] += value;
}
#endif

/* Notes the near pairs among two vectors of counts: lane n is the pair (i + n × stride, j + n). */
HELPER void NAME(note_lanes)(Band b, bytes low, bytes high, int64_t i, int stride, int64_t j) {
    const bytes too_few = (bytes){0} + (int8_t)(b.length - b.reach);
    if (__builtin_expect(!NAME(greater_bits)((bytes){0}, (too_few - low) | (too_few - high)), 1)) return;
    const bytes counts[2] = {low, high};
    for (int first = 0; first < 2 * WIDTH; first += WIDTH)
        for (uint64_t bits = NAME(greater_bits)(counts[first / WIDTH], too_few); bits; bits &= bits - 1) {
            int lane = first + __builtin_ctzll(bits);
            note_pair(b, i + lane * stride, j + lane, ((const int8_t *)counts)[lane]);
        }
}

/* A byte counts the matches of the pairs at one distance, along the sequence. */
LOOP void NAME(forward_pairs)(Band b, const int8_t *same) {
    const int l = b.length;
    const int8_t *x = b.letters;
    for (int64_t i = 0; i < b.count; i++) note_pair(b, i, i, l);
    for (int64_t gap = 1; gap < b.band; gap += 2 * WIDTH) {
        const int8_t *y = same + gap;
        bytes low = {0}, high = {0};
        for (int64_t i = 1 - l; i < b.count; i++) {
            low -= AT(bytes, y + i + l - 1) == x[i + l - 1];
            high -= AT(bytes, y + i + l - 1 + WIDTH) == x[i + l - 1];
            if (i < 0) continue;
            NAME(note_lanes)(b, low, high, i, 0, i + gap);
            low += AT(bytes, y + i) == x[i];
            high += AT(bytes, y + i + WIDTH) == x[i];
        }
    }
}

/* Against the other strand, a byte follows the pairs that share a midpoint, from there outwards. */
LOOP void NAME(reverse_pairs)(Band b, const int8_t *complement) {
    const int l = b.length;
    const int8_t *x = b.letters, *y = complement;
    for (int64_t first = 0; first < b.count; first += 2 * WIDTH)
        for (int odd = 0; odd < 2; odd++) {
            int64_t i = first, j = first + odd;
            bytes low = {0}, high = {0};
            for (int at = 0; at < l; at++) {
                low -= AT(bytes, x + i + at) == AT(bytes, y + j + l - 1 - at);
                high -= AT(bytes, x + i + at + WIDTH) == AT(bytes, y + j + l - 1 - at + WIDTH);
            }
            for (; j - i < b.band; i--, j++) {
                NAME(note_lanes)(b, low, high, i, 1, j);
                low += (AT(bytes, x + i + l - 1) == AT(bytes, y + j)) -
                       (AT(bytes, x + i - 1) == AT(bytes, y + j + l));
                high += (AT(bytes, x + i + l - 1 + WIDTH) == AT(bytes, y + j + WIDTH)) -
                        (AT(bytes, x + i - 1 + WIDTH) == AT(bytes, y + j + l + WIDTH));
            }
        }
}

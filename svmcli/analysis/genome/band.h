/* Finds the near pairs among the l-mers of one sequence that start less than `band` apart.
 *
 * Each pair's value goes to `entering` at its later l-mer and to `leaving` at its earlier one. A
 * pair of two different l-mers counts twice, since a record's square holds it in both orders.
 * The letters must be readable for band + l + WIDTH past either end, with `whole` 0 there.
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

/* A byte of `matches` follows the pairs at one distance, along the sequence. */
LOOP void NAME(forward_pairs)(Band b, const int8_t *same) {
    const int l = b.length;
    const int8_t *x = b.letters;
    const bytes too_few = (bytes){0} + (int8_t)(l - b.reach);
    for (int64_t i = 0; i < b.count; i++) note_pair(b, i, i, l);
    for (int64_t gap = 1; gap < b.band; gap += WIDTH) {
        const int8_t *y = same + gap;
        bytes matches = {0};
        for (int at = 0; at < l - 1; at++) matches -= AT(bytes, y + at) == x[at];
        for (int64_t i = 0; i < b.count; i++) {
            matches -= AT(bytes, y + i + l - 1) == x[i + l - 1];
            const bytes counts = matches;
            for (uint64_t bits = NAME(greater_bits)(counts, too_few); bits; bits &= bits - 1) {
                int lane = __builtin_ctzll(bits);
                note_pair(b, i, i + gap + lane, ((const int8_t *)&counts)[lane]);
            }
            matches += AT(bytes, y + i) == x[i];
        }
    }
}

/* Against the other strand, a byte follows the pairs that share a midpoint, from there outwards. */
LOOP void NAME(reverse_pairs)(Band b, const int8_t *complement) {
    const int l = b.length;
    const int8_t *x = b.letters, *y = complement;
    const bytes too_few = (bytes){0} + (int8_t)(l - b.reach);
    for (int64_t first = 0; first < b.count; first += WIDTH)
        for (int odd = 0; odd < 2; odd++) {
            int64_t i = first, j = first + odd;
            bytes matches = {0};
            for (int at = 0; at < l; at++)
                matches -= AT(bytes, x + i + at) == AT(bytes, y + j + l - 1 - at);
            for (; j - i < b.band; i--, j++) {
                const bytes counts = matches;
                for (uint64_t bits = NAME(greater_bits)(counts, too_few); bits; bits &= bits - 1) {
                    int lane = __builtin_ctzll(bits);
                    note_pair(b, i + lane, j + lane, ((const int8_t *)&counts)[lane]);
                }
                matches += AT(bytes, x + i + l - 1) == AT(bytes, y + j);
                matches -= AT(bytes, x + i - 1) == AT(bytes, y + j + l);
            }
        }
}

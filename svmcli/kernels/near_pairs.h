/* Finds the pairs of l-mers of x and y that are near enough to count, for any alphabet.
 *
 * Each byte of a vector follows one diagonal of the comparison matrix, and holds the number of
 * matches in the l letters that end at the current row: one comparison enters as one leaves.
 * y must be readable for WIDTH + l letters past either end, with weight 0 there.
 */

#ifndef NEAR_PAIRS_TYPES
#define NEAR_PAIRS_TYPES
typedef struct {
    const double *profile; /* h(m), for m below `reach` */
    int reach, length;
} Nearness;
#endif

/* Adds weight × weight × h(m) to sums[owners[j]] for the l-mers x[i], y[j] with j - i >= `lowest`. */
LOOP void NAME(near_pairs)(Stretch x, Stretch y, const int32_t *owners, int64_t lowest,
                           Nearness near, double *sums) {
    enum { BATCH = 128 };
    const int l = near.length;
    const bytes too_few = (bytes){0} + (int8_t)(l - near.reach);
    bytes counts[BATCH];
    uint64_t lanes[BATCH];
    int64_t rows[BATCH];

    for (int64_t diagonal = lowest; diagonal <= y.length - l; diagonal += WIDTH) {
        int64_t i = -diagonal - WIDTH + 1 > 0 ? -diagonal - WIDTH + 1 : 0;
        int64_t last = y.length - diagonal < x.length ? y.length - diagonal - l : x.length - l;
        bytes matches = {0};
        for (int64_t at = i; i <= last && at < i + l - 1; at++)
            matches -= AT(bytes, y.letters + (at + diagonal)) == x.letters[at];
        while (i <= last) {
            /* Rows with a near pair are set aside without a branch, which would be unpredictable. */
            int found = 0;
            for (int64_t stop = i + BATCH <= last ? i + BATCH : last + 1; i < stop; i++) {
                matches -= AT(bytes, y.letters + (i + l - 1 + diagonal)) == x.letters[i + l - 1];
                uint64_t bits = NAME(greater_bits)(matches, too_few);
                counts[found] = matches, lanes[found] = bits, rows[found] = i;
                found += bits != 0;
                matches += AT(bytes, y.letters + (i + diagonal)) == x.letters[i];
            }
            for (int f = 0; f < found; f++)
                for (uint64_t bits = lanes[f]; bits; bits &= bits - 1) {
                    int lane = __builtin_ctzll(bits);
                    int64_t j = rows[f] + diagonal + lane;
                    int distance = l - ((const int8_t *)&counts[f])[lane];
                    sums[owners ? owners[j] : 0] += x.weights[rows[f]] * y.weights[j] * near.profile[distance];
                }
        }
    }
}

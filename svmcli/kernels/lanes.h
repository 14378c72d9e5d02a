/* Tables of all l-mers for LANES records at once: a cell holds one number for each record and fills
 * one cache line, so that one look-up serves LANES kernel values. */

#define LANES 8

/* The transform over the leading base of the index. */
HELPER void NAME(over_first_base)(double *table, int64_t quarter) {
    for (double *at = table; at < table + quarter; at += DOUBLES) {
        doubles a = AT(doubles, at), b = AT(doubles, at + quarter);
        doubles c = AT(doubles, at + 2 * quarter), d = AT(doubles, at + 3 * quarter);
        AT(doubles, at) = (a + b) + (c + d), AT(doubles, at + quarter) = (a - b) + (c - d);
        AT(doubles, at + 2 * quarter) = (a + b) - (c + d), AT(doubles, at + 3 * quarter) = (a - b) - (c - d);
    }
}

/* Transforms, multiplies by factors[the number of non-zero bases], and transforms back. Going
 * depth first keeps each quarter in cache, and a quarter whose factors are all 0 is skipped. */
LOOP void NAME(convolve_lanes)(double *table, int length, const double *factors, int factor_count) {
    const int64_t quarter = (int64_t)LANES << 2 * (length - 1);
    NAME(over_first_base)(table, quarter);
    for (int base = 0; base < 4; base++) {
        double *part = table + base * quarter;
        int varies = base > 0;
        if (varies == factor_count)
            for (int64_t i = 0; i < quarter; i += DOUBLES) AT(doubles, part + i) = (doubles){0};
        else if (length > 1)
            NAME(convolve_lanes)(part, length - 1, factors + varies, factor_count - varies);
        else
            for (int i = 0; i < LANES; i += DOUBLES) AT(doubles, part + i) *= factors[varies];
    }
    NAME(over_first_base)(table, quarter);
}

/* sums[0:LANES] = the weighted sum of the cells of one record's l-mers. */
LOOP void NAME(sum_lanes)(const double *table, const int8_t *letters, const uint8_t *weights,
                          int64_t count, int length, double *sums) {
    doubles totals[LANES / DOUBLES] = {{0}};
    uint32_t index = 0, mask = (1u << 2 * length) - 1;
    for (int64_t i = 0; i < count && i < length - 1; i++) index = index << 2 | (letters[i] & 3);
    for (int64_t i = 0; i + length <= count; i++) {
        index = index << 2 | (letters[i + length - 1] & 3);
        for (int v = 0; v < LANES / DOUBLES; v++)
            totals[v] += (double)weights[i] * AT(doubles, table + (index & mask) * LANES + v * DOUBLES);
    }
    memcpy(sums, totals, sizeof totals);
}

/* Whole-number kernels for PANEL records at once. A table's cell holds a 16-bit count for each
 * record and fills one cache line, so that one look-up serves PANEL exact kernel values. */

#ifndef PANEL
#define PANEL 32
#endif

typedef uint16_t NAME(shorts) __attribute__((vector_size(WIDTH), may_alias));
typedef uint32_t NAME(pairs) __attribute__((vector_size(WIDTH), may_alias));
#define SHORTS(pointer) AT(NAME(shorts), pointer)
#define EACH(i, count) for (int64_t i = 0; i < (count); i += WIDTH / 2)

/* Multiplies a table of all l-mers by h(m) = Σ terms[j] C(l - m, j), by additions alone.
 *
 * C(l - m, j) counts the ways to pick j agreeing positions. Either the leading base is picked, and
 * each quarter of the table goes on alone, or it is not, and their sum goes on for all four.
 * Bit j of `used` marks the terms that are not zero; `spare` has room for a third of the table.
 */
LOOP void NAME(spread_counts)(uint16_t *table, int length, const uint16_t *terms, uint64_t used,
                              uint16_t *spare) {
    const int64_t quarter = (int64_t)PANEL << 2 * length >> 2;
    used &= ((uint64_t)2 << length) - 1;
    if (used == 0 || used == (uint64_t)1 << length) {
        const uint16_t factor = used ? terms[length] : 0;
        if (factor != 1) EACH(i, 4 * quarter) SHORTS(table + i) *= factor;
        return;
    }
    uint16_t *a = table, *b = a + quarter, *c = b + quarter, *d = c + quarter;
    EACH(i, quarter) SHORTS(spare + i) = SHORTS(a + i) + SHORTS(b + i) + SHORTS(c + i) + SHORTS(d + i);
    NAME(spread_counts)(spare, length - 1, terms, used, spare + quarter);
    for (uint16_t *part = a; part <= d; part += quarter)
        if (used == 1) {
            EACH(i, quarter) SHORTS(part + i) = SHORTS(spare + i);
        } else {
            NAME(spread_counts)(part, length - 1, terms + 1, used >> 1, spare + quarter);
            EACH(i, quarter) SHORTS(part + i) += SHORTS(spare + i);
        }
}

/* Adds to each node of a trie the cell of its parent, which comes before it. */
LOOP void NAME(pass_down)(uint16_t *table, const int32_t *parents, int64_t nodes) {
    for (int64_t node = 0; node < nodes; node++)
        if (parents[node] >= 0)
            EACH(i, PANEL) SHORTS(table + node * PANEL + i) += SHORTS(table + (int64_t)parents[node] * PANEL + i);
}

/* block[lane][column] = factor × the sum of the cells that the column lists, for `lanes` lanes. */
LOOP void NAME(sum_cells)(const uint16_t *table, const int64_t *offsets, const int32_t *cells,
                          int64_t columns, int lanes, double factor, double *block) {
    enum { VECTORS = 2 * PANEL / WIDTH, BATCH = 16, AHEAD = 24 };
    uint32_t sums[2][BATCH][PANEL / 2];
    for (int64_t first = 0; first < columns; first += BATCH) {
        const int64_t count = columns - first < BATCH ? columns - first : BATCH;
        for (int64_t column = 0; column < count; column++) {
            /* Two lanes are added as one number; the upper one's own sum then separates them. */
            NAME(pairs) both[VECTORS] = {{0}}, upper[VECTORS] = {{0}};
            for (int64_t at = offsets[first + column]; at < offsets[first + column + 1]; at++) {
                if (at + AHEAD < offsets[columns]) __builtin_prefetch(table + (int64_t)cells[at + AHEAD] * PANEL);
                const NAME(pairs) *cell = (const NAME(pairs) *)(table + (int64_t)cells[at] * PANEL);
                for (int v = 0; v < VECTORS; v++) both[v] += cell[v], upper[v] += cell[v] >> 16;
            }
            for (int v = 0; v < VECTORS; v++) both[v] -= upper[v] << 16;
            memcpy(sums[0][column], both, sizeof both);
            memcpy(sums[1][column], upper, sizeof upper);
        }
        for (int lane = 0; lane < lanes; lane++)
            for (int64_t column = 0; column < count; column++)
                block[lane * columns + first + column] = factor * sums[lane & 1][column][lane / 2];
    }
}

#undef SHORTS
#undef EACH

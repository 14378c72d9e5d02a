/* exp(x) for x <= 0, to a few units in the last place: x = n ln 2 + r, and a series in r. */
HELPER doubles NAME(exp_negative)(doubles x) {
    const doubles zero = {0};
    const double rounder = 0x1.8p52; /* adding it leaves an integer in the low bits */
    longs vanishes = x < -700;
    doubles shifted = x * 1.4426950408889634 + rounder, n = shifted - rounder;
    doubles r = x - n * 0x1.62e42feep-1 - n * 0x1.a39ef35793c76p-33;
    /* The terms are paired off, so that no multiplication waits long for the one before. */
    doubles r2 = r * r, r4 = r2 * r2;
    doubles low = (1 + r) + r2 * (1. / 2 + r * (1. / 6));
    doubles middle = (1. / 24 + r * (1. / 120)) + r2 * (1. / 720 + r * (1. / 5040));
    doubles high = (1. / 40320 + r * (1. / 362880)) + r2 * (1. / 3628800 + r * (1. / 39916800));
    doubles series = low + r4 * (middle + r4 * (high + r4 * (1. / 479001600)));
    longs exponent = ((longs)shifted + 1023) & 2047;
    return NAME(where)(vanishes, zero, series * (doubles)(exponent << 52));
}

HELPER doubles NAME(gaussian_of)(doubles products, double row, doubles columns, double gamma) {
    const doubles zero = {0};
    doubles exponent = gamma * (products + products - row - columns);
    return NAME(exp_negative)(NAME(where)(exponent > 0, zero, exponent));
}

/* Turns inner products into exp(-gamma |x - y|²), given the squared lengths of x and y. */
LOOP void NAME(gaussian)(double *block, const double *rows, int64_t height, const double *columns,
                         int64_t width, double gamma) {
    for (int64_t i = 0; i < height; i++, block += width) {
        int64_t j = 0;
        for (; j + DOUBLES <= width; j += DOUBLES)
            AT(doubles, block + j) =
                NAME(gaussian_of)(AT(doubles, block + j), rows[i], AT(doubles, columns + j), gamma);
        if (j < width) {
            doubles products = {0}, squares = {0};
            memcpy(&products, block + j, (width - j) * sizeof(double));
            memcpy(&squares, columns + j, (width - j) * sizeof(double));
            products = NAME(gaussian_of)(products, rows[i], squares, gamma);
            memcpy(block + j, &products, (width - j) * sizeof(double));
        }
    }
}

/* The passes of one SMO iteration. Sizes are multiples of eight. A variable that may not move in a
 * direction has an infinite barrier there, and any other has 0. */

HELPER int64_t NAME(best_lane)(doubles values, longs places, double *best) {
    int lane = 0;
    for (int i = 1; i < DOUBLES; i++)
        if (values[i] > values[lane] || (values[i] == values[lane] && places[i] < places[lane])) lane = i;
    *best = values[lane];
    return places[lane];
}

HELPER longs NAME(first_places)(void) {
    longs places;
    for (int i = 0; i < DOUBLES; i++) places[i] = i;
    return places;
}

/* The variable with the least gradient among those that may rise. */
LOOP int64_t NAME(steepest)(const double *gradient, const double *barrier, int64_t size, double *least) {
    doubles best = (doubles){0} - INFINITY;
    longs places = NAME(first_places)(), best_places = places;
    for (int64_t i = 0; i < size; i += DOUBLES, places += DOUBLES) {
        doubles value = -AT(doubles, gradient + i) - AT(doubles, barrier + i);
        longs better = value > best;
        best = NAME(where)(better, value, best);
        best_places = (better & places) | (~better & best_places);
    }
    int64_t place = NAME(best_lane)(best, best_places, least);
    *least = -*least;
    return place;
}

/* The variable whose fall, paired with that rise, lowers the objective most (second-order
 * selection: Fan, Chen and Lin, 2005). Also gives that gain and the largest violation. */
LOOP int64_t NAME(partner)(const double *gradient, const double *barrier, const double *diagonal,
                           const double *row, double own, double least, double flattest,
                           int64_t size, double *gain, double *violation) {
    const doubles zero = {0};
    doubles best = zero, widest = zero;
    longs places = NAME(first_places)(), best_places = places;
    for (int64_t i = 0; i < size; i += DOUBLES, places += DOUBLES) {
        doubles slope = AT(doubles, gradient + i) - AT(doubles, barrier + i) - least;
        doubles curvature = own + AT(doubles, diagonal + i) - 2 * AT(doubles, row + i);
        slope = NAME(where)(slope > 0, slope, zero);
        doubles value = slope * slope / NAME(where)(curvature > flattest, curvature, zero + flattest);
        longs better = value > best;
        widest = NAME(where)(slope > widest, slope, widest);
        best = NAME(where)(better, value, best);
        best_places = (better & places) | (~better & best_places);
    }
    NAME(best_lane)(widest, places, violation);
    return NAME(best_lane)(best, best_places, gain);
}

LOOP void NAME(shift)(double *gradient, const double *rising, const double *falling, double step, int64_t size) {
    for (int64_t i = 0; i < size; i += DOUBLES)
        AT(doubles, gradient + i) += step * (AT(doubles, rising + i) - AT(doubles, falling + i));
}

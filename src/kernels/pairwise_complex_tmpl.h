/* The includer defines T, a type of complex number, and SUFFIX. */

static T FN(pairwise_leaf)(const T *values, int64_t count) {
    enum { LANES = TOW_PAIRWISE_LANES / 2 };
    T sum = FN(tow_join)(-0.0F, -0.0F);
    int64_t i = 0;
    if (count >= LANES) {
        T lanes[LANES];
        for (; i < LANES; i++) lanes[i] = values[i];
        for (; i + LANES <= count; i += LANES)
            for (int lane = 0; lane < LANES; lane++)
                lanes[lane] = FN(tow_add)(lanes[lane], values[i + lane]);
        sum = FN(tow_add)(FN(tow_add)(lanes[0], lanes[1]), FN(tow_add)(lanes[2], lanes[3]));
    }
    for (; i < count; i++) sum = FN(tow_add)(sum, values[i]);
    return sum;
}

/* NOLINTNEXTLINE(misc-no-recursion): each call halves the count. */
static T FN(pairwise_sum)(const T *values, int64_t count) {
    if (2 * count <= TOW_PAIRWISE_LEAF) return FN(pairwise_leaf)(values, count);
    const int64_t half = tow_pairwise_complex_half(count);
    return FN(tow_add)(FN(pairwise_sum)(values, half),
                       FN(pairwise_sum)(values + half, count - half));
}

#undef T
#undef SUFFIX

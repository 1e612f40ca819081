/* The includer defines T, a type of float, and SUFFIX. */

static inline T FN(tow_pairwise_leaf)(const T *values, int64_t count) {
    T sum = (T)-0.0;
    int64_t i = 0;
    if (count >= TOW_PAIRWISE_LANES) {
        T lanes[TOW_PAIRWISE_LANES];
        for (; i < TOW_PAIRWISE_LANES; i++) lanes[i] = values[i];
        for (; i + TOW_PAIRWISE_LANES <= count; i += TOW_PAIRWISE_LANES)
            for (int lane = 0; lane < TOW_PAIRWISE_LANES; lane++) lanes[lane] += values[i + lane];
        sum = ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) +
              ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]));
    }
    for (; i < count; i++) sum += values[i];
    return sum;
}

/* NOLINTNEXTLINE(misc-no-recursion): each call halves the count. */
static inline T FN(tow_pairwise_sum)(const T *values, int64_t count) {
    if (count <= TOW_PAIRWISE_LEAF) return FN(tow_pairwise_leaf)(values, count);
    const int64_t half = tow_pairwise_half(count);
    return FN(tow_pairwise_sum)(values, half) + FN(tow_pairwise_sum)(values + half, count - half);
}

#undef T
#undef SUFFIX

/* The includer defines T and SUFFIX. */

static int64_t FN(count_below)(const void *numbers, int64_t count, const void *pivot) {
    const T bound = *(const T *)pivot;
    int64_t below = 0;
    for (int64_t i = 0; i < count; i++) below += ((const T *)numbers)[i] < bound;
    return below;
}

/* Each number is written at both ends, and only one end moves on, so there is no branch. */
static int64_t FN(divide)(void *restrict out, const void *restrict numbers, int64_t count,
                          const void *pivot) {
    const T bound = *(const T *)pivot;
    int64_t below = 0;
#pragma GCC unroll 8
    for (int64_t i = 0; i < count; i++) {
        const T number = ((const T *)numbers)[i];
        ((T *)out)[below] = number;
        ((T *)out)[count - 1 - i + below] = number;
        below += number < bound;
    }
    return below;
}

static const tow_pivot_loops FN(loops) = {FN(count_below), FN(divide)};

#undef T
#undef SUFFIX

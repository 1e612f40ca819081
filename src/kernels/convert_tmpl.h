/* The includer defines T, SUFFIX, and KEY_OF(value). For integers it defines FLIP too: the bits
 * that make T order as the signed type ORDERED does, since x86-64 compares only signed lanes.
 * For floats it defines BITS, an integer as wide as T. */

static void FN(to_key)(void *restrict out, const void *restrict values, int64_t count) {
    for (int64_t i = 0; i < count; i++) ((uint64_t *)out)[i] = KEY_OF(((const T *)values)[i]);
}

static void FN(to_f32)(void *restrict out, const void *restrict values, int64_t count) {
    for (int64_t i = 0; i < count; i++) ((float *)out)[i] = (float)((const T *)values)[i];
}

static void FN(to_f64)(void *restrict out, const void *restrict values, int64_t count) {
    for (int64_t i = 0; i < count; i++) ((double *)out)[i] = (double)((const T *)values)[i];
}

#ifdef ORDERED

static void FN(to_i32)(void *restrict out, const void *restrict values, int64_t count) {
    for (int64_t i = 0; i < count; i++) ((int32_t *)out)[i] = (int32_t)((const T *)values)[i];
}

static void FN(to_i64)(void *restrict out, const void *restrict values, int64_t count) {
    for (int64_t i = 0; i < count; i++) ((int64_t *)out)[i] = (int64_t)((const T *)values)[i];
}

static bool FN(mark_nulls)(uint8_t *restrict nulls, const void *restrict values, int64_t count,
                           int64_t floor) {
    const ORDERED limit = (ORDERED)floor;
    const ORDERED *const numbers = values;
    ORDERED any = 0;
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) any = (ORDERED)(any | -(numbers[i] < limit));
    for (int64_t i = 0; i < count && any; i++) nulls[i] = numbers[i] < limit;
    return any;
}

static tow_key_range FN(range)(const void *values, int64_t count) {
    if (count == 0) return TOW_NO_KEYS;
    const T *const numbers = values;
    ORDERED lowest = (ORDERED)(numbers[0] ^ FLIP), highest = lowest;
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) {
        const ORDERED number = (ORDERED)(numbers[i] ^ FLIP);
        lowest = number < lowest ? number : lowest;
        highest = number > highest ? number : highest;
    }
    return (tow_key_range){KEY_OF((T)((T)lowest ^ FLIP)), KEY_OF((T)((T)highest ^ FLIP))};
}

static const tow_number_kernels FN(from) = {
    .to = {FN(to_key), FN(to_i32), FN(to_i64), FN(to_f32), FN(to_f64)},
    .mark_nulls = FN(mark_nulls),
    .range = FN(range),
};

#else

static bool FN(mark_nulls)(uint8_t *restrict nulls, const void *restrict values, int64_t count,
                           int64_t floor) {
    (void)floor;
    /* Most blocks have none, and looking is cheaper than narrowing each comparison to a byte. */
    const T *const numbers = values;
    const int64_t half = count / 2;
    BITS any = isnan(numbers[count - 1]) != 0;
    for (int64_t i = 0; i < half; i++) any |= -(BITS)isunordered(numbers[i], numbers[half + i]);
    for (int64_t i = 0; i < count && any; i++) nulls[i] = isnan(numbers[i]) != 0;
    return any;
}

static const tow_number_kernels FN(from) = {
    .to = {[TOW_AS_KEY] = FN(to_key), [TOW_AS_F32] = FN(to_f32), [TOW_AS_F64] = FN(to_f64)},
    .mark_nulls = FN(mark_nulls),
};

#endif

#undef T
#undef SUFFIX
#undef ORDERED
#undef BITS

/* The includer defines T, a signed integer, and SUFFIX. */

static void FN(remap)(void *restrict codes, const uint32_t *restrict code_of,
                      const uint32_t *restrict slots, int64_t count) {
#pragma GCC unroll 8
    for (int64_t i = 0; i < count; i++) ((T *)codes)[i] = (T)(int32_t)code_of[slots[i]];
}

static void FN(append_digit)(int64_t *restrict numbers, const void *restrict codes, int64_t count,
                             int64_t size) {
    for (int64_t i = 0; i < count; i++) {
        const int64_t digit = (int64_t)((const T *)codes)[i];
        const uint64_t number = (uint64_t)numbers[i] * (uint64_t)size + (uint64_t)digit;
        numbers[i] = (int64_t)number | ((numbers[i] | digit) >> 63);
    }
}

static void FN(append_narrow_digit)(int32_t *restrict numbers, const void *restrict codes,
                                    int64_t count, int32_t size) {
    for (int64_t i = 0; i < count; i++) {
        const int32_t digit = (int32_t)((const T *)codes)[i];
        const uint32_t number = (uint32_t)numbers[i] * (uint32_t)size + (uint32_t)digit;
        numbers[i] = (int32_t)number | ((numbers[i] | digit) >> 31);
    }
}

static void FN(from_narrow)(void *restrict codes, const int32_t *restrict numbers, int64_t count) {
    for (int64_t i = 0; i < count; i++) ((T *)codes)[i] = (T)numbers[i];
}

static void FN(narrow)(void *restrict codes, const int64_t *restrict numbers, int64_t count) {
    for (int64_t i = 0; i < count; i++) ((T *)codes)[i] = (T)numbers[i];
}

static const tow_code_kernels FN(codes) = {
    FN(remap), FN(append_digit), FN(append_narrow_digit), FN(narrow), FN(from_narrow),
};

#undef T
#undef SUFFIX

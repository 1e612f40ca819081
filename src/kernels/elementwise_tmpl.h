/* The loops of one type. The includer defines T and SUFFIX, and:
 *
 *   COLUMN(b, i, f, c)  the one of the table's four columns that is T's
 *   PART                the type of T's real part, if T is complex
 *   PAIRWISE_SUM        a function that sums T, if the grouping matters
 *
 * Each form has one loop, which is compiled anew for each function. A loop reads an item before it
 * writes that item, and touches no other, which is what `ivdep` promises. */
#ifndef PART
#define PART T
#endif

SPECIALISED void FN(UNARY)(T (*function)(T), T *out, const void *const *inputs, int64_t count) {
    const T *const a = inputs[0];
    INDEPENDENT
    for (int64_t i = 0; i < count; i++) out[i] = function(a[i]);
}

SPECIALISED void FN(TEST)(tow_truth (*function)(T), tow_truth *out, const void *const *inputs,
                          int64_t count) {
    const T *const a = inputs[0];
    INDEPENDENT
    for (int64_t i = 0; i < count; i++) out[i] = function(a[i]);
}

SPECIALISED void FN(MEASURE)(PART (*function)(T), PART *out, const void *const *inputs,
                             int64_t count) {
    const T *const a = inputs[0];
    INDEPENDENT
    for (int64_t i = 0; i < count; i++) out[i] = function(a[i]);
}

SPECIALISED void FN(BINARY)(T (*function)(T, T), T *out, const void *const *inputs, int64_t count) {
    const T *const a = inputs[0], *const b = inputs[1];
    INDEPENDENT
    for (int64_t i = 0; i < count; i++) out[i] = function(a[i], b[i]);
}

SPECIALISED void FN(COMPARISON)(tow_truth (*function)(T, T), tow_truth *out,
                                const void *const *inputs, int64_t count) {
    const T *const a = inputs[0], *const b = inputs[1];
    INDEPENDENT
    for (int64_t i = 0; i < count; i++) out[i] = function(a[i], b[i]);
}

SPECIALISED void FN(TERNARY)(T (*function)(T, T, T), T *out, const void *const *inputs,
                             int64_t count) {
    const T *const a = inputs[0], *const b = inputs[1], *const c = inputs[2];
    INDEPENDENT
    for (int64_t i = 0; i < count; i++) out[i] = function(a[i], b[i], c[i]);
}

SPECIALISED void FN(CHOICE)(T (*function)(tow_truth, T, T), T *out, const void *const *inputs,
                            int64_t count) {
    const tow_truth *const conditions = inputs[0];
    const T *const a = inputs[1], *const b = inputs[2];
    INDEPENDENT
    for (int64_t i = 0; i < count; i++) out[i] = function(conditions[i], a[i], b[i]);
}

/* The lanes do not depend on one another, so they fill a few vector registers. */
SPECIALISED T FN(fold)(T (*function)(T, T), const T *values, int64_t count) {
#ifdef PAIRWISE_SUM
    if (function == FN(tow_add)) return PAIRWISE_SUM(values, count);
#endif
    enum { LANES = LANE_BYTES / sizeof(T) };
    T total = values[0];
    int64_t i = 1;
    if (count >= INT64_C(2) * LANES) {
        T lanes[LANES];
        memcpy(lanes, values, sizeof lanes);
        for (i = LANES; i + LANES <= count; i += LANES) {
            ROLLED
            for (int lane = 0; lane < LANES; lane++)
                lanes[lane] = function(lanes[lane], values[i + lane]);
        }
        total = lanes[0];
        ROLLED
        for (int lane = 1; lane < LANES; lane++) total = function(total, lanes[lane]);
    }
    for (; i < count; i++) total = function(total, values[i]);
    return total;
}

SPECIALISED T FN(scan)(T (*function)(T, T), T total, T *out, const T *values, int64_t count) {
    for (int64_t i = 0; i < count; i++) out[i] = total = function(total, values[i]);
    return total;
}

#define ROW(name, NAME, form, b, i, f, c, traits) WHEN(COLUMN(b, i, f, c), DEFINE_##form(name))
#include "kernels/function_table.h"

static const tow_loops FN(loops)[TOW_FUNCTIONS] = {
#define ROW(name, NAME, form, b, i, f, c, traits)                                                  \
    WHEN(COLUMN(b, i, f, c), [TOW_FN_##NAME] = {.map = FN(map_##name), LIST_##form(name)}, )
#include "kernels/function_table.h"
};

#undef SUFFIX
#undef T
#undef PART
#undef PAIRWISE_SUM

/* The float reductions. The includer defines T, FORM and SUFFIX. Every operation, and its order,
 * is part of the result: none may be reassociated, fused or widened. */

typedef struct {
    T sum;
    T error;
} FN(kahan);

static inline T FN(kahan_add)(FN(kahan) * state, T value) {
    const T addend = value - state->error;
    const T sum = state->sum + addend;
    const T error = (sum - state->sum) - addend;
    state->sum = sum;
    return error;
}

static void FN(update_sum)(void *restrict states, const tow_batch *batch) {
    const T *const values = batch->inputs[0];
#pragma GCC unroll 2
    for (int64_t i = 0; i < batch->count; i++) {
        FN(kahan) *const state = (FN(kahan) *)states + batch->groups[i];
        state->error = FN(kahan_add)(state, values[batch->positions[i]]);
        if (RARELY(!isfinite(state->error))) state->error = 0;
    }
}

static void FN(finish_sum)(char *restrict out, int64_t stride, const void *restrict states,
                           int64_t count, int64_t option) {
    (void)option;
    for (int64_t i = 0; i < count; i++)
        *(T *)(out + i * stride) = ((const FN(kahan) *)states)[i].sum;
}

typedef struct {
    FN(kahan) total;
    int64_t rows;
} FN(mean_state);

static void FN(update_mean)(void *restrict states, const tow_batch *batch) {
    const T *const values = batch->inputs[0];
#pragma GCC unroll 2
    for (int64_t i = 0; i < batch->count; i++) {
        FN(mean_state) *const state = (FN(mean_state) *)states + batch->groups[i];
        state->rows++;
        state->total.error = FN(kahan_add)(&state->total, values[batch->positions[i]]);
        /* Unlike its sum, pandas' mean keeps an infinite error. */
        if (RARELY(isnan(state->total.error))) state->total.error = 0;
    }
}

static void FN(finish_mean)(char *restrict out, int64_t stride, const void *restrict states,
                            int64_t count, int64_t option) {
    (void)option;
    for (int64_t i = 0; i < count; i++) {
        const FN(mean_state) *const state = (const FN(mean_state) *)states + i;
        *(T *)(out + i * stride) = state->rows ? state->total.sum / (T)state->rows : (T)NAN;
    }
}

typedef struct {
    T product;
    bool started;
} FN(product_state);

static void FN(update_product)(void *restrict states, const tow_batch *batch) {
    const T *const values = batch->inputs[0];
#pragma GCC unroll 2
    for (int64_t i = 0; i < batch->count; i++) {
        FN(product_state) *const state = (FN(product_state) *)states + batch->groups[i];
        state->product = (state->started ? state->product : 1) * values[batch->positions[i]];
        state->started = true;
    }
}

static void FN(finish_product)(char *restrict out, int64_t stride, const void *restrict states,
                               int64_t count, int64_t option) {
    (void)option;
    for (int64_t i = 0; i < count; i++) {
        const FN(product_state) *const state = (const FN(product_state) *)states + i;
        *(T *)(out + i * stride) = state->started ? state->product : 1;
    }
}

typedef struct {
    T mean;
    T squares;
    int64_t rows;
} FN(welford);

static void FN(update_variance)(void *restrict states, const tow_batch *batch) {
    const T *const values = batch->inputs[0];
#pragma GCC unroll 2
    for (int64_t i = 0; i < batch->count; i++) {
        FN(welford) *const state = (FN(welford) *)states + batch->groups[i];
        const T value = values[batch->positions[i]];
        const T before = value - state->mean;
        state->mean += before / (T)++state->rows;
        state->squares += (value - state->mean) * before;
    }
}

static void FN(finish_variance)(char *restrict out, int64_t stride, const void *restrict states,
                                int64_t count, int64_t lost_degrees) {
    for (int64_t i = 0; i < count; i++) {
        const FN(welford) *const state = (const FN(welford) *)states + i;
        const T rows = (T)state->rows, lost = (T)lost_degrees;
        *(T *)(out + i * stride) = rows > lost ? state->squares / (rows - lost) : (T)NAN;
    }
}

static const tow_reducer FN(sum) = {
    1, FORM, sizeof(FN(kahan)), sizeof(T), FN(update_sum), NULL, FN(finish_sum),
};
static const tow_reducer FN(mean) = {
    1, FORM, sizeof(FN(mean_state)), sizeof(T), FN(update_mean), NULL, FN(finish_mean),
};
static const tow_reducer FN(product) = {
    1, FORM, sizeof(FN(product_state)), sizeof(T), FN(update_product), NULL, FN(finish_product),
};
static const tow_reducer FN(variance) = {
    1, FORM, sizeof(FN(welford)), sizeof(T), FN(update_variance), NULL, FN(finish_variance),
};

#undef T
#undef FORM
#undef SUFFIX

/* The float reductions. The includer defines T, FORM and SUFFIX. Every operation, and its order,
 * is part of the result: none may be reassociated, fused or widened. */

static inline T FN(value_at)(entry at) {
    return ((const T *)at.inputs[0])[at.position];
}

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

SPECIALISED void FN(step_sum)(void *restrict states, entry at) {
    FN(kahan) *const state = (FN(kahan) *)states + at.group;
    state->error = FN(kahan_add)(state, FN(value_at)(at));
    if (RARELY(!isfinite(state->error))) state->error = 0;
}

static void FN(update_sum)(void *restrict states, const tow_batch *batch) {
    update(states, batch, FN(step_sum));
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

SPECIALISED void FN(step_mean)(void *restrict states, entry at) {
    FN(mean_state) *const state = (FN(mean_state) *)states + at.group;
    state->rows++;
    state->total.error = FN(kahan_add)(&state->total, FN(value_at)(at));
    /* Unlike its sum, pandas' mean keeps an infinite error. */
    if (RARELY(isnan(state->total.error))) state->total.error = 0;
}

static void FN(update_mean)(void *restrict states, const tow_batch *batch) {
    update(states, batch, FN(step_mean));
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

SPECIALISED void FN(step_product)(void *restrict states, entry at) {
    FN(product_state) *const state = (FN(product_state) *)states + at.group;
    state->product = (state->started ? state->product : 1) * FN(value_at)(at);
    state->started = true;
}

static void FN(update_product)(void *restrict states, const tow_batch *batch) {
    update(states, batch, FN(step_product));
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

SPECIALISED void FN(step_variance)(void *restrict states, entry at) {
    FN(welford) *const state = (FN(welford) *)states + at.group;
    const T value = FN(value_at)(at);
    const T before = value - state->mean;
    state->mean += before / (T)++state->rows;
    state->squares += (value - state->mean) * before;
}

static void FN(update_variance)(void *restrict states, const tow_batch *batch) {
    update(states, batch, FN(step_variance));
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

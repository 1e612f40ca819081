/* The includer defines T, MISSING, LEAST, GREATEST and SUFFIX, and WRAPPING for integers. */

typedef struct {
    T value;
    T error; /* What a float sum has gained by rounding. */
} FN(state);

static inline T FN(advance)(tow_running_kind kind, FN(state) * state, T value) {
    const T before = state->value;
    if (kind == TOW_RUNNING_LOWEST) return value < before ? value : before;
    if (kind == TOW_RUNNING_HIGHEST) return value > before ? value : before;
#ifdef WRAPPING
    return (T)(kind == TOW_RUNNING_SUM ? (WRAPPING)before + (WRAPPING)value
                                       : (WRAPPING)before * (WRAPPING)value);
#else
    if (kind == TOW_RUNNING_PRODUCT) return before * value;
    const T corrected = value - state->error, sum = before + corrected;
    state->error = sum - before - corrected;
    return sum;
#endif
}

SPECIALISED void FN(run_column)(tow_running_kind kind, const pass *job, int64_t column,
                                code_block block) {
    const tow_running *const running = job->options;
    const int64_t size = job->size, width = running->column_count;
    FN(state) *const states = (FN(state) *)job->states + column * size;
    T *const out = (T *)running->out + block.row * width + column;
    const tow_column input = running->columns[column];
    tow_block scratch;
    uint8_t nulls[TOW_BLOCK];
    const T *const values = tow_column_read(input, block.row, block.count, running->form, &scratch);
    const bool any_null = tow_column_read_nulls(input, block.row, block.count, nulls);
    for (int64_t i = 0; i < block.count; i++) {
        const uint32_t group = block.groups[i];
        if (group >= size) {
            if (job->first == 0) out[i * width] = MISSING;
        } else if (any_null && nulls[i]) {
            out[i * width] = kind >= TOW_RUNNING_LOWEST ? values[i] : MISSING;
        } else {
            out[i * width] = states[group].value = FN(advance)(kind, &states[group], values[i]);
        }
    }
}

static void FN(run_block)(const pass *job, code_block block) {
    const tow_running *const running = job->options;
    for (int64_t column = 0; column < running->column_count; column++) {
        switch (running->kind) {
        case TOW_RUNNING_SUM: FN(run_column)(TOW_RUNNING_SUM, job, column, block); break;
        case TOW_RUNNING_PRODUCT: FN(run_column)(TOW_RUNNING_PRODUCT, job, column, block); break;
        case TOW_RUNNING_LOWEST: FN(run_column)(TOW_RUNNING_LOWEST, job, column, block); break;
        default: FN(run_column)(TOW_RUNNING_HIGHEST, job, column, block); break;
        }
    }
}

static void FN(start)(const pass *job) {
    static const T neutral[TOW_RUNNING_KIND_COUNT] = {0, 1, GREATEST, LEAST};
    const tow_running *const running = job->options;
    const FN(state) first = {neutral[running->kind], 0};
    FN(state) *const states = job->states;
    for (int64_t i = 0, count = job->size * running->column_count; i < count; i++)
        states[i] = first;
}

static tow_status FN(run)(tow_call *call, const tow_codes *groups, const tow_running *running) {
    return run_pass(call, (pass){.groups = groups,
                                 .visit = FN(run_block),
                                 .options = running,
                                 .state_size = running->column_count * (int64_t)sizeof(FN(state)),
                                 .start = FN(start)});
}

#undef T
#undef MISSING
#undef LEAST
#undef GREATEST
#undef SUFFIX
#undef WRAPPING

/* The includer defines T, SUFFIX, T's LEAST and GREATEST, and WRAPPING, in which T's arithmetic is
 * done. It defines SUM too if the order of a sum matters. */

SPECIALISED T FN(identity)(tow_segment_fold fold) {
    const T identities[TOW_FOLD_COUNT] = {0, 1, GREATEST, LEAST};
    return identities[fold];
}

SPECIALISED T FN(combine)(tow_segment_fold fold, T so_far, T value) {
    switch (fold) {
    case TOW_FOLD_SUM: return (T)((WRAPPING)so_far + (WRAPPING)value);
    case TOW_FOLD_PRODUCT: return (T)((WRAPPING)so_far * (WRAPPING)value);
    case TOW_FOLD_LOWEST: return value < so_far ? value : so_far;
    default: return value > so_far ? value : so_far;
    }
}

SPECIALISED T FN(reduce)(tow_segment_fold fold, const T *values, int64_t count) {
#ifdef SUM
    if (fold == TOW_FOLD_SUM) return 0 + SUM(values, count);
#endif
    T result = FN(identity)(fold);
    int64_t i = 0;
    /* Extremes may be found in any order, and pairs halve the chain of dependent steps. */
    for (; fold >= TOW_FOLD_LOWEST && i + 2 <= count; i += 2) {
        const T first = FN(combine)(fold, FN(identity)(fold), values[i]);
        result = FN(combine)(fold, result, FN(combine)(fold, first, values[i + 1]));
    }
    for (; i < count; i++) result = FN(combine)(fold, result, values[i]);
    return result;
}

SPECIALISED void FN(accumulate)(tow_segment_fold fold, const T *values, int64_t count, T *out) {
    T result = 0;
    for (int64_t i = 0; i < count; i++)
        out[i] = result = i ? FN(combine)(fold, result, values[i]) : values[i];
}

SPECIALISED void FN(fold_each)(tow_segment_fold fold, const fold_job *job, tow_piece piece) {
    const T *const values = job->folding.values;
    T *const out = job->folding.out;
    for (int64_t i = piece.begin; i < piece.end; i++) {
        const int64_t begin = job->segments->begins[i], count = length_of(job->segments, i);
        if (job->accumulates)
            FN(accumulate)(fold, values + begin, count, out + begin);
        else
            out[i] = FN(reduce)(fold, values + begin, count);
    }
}

static void FN(fold_piece)(const fold_job *job, tow_piece piece) {
    switch (job->folding.fold) {
    case TOW_FOLD_SUM: FN(fold_each)(TOW_FOLD_SUM, job, piece); break;
    case TOW_FOLD_PRODUCT: FN(fold_each)(TOW_FOLD_PRODUCT, job, piece); break;
    case TOW_FOLD_LOWEST: FN(fold_each)(TOW_FOLD_LOWEST, job, piece); break;
    default: FN(fold_each)(TOW_FOLD_HIGHEST, job, piece); break;
    }
}

#undef T
#undef WRAPPING
#undef LEAST
#undef GREATEST
#undef SUFFIX
#undef SUM

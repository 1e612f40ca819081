/* The includer defines T, a type of float, and SUFFIX. */

/* The summary of no numbers. */
SPECIALISED T FN(identity)(tow_tally_kind kind) {
    if (kind == TOW_TALLY_LOWEST) return (T)INFINITY;
    return kind == TOW_TALLY_HIGHEST ? (T)-INFINITY : 0;
}

SPECIALISED T FN(term)(tow_tally_kind kind, T value, T centre) {
    if (kind != TOW_TALLY_SQUARES) return isnan(value) ? FN(identity)(kind) : value;
    const T distance = centre - value, square = distance * distance;
    return square > 0 ? square : 0;
}

SPECIALISED T FN(fold)(tow_tally_kind kind, T total, T term) {
    if (kind == TOW_TALLY_LOWEST) return total < term ? total : term;
    if (kind == TOW_TALLY_HIGHEST) return total > term ? total : term;
    return total + term;
}

static tow_tally FN(merge)(tow_tally_kind kind, tow_tally first, tow_tally second) {
    return (tow_tally){FN(fold)(kind, (T)first.value, (T)second.value), first.count + second.count};
}

SPECIALISED tow_tally FN(leaf)(tow_tally_kind kind, const char *first, int64_t stride,
                               int64_t length, T centre) {
    T terms[TOW_PAIRWISE_LEAF];
    int64_t count = 0;
    for (int64_t i = 0; i < length; i++) {
        const T value = *(const T *)(first + i * stride);
        terms[i] = FN(term)(kind, value, centre);
        count += !isnan(value);
    }
    if (kind == TOW_TALLY_SUM || kind == TOW_TALLY_SQUARES)
        return (tow_tally){0 + FN(tow_pairwise_leaf)(terms, length), count};
    /* Folding one half onto the other vectorises, where a running extreme would not. */
    for (; length > 1; length -= length / 2) {
        const T *const upper = terms + length - length / 2;
        for (int64_t i = 0; i < length / 2; i++) terms[i] = FN(fold)(kind, terms[i], upper[i]);
    }
    return (tow_tally){length > 0 ? terms[0] : FN(identity)(kind), count};
}

/* NOLINTNEXTLINE(misc-no-recursion): each call halves the length. */
static tow_tally FN(along)(tow_tally_kind kind, const char *first, int64_t stride, int64_t length,
                           double centre) {
    if (length > TOW_PAIRWISE_LEAF) {
        const int64_t half = tow_pairwise_half(length);
        const tow_tally front = FN(along)(kind, first, stride, half, centre);
        return FN(merge)(kind, front,
                         FN(along)(kind, first + half * stride, stride, length - half, centre));
    }
    if (stride != sizeof(T)) return FN(leaf)(kind, first, stride, length, (T)centre);
    switch (kind) {
    case TOW_TALLY_SUM: return FN(leaf)(TOW_TALLY_SUM, first, sizeof(T), length, 0);
    case TOW_TALLY_LOWEST: return FN(leaf)(TOW_TALLY_LOWEST, first, sizeof(T), length, 0);
    case TOW_TALLY_HIGHEST: return FN(leaf)(TOW_TALLY_HIGHEST, first, sizeof(T), length, 0);
    default: return FN(leaf)(TOW_TALLY_SQUARES, first, sizeof(T), length, (T)centre);
    }
}

SPECIALISED void FN(sweep)(tow_tally_kind kind, tow_lines lines, const double *centres,
                           tow_tally *out) {
    T totals[TOW_BLOCK];
    int64_t counts[TOW_BLOCK];
    for (int64_t line = 0; line < lines.count; line++) {
        totals[line] = FN(identity)(kind);
        counts[line] = 0;
    }
    for (int64_t i = 0; i < lines.length; i++) {
        for (int64_t line = 0; line < lines.count; line++) {
            const T value = *(const T *)(lines.first + i * lines.stride + line * lines.apart);
            const T centre = kind == TOW_TALLY_SQUARES ? (T)centres[line] : 0;
            totals[line] = FN(fold)(kind, totals[line], FN(term)(kind, value, centre));
            counts[line] += !isnan(value);
        }
    }
    for (int64_t line = 0; line < lines.count; line++)
        out[line] = (tow_tally){totals[line], counts[line]};
}

static void FN(across)(tow_tally_kind kind, const tow_lines *lines, const double *centres,
                       tow_tally *out) {
    switch (kind) {
    case TOW_TALLY_SUM: FN(sweep)(TOW_TALLY_SUM, *lines, centres, out); break;
    case TOW_TALLY_LOWEST: FN(sweep)(TOW_TALLY_LOWEST, *lines, centres, out); break;
    case TOW_TALLY_HIGHEST: FN(sweep)(TOW_TALLY_HIGHEST, *lines, centres, out); break;
    default: FN(sweep)(TOW_TALLY_SQUARES, *lines, centres, out);
    }
}

static const tow_line_kernels FN(lines) = {FN(along), FN(across), FN(merge)};

#undef T
#undef SUFFIX

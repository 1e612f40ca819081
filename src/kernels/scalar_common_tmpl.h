/* The functions that every type derives from its others. The includer defines T and SUFFIX. */

TOW_SCALAR tow_truth FN(tow_greater)(T a, T b) {
    return FN(tow_less)(b, a);
}

TOW_SCALAR tow_truth FN(tow_greater_equal)(T a, T b) {
    return FN(tow_less_equal)(b, a);
}

TOW_SCALAR tow_truth FN(tow_isfinite)(T a) {
    const tow_truth is_nan = FN(tow_isnan)(a);
    return !(is_nan | FN(tow_isinf)(a));
}

TOW_SCALAR T FN(tow_clip)(T a, T lowest, T highest) {
    const tow_truth is_low = FN(tow_less)(a, lowest) | FN(tow_isnan)(lowest);
    const tow_truth is_high = FN(tow_less)(highest, a) | (is_low & FN(tow_less)(highest, lowest)) |
                              FN(tow_isnan)(highest);
    const T raised = is_low ? lowest : a;
    return (is_high & !FN(tow_isnan)(lowest)) ? highest : raised;
}

TOW_SCALAR T FN(tow_where)(tow_truth condition, T a, T b) {
    return condition ? a : b;
}

#undef SUFFIX
#undef T

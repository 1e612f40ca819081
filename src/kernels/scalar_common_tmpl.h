/* The functions that every type derives from its others. The includer defines T and SUFFIX. */

TOW_SCALAR tow_truth FN(tow_greater)(T a, T b) {
    return FN(tow_less)(b, a);
}

TOW_SCALAR tow_truth FN(tow_greater_equal)(T a, T b) {
    return FN(tow_less_equal)(b, a);
}

TOW_SCALAR tow_truth FN(tow_isfinite)(T a) {
    return !(FN(tow_isnan)(a) | FN(tow_isinf)(a));
}

TOW_SCALAR T FN(tow_clip)(T a, T lowest, T highest) {
    return FN(tow_minimum)(FN(tow_maximum)(a, lowest), highest);
}

TOW_SCALAR T FN(tow_where)(tow_truth condition, T a, T b) {
    return condition ? a : b;
}

#undef SUFFIX
#undef T

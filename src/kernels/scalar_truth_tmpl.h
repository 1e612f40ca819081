/* The functions of booleans. Only scalar.h includes this. */

#define SUFFIX truth
#define T tow_truth

TOW_SCALAR T FN(tow_abs)(T a) {
    return a != 0;
}

#define tow_ceil_truth tow_abs_truth
#define tow_floor_truth tow_abs_truth
#define tow_trunc_truth tow_abs_truth

TOW_SCALAR T FN(tow_logical_not)(T a) {
    return a == 0;
}

#define tow_bitwise_invert_truth tow_logical_not_truth

TOW_SCALAR T FN(tow_logical_or)(T a, T b) {
    return (a | b) != 0;
}

#define tow_add_truth tow_logical_or_truth
#define tow_bitwise_or_truth tow_logical_or_truth
#define tow_maximum_truth tow_logical_or_truth
#define tow_fmax_truth tow_logical_or_truth

TOW_SCALAR T FN(tow_logical_and)(T a, T b) {
    return (a != 0) & (b != 0);
}

#define tow_multiply_truth tow_logical_and_truth
#define tow_bitwise_and_truth tow_logical_and_truth
#define tow_minimum_truth tow_logical_and_truth
#define tow_fmin_truth tow_logical_and_truth

TOW_SCALAR T FN(tow_logical_xor)(T a, T b) {
    return (a != 0) ^ (b != 0);
}

#define tow_bitwise_xor_truth tow_logical_xor_truth
#define tow_not_equal_truth tow_logical_xor_truth

TOW_SCALAR T FN(tow_equal)(T a, T b) {
    return (a != 0) == (b != 0);
}

TOW_SCALAR T FN(tow_less)(T a, T b) {
    return (a == 0) & (b != 0);
}

TOW_SCALAR T FN(tow_less_equal)(T a, T b) {
    return (a == 0) | (b != 0);
}

TOW_SCALAR T FN(tow_isnan)(T a) {
    (void)a;
    return false;
}

#define tow_isinf_truth tow_isnan_truth

#include "kernels/scalar_common_tmpl.h"

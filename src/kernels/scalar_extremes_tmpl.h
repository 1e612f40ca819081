/* The greater and the lesser of two numbers. The includer defines T and SUFFIX. `|` leaves no
 * branch, so that loops vectorise. */

/* These two give NaN if either is. */
TOW_SCALAR T FN(tow_maximum)(T a, T b) {
    return FN(tow_isnan)(a) | FN(tow_less)(b, a) ? a : b;
}

TOW_SCALAR T FN(tow_minimum)(T a, T b) {
    return FN(tow_isnan)(a) | FN(tow_less)(a, b) ? a : b;
}

/* These two only if both are. */
TOW_SCALAR T FN(tow_fmax)(T a, T b) {
    return FN(tow_isnan)(b) | FN(tow_less_equal)(b, a) ? a : b;
}

TOW_SCALAR T FN(tow_fmin)(T a, T b) {
    return FN(tow_isnan)(b) | FN(tow_less_equal)(a, b) ? a : b;
}

#include "kernels/scalar_common_tmpl.h"

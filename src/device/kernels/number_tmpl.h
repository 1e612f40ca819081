/* The table's functions for one type. The includer defines SUFFIX, and:
 *
 *   COLUMN(b, i, f, c)  the one of the table's four columns that is the type's
 *   PART                the suffix of its real part, if it is complex */
#ifndef PART
#define PART SUFFIX
#endif

/* NOLINTBEGIN(bugprone-branch-clone): several functions of booleans are one. */
TOW_INLINE tow_number FN(combine)(tow_number a, tow_number b) {
    tow_number result = tow_number_of(0, 0);
    switch (tow_choice(TOW_CHOSEN_FUNCTION)) {
#define ROW(name, NAME, form, b, i, f, c, traits)                                                  \
    WHEN(COLUMN(b, i, f, c), COMBINE_##form(TOW_FN_##NAME, FN(tow_##name)))
#include "kernels/function_table.h"
    default: break;
    }
    return result;
}

TOW_INLINE tow_number FN(apply)(tow_number a, tow_number b, tow_number c) {
    tow_number result = tow_number_of(0, 0);
    switch (tow_choice(TOW_CHOSEN_FUNCTION)) {
#define ROW(name, NAME, form, b, i, f, c, traits)                                                  \
    WHEN(COLUMN(b, i, f, c), APPLY_##form(TOW_FN_##NAME, FN(tow_##name)))
#include "kernels/function_table.h"
    default: return tow_number_combine(a, b);
    }
    return result;
}
/* NOLINTEND(bugprone-branch-clone) */

#undef SUFFIX
#undef PART

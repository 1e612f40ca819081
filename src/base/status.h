/* How every fallible function reports: a status that must be checked. */
#ifndef TOW_BASE_STATUS_H
#define TOW_BASE_STATUS_H

typedef enum tow_status {
    TOW_OK = 0,
    TOW_DECLINED,    /* Not an error: the input is outside what this function handles. */
    TOW_NO_MEMORY,   /* The inputs are untouched. */
    TOW_INTERRUPTED, /* The caller's `interrupted` function asked to stop. */
} tow_status;

#define TOW_CHECKED __attribute__((warn_unused_result))

/* Returns from the enclosing function unless `expression` gives TOW_OK. */
#define TOW_TRY(expression)                                                                        \
    do {                                                                                           \
        const tow_status tried = (expression);                                                     \
        if (tried != TOW_OK) return tried;                                                         \
    } while (0)

#endif

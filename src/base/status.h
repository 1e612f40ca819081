/* Passing a status on, and failing with a message. */
#ifndef TOW_BASE_STATUS_H
#define TOW_BASE_STATUS_H

#include "towpath/status.h"

/* Returns from the enclosing function unless `expression` gives TOW_OK. */
#define TOW_TRY(expression)                                                                        \
    do {                                                                                           \
        const tow_status tried = (expression);                                                     \
        if (tried != TOW_OK) return tried;                                                         \
    } while (0)

/* Writes the message, unless `error` is NULL. A long one is cut, perhaps inside a character. */
__attribute__((cold, format(printf, 2, 3))) void tow_error_set(tow_error *error, const char *format,
                                                               ...);

/* Each sets the message and gives its status. As macros, they let an analyser see which. */
#define TOW_REFUSE(error, ...) (tow_error_set(error, __VA_ARGS__), TOW_REFUSED)
#define TOW_DECLINE(error, ...) (tow_error_set(error, __VA_ARGS__), TOW_DECLINED)
#define TOW_FAIL_DEVICE(error, ...) (tow_error_set(error, __VA_ARGS__), TOW_DEVICE_FAILED)
#define TOW_LACK_MEMORY(error) (tow_error_set(error, "out of memory"), TOW_NO_MEMORY)

#endif

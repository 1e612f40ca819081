/* How every fallible function reports: a status that must be checked, and a message. */
#ifndef TOWPATH_STATUS_H
#define TOWPATH_STATUS_H

#ifdef __cplusplus
#define TOW_API extern "C" __attribute__((visibility("default")))
#else
#define TOW_API __attribute__((visibility("default")))
#endif

#define TOW_CHECKED __attribute__((warn_unused_result))

typedef enum tow_status {
    TOW_OK = 0,
    TOW_DECLINED,    /* The input is sound, but of a type or size that this function cannot take. */
    TOW_NO_MEMORY,   /* The inputs are untouched. */
    TOW_INTERRUPTED, /* A signal's handler asked to stop. Only calls from Python are interrupted. */
    TOW_REFUSED,     /* The input is malformed, its producer failed, or a value would change. */
    TOW_DEVICE_FAILED, /* A device is missing, or its driver reports an error. */
} tow_status;

/* The caller's. A function that takes one writes the cause to it on failure, unless it is NULL. */
typedef struct tow_error {
    char message[256];
} tow_error;

#endif

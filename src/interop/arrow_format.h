/* What the strings of an Arrow schema say: a field's format, and its metadata. */
#ifndef TOW_INTEROP_ARROW_FORMAT_H
#define TOW_INTEROP_ARROW_FORMAT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/dtype.h"
#include "towpath/arrow.h"

/* Each with its buffers, and the meaning of its width. */
typedef enum tow_layout {
    TOW_LAYOUT_NULL,         /* None. */
    TOW_LAYOUT_BITS,         /* Validity and bits. */
    TOW_LAYOUT_FIXED,        /* Validity and values of that width. */
    TOW_LAYOUT_BYTES,        /* Validity, offsets of that width, and bytes. */
    TOW_LAYOUT_VIEWS,        /* Validity, views of that width, buffers of bytes, and their sizes. */
    TOW_LAYOUT_LIST,         /* Validity and offsets of that width. A map is one too. */
    TOW_LAYOUT_LIST_VIEWS,   /* Validity, and offsets and sizes of that width. */
    TOW_LAYOUT_FIXED_LIST,   /* Validity. The width is the items in a list. */
    TOW_LAYOUT_STRUCT,       /* Validity. */
    TOW_LAYOUT_SPARSE_UNION, /* Type ids. */
    TOW_LAYOUT_DENSE_UNION,  /* Type ids, and offsets of that width. */
    TOW_LAYOUT_RUNS,         /* None. */
} tow_layout;

typedef struct tow_format {
    tow_layout layout;
    int64_t width; /* In bytes, and 0 where the layout has none. */
    /* Of a plain number or a bool, and TOW_ANY_DTYPE for the rest. The format of a field with a
     * `dictionary` is that of its indices. */
    tow_dtype dtype;
    int buffers;  /* For views, the fewest. */
    int children; /* -1 for a struct, which may have any number. */
} tow_format;

/* False if it is malformed or unknown. */
bool tow_format_parse(const char *text, tow_format *out);

/* For a field that has been checked. */
tow_format tow_format_of(const struct ArrowSchema *field);

/* The format of a plain number or a bool. NULL for a type that Arrow lacks. */
const char *tow_format_for(tow_dtype dtype);

static inline bool tow_layout_has_validity(tow_layout layout) {
    return layout > TOW_LAYOUT_NULL && layout <= TOW_LAYOUT_STRUCT;
}

enum { TOW_TYPE_IDS = 128 };

/* Finds the child that each type id of a union stands for, or -1. The format has been checked. */
void tow_format_type_ids(const char *text, int8_t children[TOW_TYPE_IDS]);

/* One value of TOW_LAYOUT_VIEWS. Short ones lie in the view itself, after their size. */
typedef struct tow_view {
    int32_t size;
    char prefix[4];
    int32_t buffer;
    int32_t offset;
} tow_view;

enum { TOW_VIEW_INLINE_BYTES = 12 };

/* Item `index` of signed integers of 2, 4 or 8 bytes, which need not be aligned. */
static inline int64_t tow_arrow_integer(const void *items, int64_t width, int64_t index) {
    const char *const item = (const char *)items + index * width;
    int16_t narrow;
    int32_t middle;
    int64_t wide;
    switch (width) {
    case 2: memcpy(&narrow, item, sizeof narrow); return narrow;
    case 4: memcpy(&middle, item, sizeof middle); return middle;
    default: memcpy(&wide, item, sizeof wide); return wide;
    }
}

static inline bool tow_arrow_bit(const void *bits, int64_t index) {
    return ((const uint8_t *)bits)[index >> 3] >> (index & 7) & 1;
}

/* A key or a value of metadata. It has no terminator. */
typedef struct tow_metadata_text {
    const char *bytes;
    int64_t size;
} tow_metadata_text;

typedef struct tow_metadata_reader {
    const char *next;
    int64_t pairs; /* Those that are left. */
} tow_metadata_reader;

/* The bytes that it fills: 0 for NULL, and -1 if a count is negative or they pass INT32_MAX. */
int64_t tow_metadata_size(const char *metadata);

/* For metadata that has been checked, or NULL. */
tow_metadata_reader tow_metadata_open(const char *metadata);
bool tow_metadata_next(tow_metadata_reader *reader, tow_metadata_text *key,
                       tow_metadata_text *value);

/* Whether a field that has been checked stores an extension type. */
bool tow_arrow_is_extension(const struct ArrowSchema *field);

#endif

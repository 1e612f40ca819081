/* Folds and scans of one line of items, for fold.c and scan.c. */
#ifndef TOW_OPS_LINE_H
#define TOW_OPS_LINE_H

#include "ops/staging.h"

/* One item of any type. */
typedef struct tow_item {
    _Alignas(TOW_WIDEST_ITEM) char bytes[TOW_WIDEST_ITEM];
} tow_item;

typedef struct tow_folder {
    tow_call *call;
    tow_loops loops;
    tow_dtype dtype; /* Of the totals. */
    bool regroups;   /* Whether NumPy's bits allow the steps of a reduction to be grouped. */
} tow_folder;

tow_folder tow_folder_for(tow_call *call, const tow_operation *operation);

/* Takes `count` values into as many totals. */
static inline void tow_folder_step(const tow_folder *folder, void *totals, const void *values,
                                   int64_t count) {
    folder->loops.map(totals, (const void *[]){totals, values}, count);
}

/* Where the pairwise sum cuts a line. */
int64_t tow_line_half(const tow_folder *folder, int64_t count);

/* The result of one item or more, for a folder that regroups. */
tow_item tow_line_fold(const tow_folder *folder, tow_run line, int64_t count);

/* Takes the items into `total` in turn. Unless `out` is NULL, it gets each new total. */
void tow_line_scan(const tow_folder *folder, void *total, tow_run line, int64_t count,
                   const tow_run *out);

#endif

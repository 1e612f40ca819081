/* What the engine needs of tables beyond the public header. */
#ifndef TOW_INTEROP_TABLE_H
#define TOW_INTEROP_TABLE_H

#include "base/device.h"
#include "memory/buffer.h"
#include "towpath/table.h"

DLDevice tow_table_device(const tow_table *table);

/* One column's part of one batch, cut to the batch's rows: the batch's own offset has been added.
 * It borrows from the table, and must not be released. On the host its nulls have been counted. */
struct ArrowArray tow_table_chunk(const tow_table *table, int64_t batch, int64_t column);

/* What keeps that batch's memory alive. Retain it to use the memory after the table is freed. */
tow_buffer *tow_table_owner(const tow_table *table, int64_t batch);

/* A table of one batch on the CPU, from `count` fields and as many columns of `rows` rows. It moves
 * all of them, even if it fails, and trusts them. */
TOW_CHECKED tow_status tow_table_from_columns(struct ArrowSchema *fields,
                                              struct ArrowArray *columns, int64_t count,
                                              int64_t rows, tow_table **out, tow_error *error);

#endif

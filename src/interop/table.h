/* What the engine needs of tables beyond the public header. */
#ifndef TOW_INTEROP_TABLE_H
#define TOW_INTEROP_TABLE_H

#include "base/device.h"
#include "memory/buffer.h"
#include "towpath/table.h"

typedef struct tow_call tow_call;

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

/* Another share in the same table, for tow_table_free to give up. */
tow_table *tow_table_retain(const tow_table *table);

/* These borrow from the table: a struct of the fields, and a struct of a batch's chunks. */
const struct ArrowSchema *tow_table_schema(const tow_table *table);
const struct ArrowDeviceArray *tow_table_batch(const tow_table *table, int64_t batch);

/* A table of one of the columns, which shares its memory and has no metadata of its own. */
TOW_CHECKED tow_status tow_table_select(const tow_table *table, int64_t column, tow_table **out,
                                        tow_error *error);

/* The same batches in new memory. Of a slice, only the part in use is copied, except that a
 * dictionary is copied whole, once for all the batches in a row that share it. */
TOW_CHECKED tow_status tow_table_copy(tow_call *call, const tow_table *table, tow_table **out);

typedef struct tow_import_options {
    bool as_column;   /* Makes one column even of a struct. */
    bool trusted;     /* Skips the checks that read every row. */
    bool schema_only; /* Reads no batch. */
    tow_buffer *keep; /* NULL, or retained for as long as the table or any of its memory is. */
} tow_import_options;

/* The public imports, with options. They can be interrupted between batches. */
TOW_CHECKED tow_status tow_table_import_batch(tow_call *call, struct ArrowSchema *schema,
                                              struct ArrowDeviceArray *batch,
                                              tow_import_options options, tow_table **out);
TOW_CHECKED tow_status tow_table_import_stream(tow_call *call, struct ArrowArrayStream *stream,
                                               tow_import_options options, tow_table **out);
TOW_CHECKED tow_status tow_table_import_device_stream(tow_call *call,
                                                      struct ArrowDeviceArrayStream *stream,
                                                      tow_import_options options, tow_table **out);

/* What an export shows of a table. */
typedef struct tow_export {
    const tow_table *table;
    bool as_column; /* Its first column alone, with no struct around it. */
} tow_export;

/* The schema that it shows, which the table still owns. */
const struct ArrowSchema *tow_export_type(tow_export source);

/* Stands for a batch of no rows, which even a table of no batches can export. */
enum { TOW_EMPTY_BATCH = -1 };

/* The public exports, of either form. A batch is one that the table has, or the empty one. */
TOW_CHECKED tow_status tow_export_schema(tow_export source, struct ArrowSchema *out,
                                         tow_error *error);
TOW_CHECKED tow_status tow_export_batch(tow_export source, int64_t batch, struct ArrowArray *out,
                                        tow_error *error);
TOW_CHECKED tow_status tow_export_stream(tow_export source, struct ArrowArrayStream *out,
                                         tow_error *error);
TOW_CHECKED tow_status tow_export_device_batch(tow_export source, int64_t batch,
                                               struct ArrowDeviceArray *out, tow_error *error);
TOW_CHECKED tow_status tow_export_device_stream(tow_export source,
                                                struct ArrowDeviceArrayStream *out,
                                                tow_error *error);

#endif

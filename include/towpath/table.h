/* Tables of Arrow data, and their exchange.
 *
 * A table never changes, and any number of threads may read one. It holds its producer's batches
 * as they came, of any Arrow type. Exports share them, so they and the table may be released in any
 * order and on any thread. Each batch goes back to its producer with its last user. */
#ifndef TOWPATH_TABLE_H
#define TOWPATH_TABLE_H

#include <stdint.h>

#include "towpath/array.h"
#include "towpath/arrow.h"
#include "towpath/status.h"

enum { TOW_MAX_NESTING = 64 }; /* The most levels of type in one column, counting its own. */

typedef struct tow_table tow_table;

/* These move their Arrow arguments, even if they fail, and read a stream to its end. A struct's
 * fields become the columns, and any other type becomes one column. They check every length,
 * offset and index that a reader would trust, except in memory that the CPU cannot read. */
TOW_API TOW_CHECKED tow_status tow_table_from_batch(struct ArrowSchema *schema,
                                                    struct ArrowArray *batch, tow_table **out,
                                                    tow_error *error);
TOW_API TOW_CHECKED tow_status tow_table_from_stream(struct ArrowArrayStream *stream,
                                                     tow_table **out, tow_error *error);
TOW_API TOW_CHECKED tow_status tow_table_from_device_batch(struct ArrowSchema *schema,
                                                           struct ArrowDeviceArray *batch,
                                                           tow_table **out, tow_error *error);
TOW_API TOW_CHECKED tow_status tow_table_from_device_stream(struct ArrowDeviceArrayStream *stream,
                                                            tow_table **out, tow_error *error);

/* NULL is allowed. */
TOW_API void tow_table_free(tow_table *table);

TOW_API int64_t tow_table_row_count(const tow_table *table);
TOW_API int64_t tow_table_column_count(const tow_table *table);
TOW_API int64_t tow_table_batch_count(const tow_table *table);

/* A column's name and type, which the table still owns. NULL if there is no such column. */
TOW_API const struct ArrowSchema *tow_table_field(const tow_table *table, int64_t column);

/* These never copy values. Those without "device" in their names refuse a table that is on one. */
TOW_API TOW_CHECKED tow_status tow_table_to_schema(const tow_table *table, struct ArrowSchema *out,
                                                   tow_error *error);
TOW_API TOW_CHECKED tow_status tow_table_to_batch(const tow_table *table, int64_t batch,
                                                  struct ArrowArray *out, tow_error *error);
TOW_API TOW_CHECKED tow_status tow_table_to_stream(const tow_table *table,
                                                   struct ArrowArrayStream *out, tow_error *error);
TOW_API TOW_CHECKED tow_status tow_table_to_device_batch(const tow_table *table, int64_t batch,
                                                         struct ArrowDeviceArray *out,
                                                         tow_error *error);
TOW_API TOW_CHECKED tow_status tow_table_to_device_stream(const tow_table *table,
                                                          struct ArrowDeviceArrayStream *out,
                                                          tow_error *error);

/* Columns of numbers as a new 2-D array in C order, of `dtype` or else of the type that NumPy would
 * promote them to. Nulls become NaN in floats, and are refused otherwise. With TOW_ANY_DTYPE, an
 * integer that the array cannot hold exactly is refused too. */
TOW_API TOW_CHECKED tow_status tow_table_to_array(const tow_table *table, tow_dtype dtype,
                                                  tow_array **out, tow_error *error);

#endif

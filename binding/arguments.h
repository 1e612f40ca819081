/* Reads the engine's views out of Python objects, through the buffer protocol alone. Each function
 * returns false with an exception set: `Declined` for a layout that the engine does not read. */
#ifndef TOW_BINDING_ARGUMENTS_H
#define TOW_BINDING_ARGUMENTS_H

#include "invocation.h"

#include "kernels/summary.h"
#include "ops/codes.h"
#include "ops/rows.h"

/* From a tuple of chunks: (values, nulls) for numbers, (offsets, bytes, validity, first bit) for
 * text. Arrow's offsets are trusted to rise, as Arrow itself trusts them. */
bool tow_py_column(tow_invocation *invocation, PyObject *object, tow_column *column);

/* The same, for a column that must not be text. */
bool tow_py_numbers(tow_invocation *invocation, PyObject *object, tow_column *column);

/* From a list of columns, each `length` rows long, or all of one length if that is negative. */
bool tow_py_columns(tow_invocation *invocation, PyObject *list, int64_t length,
                    const tow_column **columns);

/* From (values, size). */
bool tow_py_codes(tow_invocation *invocation, PyObject *object, tow_codes *codes);

bool tow_py_rows(tow_invocation *invocation, PyObject *object, int negatives, tow_rows *rows);

/* A contiguous row of plain items. Unless `width` is 0, they have that many bytes and are aligned.
 * NULL on failure. */
const Py_buffer *tow_py_flat(tow_invocation *invocation, PyObject *object, int64_t width);

/* The rows of a 2-D array of aligned items, as unsigned integers of their width. */
bool tow_py_lines(tow_invocation *invocation, PyObject *object, bool writable, tow_lines *lines);

/* Writable, aligned and contiguous memory of exactly `size` bytes. NULL on failure. */
void *tow_py_output(tow_invocation *invocation, PyObject *object, int64_t size);

/* Writable, aligned memory for `count` results of `width` bytes, at any stride. */
char *tow_py_strided_output(tow_invocation *invocation, PyObject *object, int64_t count,
                            int64_t width, int64_t *stride);

#endif

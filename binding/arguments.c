#include "arguments.h"

static bool is_aligned(const Py_buffer *view, int64_t width) {
    const uintptr_t mask = (uintptr_t)tow_min(width, 8) - 1;
    return view->len == 0 || (((uintptr_t)view->buf | (uintptr_t)view->strides[0]) & mask) == 0;
}

/* A prefix on the format means another byte order or alignment, so only a bare letter will do. */
static bool find_dtype(const Py_buffer *view, tow_dtype *dtype) {
    const char letter = view->format[0];
    if (letter == '\0' || view->format[1] != '\0') return false;
    const int log_width = tow_bit_width((uint64_t)view->itemsize) - 1;
    if (log_width < 0 || log_width > 3) return false;
    if (strchr("bhilq", letter)) {
        *dtype = (tow_dtype)(TOW_I8 + log_width);
    } else if (strchr("?BHILQ", letter)) {
        *dtype = (tow_dtype)(TOW_U8 + log_width);
    } else if (strchr("fd", letter)) {
        *dtype = letter == 'f' ? TOW_F32 : TOW_F64;
    } else {
        return false;
    }
    return true;
}

static bool read_numbers(tow_invocation *invocation, PyObject *object, tow_chunk *chunk) {
    const Py_buffer *const view = tow_py_hold(invocation, object);
    if (!view) return false;
    *chunk = (tow_chunk){0};
    if (view->ndim != 1 || !find_dtype(view, &chunk->dtype) || !is_aligned(view, view->itemsize))
        return tow_py_decline(TOW_FOR_DTYPE,
                              "an array that is not one row of aligned, native numbers");
    chunk->length = view->shape[0];
    chunk->values = view->buf ? view->buf : "";
    chunk->stride = chunk->length > 1 ? view->strides[0] : view->itemsize;
    return true;
}

static bool read_contiguous(tow_invocation *invocation, PyObject *object, tow_chunk *chunk) {
    return read_numbers(invocation, object, chunk) &&
           tow_py_require(chunk->stride == tow_dtype_width(chunk->dtype) &&
                              tow_dtype_is_signed(chunk->dtype),
                          "contiguous signed integers");
}

static bool read_number_chunk(tow_invocation *invocation, PyObject *tuple, tow_chunk *chunk) {
    PyObject *values, *nulls;
    if (!PyArg_ParseTuple(tuple, "OO", &values, &nulls)) return false;
    if (!read_numbers(invocation, values, chunk)) return false;
    if (nulls == Py_None) return true;
    if (PyLong_Check(nulls)) {
        chunk->nulls = TOW_NULLS_VALUE;
        chunk->floor = PyLong_AsLongLong(nulls);
        return !PyErr_Occurred();
    }
    tow_chunk mask;
    if (!read_numbers(invocation, nulls, &mask)) return false;
    chunk->nulls = TOW_NULLS_MASK;
    chunk->marks = (const uint8_t *)mask.values;
    chunk->mask_stride = mask.stride;
    return tow_py_require(mask.dtype == TOW_U8 && mask.length == chunk->length,
                          "a byte for each row");
}

static bool read_text_chunk(tow_invocation *invocation, PyObject *tuple, tow_chunk *chunk) {
    PyObject *offsets_object, *bytes_object, *validity_object;
    long long first_bit;
    tow_chunk offsets;
    if (!PyArg_ParseTuple(tuple, "OOOL", &offsets_object, &bytes_object, &validity_object,
                          &first_bit) ||
        !read_contiguous(invocation, offsets_object, &offsets) ||
        !tow_py_require(offsets.dtype == TOW_I64 && offsets.length > 0, "64-bit offsets"))
        return false;
    const Py_buffer *const bytes = tow_py_hold(invocation, bytes_object);
    if (!bytes) return false;
    *chunk = (tow_chunk){.length = offsets.length - 1,
                         .dtype = TOW_TEXT,
                         .values = bytes->buf ? bytes->buf : "",
                         .size = bytes->len,
                         .offsets = (const int64_t *)offsets.values};
    if (chunk->offsets[0] < 0 || chunk->offsets[chunk->length] > chunk->size)
        return tow_py_decline(TOW_FOR_DATA, "offsets outside their text");
    if (validity_object == Py_None) return true;

    const Py_buffer *const validity = tow_py_hold(invocation, validity_object);
    if (!validity) return false;
    chunk->nulls = TOW_NULLS_VALIDITY;
    chunk->marks = validity->buf;
    chunk->first_bit = first_bit;
    return tow_py_require(first_bit >= 0 && first_bit <= validity->len * 8 - chunk->length,
                          "a bit for each row");
}

bool tow_py_column(tow_invocation *invocation, PyObject *object, tow_column *column) {
    const Py_ssize_t count = PyTuple_Check(object) ? PyTuple_GET_SIZE(object) : 0;
    tow_chunk *chunks;
    if (!tow_py_require(count > 0, "a tuple of chunks") ||
        !tow_py_check(invocation, TOW_ALLOCATE(&invocation->call, chunks, count)))
        return false;
    *column = (tow_column){chunks, count};
    for (Py_ssize_t i = 0, start = 0; i < count; start += chunks[i++].length) {
        PyObject *const tuple = PyTuple_GET_ITEM(object, i);
        const bool is_text = PyTuple_Check(tuple) && PyTuple_GET_SIZE(tuple) == 4;
        if (!(is_text ? read_text_chunk : read_number_chunk)(invocation, tuple, &chunks[i]) ||
            !tow_py_require(tow_column_comparable(*column, (tow_column){&chunks[i], 1}),
                            "chunks of one kind"))
            return false;
        chunks[i].start = start;
    }
    return true;
}

bool tow_py_numbers(tow_invocation *invocation, PyObject *object, tow_column *column) {
    return tow_py_column(invocation, object, column) &&
           tow_py_require(tow_column_dtype(*column) != TOW_TEXT, "numbers");
}

bool tow_py_columns(tow_invocation *invocation, PyObject *list, int64_t length,
                    const tow_column **columns) {
    const Py_ssize_t count = PyList_GET_SIZE(list);
    tow_column *read;
    if (!tow_py_check(invocation, TOW_ALLOCATE(&invocation->call, read, count))) return false;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!tow_py_column(invocation, PyList_GET_ITEM(list, i), &read[i])) return false;
        if (length < 0) length = tow_column_length(read[i]);
        if (tow_column_length(read[i]) != length)
            return tow_py_decline(TOW_FOR_DATA, "columns of unequal length");
    }
    *columns = read;
    return true;
}

bool tow_py_codes(tow_invocation *invocation, PyObject *object, tow_codes *codes) {
    PyObject *values;
    long long size;
    tow_chunk chunk;
    if (!PyArg_ParseTuple(object, "OL", &values, &size) ||
        !read_contiguous(invocation, values, &chunk))
        return false;
    *codes = (tow_codes){(void *)chunk.values, chunk.dtype, chunk.length, size};
    return tow_py_require(size >= 0, "a size that is not negative");
}

bool tow_py_rows(tow_invocation *invocation, PyObject *object, int negatives, tow_rows *rows) {
    tow_chunk chunk;
    if (!read_contiguous(invocation, object, &chunk)) return false;
    *rows = (tow_rows){(const int64_t *)chunk.values, chunk.length, (tow_negatives)negatives};
    return tow_py_require(chunk.dtype == TOW_I64 && negatives >= 0 &&
                              negatives <= TOW_NEGATIVES_FILL,
                          "64-bit rows, and a meaning for negative ones");
}

const Py_buffer *tow_py_flat(tow_invocation *invocation, PyObject *object, int64_t width) {
    const Py_buffer *const view = tow_py_hold(invocation, object);
    if (!view) return NULL;
    const bool fits =
        view->ndim == 1 && PyBuffer_IsContiguous(view, 'C') && !strchr(view->format, 'O') &&
        (!width || (view->itemsize == width && (uintptr_t)view->buf % (uintptr_t)width == 0));
    return tow_py_require(fits, "a flat, contiguous array of the right type") ? view : NULL;
}

bool tow_py_lines(tow_invocation *invocation, PyObject *object, bool writable, tow_lines *lines) {
    const Py_buffer *const view = tow_py_hold(invocation, object);
    if (!view) return false;
    const tow_dtype dtype = tow_dtype_find(TOW_KIND_UNSIGNED, view->itemsize);
    if (!tow_py_require(view->ndim == 2 && dtype != TOW_ANY_DTYPE && !(writable && view->readonly),
                        "two dimensions, with items of up to 8 bytes"))
        return false;
    *lines = (tow_lines){view->buf,        dtype,          view->shape[0],
                         view->strides[0], view->shape[1], view->strides[1]};
    return (is_aligned(view, view->itemsize) && lines->stride % view->itemsize == 0) ||
           tow_py_decline(TOW_FOR_DATA, "an array that is not aligned");
}

void *tow_py_output(tow_invocation *invocation, PyObject *object, int64_t size) {
    const Py_buffer *const view = tow_py_hold(invocation, object);
    if (!view) return NULL;
    const bool fits = !view->readonly && view->len == size && PyBuffer_IsContiguous(view, 'C') &&
                      (uintptr_t)view->buf % 8 == 0;
    return tow_py_require(fits, "an output of the result's size") ? view->buf : NULL;
}

char *tow_py_strided_output(tow_invocation *invocation, PyObject *object, int64_t count,
                            int64_t width, int64_t *stride) {
    const Py_buffer *const view = tow_py_hold(invocation, object);
    if (!view) return NULL;
    const bool fits = !view->readonly && view->ndim == 1 && view->shape[0] == count &&
                      view->itemsize == width && is_aligned(view, width);
    if (!tow_py_require(fits, "an output with one item for each result")) return NULL;
    *stride = view->strides[0];
    return view->buf;
}

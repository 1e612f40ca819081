/* Arrays that hold a list of strings, or NaN, for each row. */
#include "text_arguments.h"

enum { RECENT_BITS = 15, LONGEST_SHARED = 32, MOST_CREDIT = 4 };

/* Words repeat. A string that is shared costs no memory, and stays in the cache for every later
 * pass over the objects. The lists keep these alive. */
typedef struct recent_string {
    PyObject *string;
    uint32_t hash;
    uint32_t credit; /* How many other strings it outlasts, for having been used again. */
} recent_string;

static inline uint32_t hash_of(tow_span text) {
    const char *const bytes = (const char *)text.bytes;
    if (text.size >= 16) return tow_hash_words(tow_hash_bytes(bytes, text.size), 0);
    uint64_t first = 0, last = (uint64_t)text.size;
    if (text.size >= 8) {
        first = tow_load_word(bytes);
        last += tow_load_word(bytes + text.size - 8);
    } else {
        for (int64_t i = 0; i < text.size; i++) first = first << 8 | text.bytes[i];
    }
    return tow_hash_words(first, last);
}

static PyObject *share_string(recent_string *recent, tow_span text) {
    if (text.size > LONGEST_SHARED) return tow_py_new_string(text);
    const uint32_t hash = hash_of(text);
    recent_string *const slot = &recent[hash >> (32 - RECENT_BITS)];
    if (slot->hash == hash && slot->string && PyUnicode_GET_LENGTH(slot->string) == text.size &&
        memcmp(PyUnicode_DATA(slot->string), text.bytes, (size_t)text.size) == 0) {
        slot->credit += slot->credit < MOST_CREDIT;
        return Py_NewRef(slot->string);
    }
    PyObject *const string = tow_py_new_string(text);
    if (slot->credit) {
        slot->credit--;
    } else if (string && PyUnicode_IS_ASCII(string)) {
        *slot = (recent_string){string, hash, 0};
    }
    return string;
}

static PyObject *new_list(recent_string *recent, tow_text_rows *parts, int64_t count) {
    PyObject *list = PyList_New(count);
    for (int64_t i = 0; list && i < count; i++) {
        PyObject *const string = share_string(recent, tow_text_rows_next(parts));
        PyList_SET_ITEM(list, i, string);
        if (!string) Py_CLEAR(list);
    }
    return list;
}

/* The slots of a new array of `count` objects. NULL on failure. */
static PyObject **object_output(tow_invocation *invocation, PyObject *array, int64_t count) {
    const Py_buffer *const view = tow_py_objects(invocation, array);
    const bool fits =
        view && !view->readonly && view->shape[0] == count && PyBuffer_IsContiguous(view, 'C');
    return view && tow_py_require(fits, "room for objects") ? (PyObject **)view->buf : NULL;
}

static PyObject *make_lists(tow_invocation *invocation, PyObject *args) {
    PyObject *parts_object, *counts_object, *out_object;
    tow_column parts;
    if (!PyArg_ParseTuple(args, "OOO", &parts_object, &counts_object, &out_object) ||
        !tow_py_text(invocation, parts_object, &parts) ||
        !tow_py_require(parts.chunk_count == 1 && parts.chunks->nulls == TOW_NULLS_NONE, "parts"))
        return NULL;
    const int64_t rows = PyObject_Length(counts_object);
    const int64_t *const counts =
        rows < 0 ? NULL : tow_py_output(invocation, counts_object, rows * 8);
    PyObject **const out = counts ? object_output(invocation, out_object, rows) : NULL;
    recent_string *recent;
    if (!out ||
        !tow_py_check(invocation, TOW_ALLOCATE(&invocation->call, recent, 1 << RECENT_BITS)))
        return NULL;
    memset(recent, 0, sizeof *recent << RECENT_BITS);

    tow_text_rows next = tow_text_rows_in(parts.chunks, 0);
    for (int64_t row = 0; row < rows; row++) {
        if (counts[row] < 0) continue;
        if (!tow_py_may_go_on(row) ||
            !tow_py_require(counts[row] <= next.last_offset - next.offsets, "enough parts"))
            return NULL;
        PyObject *const list = new_list(recent, &next, counts[row]);
        if (!list) return NULL;
        Py_XSETREF(out[row], list);
    }
    Py_RETURN_NONE;
}

/* -1 for NaN, and -2, with a decline, for anything else. */
static inline int64_t size_at(const Py_buffer *lists, int64_t row) {
    PyObject *const item = tow_py_object_at(lists, row);
    tow_py_prefetch_after(lists, row);
    if (PyList_CheckExact(item)) return PyList_GET_SIZE(item);
    return tow_py_is_nan(item) || tow_py_decline(TOW_FOR_DTYPE, "objects other than lists") ? -1
                                                                                            : -2;
}

static PyObject *list_sizes(tow_invocation *invocation, PyObject *args) {
    PyObject *lists_object, *out_object;
    if (!PyArg_ParseTuple(args, "OO", &lists_object, &out_object)) return NULL;
    const Py_buffer *const lists = tow_py_objects(invocation, lists_object);
    int64_t *const out = lists ? tow_py_output(invocation, out_object, lists->shape[0] * 8) : NULL;
    if (!out) return NULL;
    for (int64_t row = 0; row < lists->shape[0]; row++) {
        out[row] = size_at(lists, row);
        if (out[row] < -1) return NULL;
    }
    Py_RETURN_NONE;
}

static PyObject *list_items(tow_invocation *invocation, PyObject *args) {
    PyObject *lists_object, *missing, *out_object;
    Py_ssize_t position;
    if (!PyArg_ParseTuple(args, "OnOO", &lists_object, &position, &missing, &out_object))
        return NULL;
    const Py_buffer *const lists = tow_py_objects(invocation, lists_object);
    PyObject **const out = lists ? object_output(invocation, out_object, lists->shape[0]) : NULL;
    if (!out) return NULL;
    bool any_found = false;
    for (int64_t row = 0; row < lists->shape[0]; row++) {
        const int64_t size = size_at(lists, row);
        if (size < -1) return NULL;
        const int64_t at = position < 0 ? position + tow_max(size, 0) : position;
        PyObject *item = tow_py_object_at(lists, row);
        if (size >= 0) item = at >= 0 && at < size ? PyList_GET_ITEM(item, at) : missing;
        if (size >= 0 && item != missing && !PyUnicode_CheckExact(item)) {
            tow_py_decline(TOW_FOR_DTYPE, "lists of other things than strings");
            return NULL;
        }
        any_found |= size >= 0 && item != missing;
        Py_XSETREF(out[row], Py_NewRef(item));
    }
    return PyBool_FromLong(any_found);
}

int tow_py_add_lists(PyObject *module) {
    static tow_py_function functions[] = {
        {.name = "list_items", .run = list_items},
        {.name = "list_sizes", .run = list_sizes},
        {.name = "make_lists", .run = make_lists},
        {0},
    };
    return tow_py_add_functions(module, functions);
}

/* Copies Python strings into the engine's text layout, so that the work on them needs no GIL and
 * touches no object. */
#include "text_arguments.h"

enum { SAW_NONE = 1, SAW_NAN = 2, SAW_MISSING = 4 };

typedef struct packer {
    tow_invocation *invocation;
    PyObject *missing; /* A null, beside None and NaN. */
    tow_text text;
    int64_t row, rows;
    int64_t size, room;
    int kinds_of_null;
} packer;

static bool grow(packer *self, int64_t room) {
    tow_call *const call = &self->invocation->call;
    char *bytes;
    if (!tow_py_check(self->invocation, TOW_ALLOCATE(call, bytes, room))) return false;
    if (self->size) memcpy(bytes, self->text.bytes, (size_t)self->size);
    tow_free(call, self->text.bytes);
    self->text.bytes = bytes;
    self->room = room;
    return true;
}

static inline bool append(packer *self, const char *bytes, int64_t length) {
    if (length > self->room - self->size && !grow(self, 2 * (self->size + length))) return false;
    memcpy(self->text.bytes + self->size, bytes, (size_t)length);
    self->size += length;
    return true;
}

static inline bool append_string(packer *self, PyObject *string) {
    if (PyUnicode_IS_COMPACT_ASCII(string))
        return append(self, PyUnicode_DATA(string), PyUnicode_GET_LENGTH(string));
    /* PyUnicode_AsUTF8 would leave a copy inside the user's string. */
    PyObject *const encoded = PyUnicode_AsUTF8String(string);
    if (!encoded)
        return PyErr_ExceptionMatches(PyExc_UnicodeError) &&
               tow_py_decline(TOW_FOR_DATA, "a lone surrogate");
    const bool appended = append(self, PyBytes_AS_STRING(encoded), PyBytes_GET_SIZE(encoded));
    Py_DECREF(encoded);
    return appended;
}

static bool start(packer *self, tow_invocation *invocation, int64_t rows, PyObject *missing) {
    tow_call *const call = &invocation->call;
    const int64_t validity_size = tow_divide_up(rows, 8);
    *self = (packer){.invocation = invocation, .missing = missing, .rows = rows};
    if (!tow_py_check(invocation, TOW_ALLOCATE(call, self->text.offsets, rows + 1)) ||
        !tow_py_check(invocation, TOW_ALLOCATE(call, self->text.validity, validity_size)))
        return false;
    self->text.offsets[0] = 0;
    memset(self->text.validity, 0xff, (size_t)validity_size);
    return grow(self, 16 * rows);
}

static int null_kind(PyObject *item, PyObject *missing) {
    if (item == Py_None) return SAW_NONE;
    if (item == missing) return SAW_MISSING;
    return tow_py_is_nan(item) ? SAW_NAN : 0;
}

static inline bool has_room(const packer *self) {
    return self->row < self->rows ||
           tow_py_decline(TOW_FOR_DATA, "an input that changed during the call");
}

static inline bool pack_null(packer *self, int kind) {
    if (!has_room(self)) return false;
    self->kinds_of_null |= kind;
    self->text.null_count++;
    self->text.validity[self->row / 8] &= (uint8_t)~(1U << (self->row % 8));
    self->text.offsets[++self->row] = self->size;
    return true;
}

/* Adds a row. It runs no Python code, so what the caller has borrowed stays alive. */
static inline bool pack(packer *self, PyObject *item) {
    if (!PyUnicode_CheckExact(item)) {
        const int kind = null_kind(item, self->missing);
        return kind ? pack_null(self, kind)
                    : tow_py_decline(TOW_FOR_DTYPE, "objects other than strings");
    }
    if (!has_room(self) || !append_string(self, item)) return false;
    self->text.offsets[++self->row] = self->size;
    return true;
}

/* As tow_py_keep_text, with `last` in the place of the count of nulls. */
static PyObject *finish(packer *self, int64_t last) {
    if (self->row < self->rows) {
        tow_py_decline(TOW_FOR_DATA, "an input that changed during the call");
        return NULL;
    }
    tow_buffer_shrink(tow_arena_buffer(&self->invocation->call.arena, self->text.bytes),
                      self->size);
    if (!self->text.null_count) self->text.validity = NULL;
    self->text.null_count = last;
    return tow_py_keep_text(self->invocation, self->text);
}

static PyObject *pack_strings(tow_invocation *invocation, PyObject *args) {
    PyObject *array, *missing;
    if (!PyArg_ParseTuple(args, "OO", &array, &missing)) return NULL;
    const Py_buffer *const objects = tow_py_objects(invocation, array);
    packer self;
    if (!objects || !start(&self, invocation, objects->shape[0], missing)) return NULL;
    for (int64_t row = 0; row < self.rows; row++) {
        tow_py_prefetch_after(objects, row);
        if (!tow_py_may_go_on(row) || !pack(&self, tow_py_object_at(objects, row))) return NULL;
    }
    /* Some of pandas' hash tables stop reading a string there, and some do not. */
    if (memchr(self.text.bytes, 0, (size_t)self.size)) {
        tow_py_decline(TOW_FOR_DATA, "a NUL in an object string");
        return NULL;
    }
    return finish(&self, tow_count_bits((uint64_t)self.kinds_of_null));
}

static bool pack_list(packer *self, PyObject *list) {
    if (!PyList_CheckExact(list)) return pack(self, list);
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(list); i++)
        if (!pack(self, PyList_GET_ITEM(list, i))) return false;
    return PyList_GET_SIZE(list) || pack_null(self, SAW_NONE);
}

static PyObject *pack_lists(tow_invocation *invocation, PyObject *args) {
    PyObject *array, *missing;
    long long total;
    if (!PyArg_ParseTuple(args, "OLO", &array, &total, &missing)) return NULL;
    const Py_buffer *const lists = tow_py_objects(invocation, array);
    packer self;
    if (!lists || !tow_py_require(total >= 0 && total < INT64_MAX / 16, "a count of items") ||
        !start(&self, invocation, total, missing))
        return NULL;
    for (int64_t row = 0; row < lists->shape[0]; row++) {
        tow_py_prefetch_after(lists, row);
        if (!tow_py_may_go_on(row) || !pack_list(&self, tow_py_object_at(lists, row))) return NULL;
    }
    return finish(&self, self.text.null_count);
}

/* None for a null. */
static PyObject *call_on(PyObject *function, tow_span text) {
    if (text.size < 0) Py_RETURN_NONE;
    PyObject *const string = tow_py_new_string(text);
    PyObject *const result = string ? PyObject_CallOneArg(function, string) : NULL;
    Py_XDECREF(string);
    return result;
}

/* The groups of the string's match, or None. */
static PyObject *find_groups(PyObject *search, PyObject *method_name, tow_span text) {
    PyObject *const match = call_on(search, text);
    if (!match || match == Py_None) return match;
    PyObject *const groups = PyObject_CallMethodNoArgs(match, method_name);
    Py_DECREF(match);
    return groups;
}

static bool pack_groups(packer *packers, int count, PyObject *groups) {
    const bool fits = groups == Py_None || (PyTuple_Check(groups) && Py_SIZE(groups) == count);
    if (!tow_py_require(fits, "as many groups as it was told")) return false;
    for (int i = 0; i < count; i++)
        if (!pack(&packers[i], groups == Py_None ? groups : PyTuple_GET_ITEM(groups, i)))
            return false;
    return true;
}

static PyObject *pack_matches(tow_invocation *invocation, PyObject *args) {
    PyObject *text_object, *search;
    int count;
    tow_column text;
    packer *packers;
    if (!PyArg_ParseTuple(args, "OOi", &text_object, &search, &count) ||
        !tow_py_text(invocation, text_object, &text) ||
        !tow_py_check(invocation, TOW_ALLOCATE(&invocation->call, packers, count)))
        return NULL;
    const int64_t length = tow_column_length(text);
    for (int i = 0; i < count; i++)
        if (!start(&packers[i], invocation, length, NULL)) return NULL;

    PyObject *const method_name = PyUnicode_InternFromString("groups");
    tow_text_rows rows = tow_text_rows_in(text.chunks, 0);
    bool is_fine = method_name != NULL;
    for (int64_t row = 0; is_fine && row < length; row++) {
        PyObject *const groups = find_groups(search, method_name, tow_text_rows_next(&rows));
        is_fine = groups && pack_groups(packers, count, groups) && tow_py_may_go_on(row);
        Py_XDECREF(groups);
    }
    Py_XDECREF(method_name);

    PyObject *columns = is_fine ? PyList_New(count) : NULL;
    for (int i = 0; columns && i < count; i++) {
        PyObject *const column = finish(&packers[i], packers[i].text.null_count);
        PyList_SET_ITEM(columns, i, column);
        if (!column) Py_CLEAR(columns);
    }
    return columns;
}

static PyObject *pack_results(tow_invocation *invocation, PyObject *args) {
    PyObject *text_object, *function;
    tow_column text;
    packer self;
    if (!PyArg_ParseTuple(args, "OO", &text_object, &function) ||
        !tow_py_text(invocation, text_object, &text) ||
        !start(&self, invocation, tow_column_length(text), NULL))
        return NULL;
    tow_text_rows rows = tow_text_rows_in(text.chunks, 0);
    for (int64_t row = 0; row < self.rows; row++) {
        PyObject *const result = call_on(function, tow_text_rows_next(&rows));
        const bool is_fine = result && pack(&self, result) && tow_py_may_go_on(row);
        Py_XDECREF(result);
        if (!is_fine) return NULL;
    }
    return finish(&self, self.text.null_count);
}

static inline bool are_equal(PyObject *a, PyObject *b) {
    return PyUnicode_GET_LENGTH(a) == PyUnicode_GET_LENGTH(b) && PyUnicode_Compare(a, b) == 0;
}

/* Marks the nulls, or with a string in `sought` the rows that equal it. */
static PyObject *mark_objects(tow_invocation *invocation, PyObject *args) {
    PyObject *array, *sought, *missing, *out_object;
    if (!PyArg_ParseTuple(args, "OOOO", &array, &sought, &missing, &out_object) ||
        !tow_py_require(sought == Py_None || PyUnicode_CheckExact(sought), "a string or None"))
        return NULL;
    const Py_buffer *const objects = tow_py_objects(invocation, array);
    uint8_t *const out = objects ? tow_py_output(invocation, out_object, objects->shape[0]) : NULL;
    if (!out) return NULL;
    for (int64_t row = 0; row < objects->shape[0]; row++) {
        tow_py_prefetch_after(objects, row);
        PyObject *const item = tow_py_object_at(objects, row);
        const bool is_string = PyUnicode_CheckExact(item);
        if (!is_string && !null_kind(item, missing)) {
            tow_py_decline(TOW_FOR_DTYPE, "objects other than strings");
            return NULL;
        }
        out[row] = sought == Py_None ? !is_string : is_string && are_equal(item, sought);
    }
    Py_RETURN_NONE;
}

int tow_py_add_objects(PyObject *module) {
    static tow_py_function functions[] = {
        {.name = "mark_objects", .run = mark_objects},
        {.name = "pack_lists", .run = pack_lists},
        {.name = "pack_matches", .run = pack_matches},
        {.name = "pack_results", .run = pack_results},
        {.name = "pack_strings", .run = pack_strings},
        {0},
    };
    return tow_py_add_functions(module, functions);
}

/* The steps of a plan that runs a function on every group or window. */
#include "arguments.h"

#include "ops/segment.h"

typedef struct segmented {
    tow_segments segments;
    const Py_buffer *values;
    bool are_apart; /* Whether each segment begins at or after the end of the one before. */
} segmented;

/* From (values, begins, ends). */
static bool read_segmented(tow_invocation *invocation, PyObject *object, int64_t width,
                           segmented *read) {
    PyObject *values, *begins_object, *ends_object;
    if (!PyArg_Parse(object, "(OOO)", &values, &begins_object, &ends_object)) return false;
    read->values = tow_py_flat(invocation, values, width);
    const Py_buffer *const begins = read->values ? tow_py_flat(invocation, begins_object, 8) : NULL;
    const Py_buffer *const ends = begins ? tow_py_flat(invocation, ends_object, 8) : NULL;
    if (!ends || !tow_py_require(begins->len == ends->len, "an end for each beginning"))
        return false;
    tow_segments segments = {begins->buf, ends->buf, begins->shape[0], 0, 0};
    bool are_apart = true;
    for (int64_t i = 0, last_end = 0; i < segments.count; i++) {
        const int64_t begin = segments.begins[i], end = segments.ends[i];
        const bool is_inside = begin >= 0 && begin <= end && end <= read->values->shape[0];
        if (!tow_py_require(is_inside && tow_add(segments.total, end - begin, &segments.total),
                            "segments within the values"))
            return false;
        segments.longest = tow_max(segments.longest, end - begin);
        are_apart &= begin >= last_end;
        last_end = end;
    }
    read->segments = segments;
    read->are_apart = are_apart;
    return true;
}

static PyObject *segments_fold(tow_invocation *invocation, PyObject *args) {
    PyObject *object, *out;
    int fold, of_floats, must_not_warn, accumulates;
    segmented input;
    if (!PyArg_ParseTuple(args, "OipppO", &object, &fold, &of_floats, &must_not_warn, &accumulates,
                          &out) ||
        !read_segmented(invocation, object, 8, &input) ||
        !tow_py_require(fold >= 0 && fold < TOW_FOLD_COUNT, "a fold") ||
        !tow_py_require(input.are_apart || !accumulates, "segments that do not overlap"))
        return NULL;
    const int64_t size = accumulates ? input.values->len : input.segments.count * 8;
    const tow_folding folding = {(tow_segment_fold)fold, of_floats, input.values->buf,
                                 tow_py_output(invocation, out, size), must_not_warn};
    if (!folding.out ||
        !TOW_PY_RUN(invocation, (accumulates ? tow_segments_accumulate : tow_segments_reduce)(
                                    &invocation->call, &input.segments, folding)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *segments_count(tow_invocation *invocation, PyObject *args) {
    PyObject *object, *out;
    segmented input;
    if (!PyArg_ParseTuple(args, "OO", &object, &out) ||
        !read_segmented(invocation, object, 1, &input))
        return NULL;
    int64_t *const counts = tow_py_output(invocation, out, input.segments.count * 8);
    if (!counts || !TOW_PY_RUN(invocation, tow_segments_count(&invocation->call, &input.segments,
                                                              input.values->buf, counts)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *segments_select(tow_invocation *invocation, PyObject *args) {
    PyObject *object, *ranks_object, *out;
    segmented input;
    if (!PyArg_ParseTuple(args, "OOO", &object, &ranks_object, &out) ||
        !read_segmented(invocation, object, 8, &input))
        return NULL;
    const Py_buffer *const ranks = tow_py_flat(invocation, ranks_object, 8);
    if (!ranks || !tow_py_require(ranks->shape[0] == input.segments.count, "a rank a segment"))
        return NULL;
    double (*const pairs)[2] = tow_py_output(invocation, out, input.segments.count * 16);
    if (!pairs ||
        !TOW_PY_RUN(invocation, tow_segments_select(&invocation->call, &input.segments,
                                                    input.values->buf, ranks->buf, pairs)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *segments_pack(tow_invocation *invocation, PyObject *args) {
    PyObject *object, *out;
    segmented input;
    if (!PyArg_ParseTuple(args, "OO", &object, &out) ||
        !read_segmented(invocation, object, 0, &input))
        return NULL;
    const int64_t width = input.values->itemsize;
    int64_t size;
    if (!tow_py_require(tow_multiply(input.segments.total, width, &size), "a result that fits"))
        return NULL;
    void *const packed = tow_py_output(invocation, out, size);
    if (!packed || !TOW_PY_RUN(invocation, tow_segments_pack(&invocation->call, &input.segments,
                                                             input.values->buf, width, packed)))
        return NULL;
    Py_RETURN_NONE;
}

int tow_py_add_segment_ops(PyObject *module) {
    static tow_py_function functions[] = {
        {.name = "segments_fold", .run = segments_fold},
        {.name = "segments_count", .run = segments_count},
        {.name = "segments_select", .run = segments_select},
        {.name = "segments_pack", .run = segments_pack},
        {0},
    };
    return tow_py_add_functions(module, functions);
}

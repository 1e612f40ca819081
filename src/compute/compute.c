#include "compute/compute.h"

#include <fenv.h>
#include <inttypes.h>
#include <stdio.h>

#include "array/walk.h"
#include "ops/copy.h"

enum { MOST_SOURCES = TOW_MOST_INPUTS + 1 }; /* With a mask. */

typedef struct shape_text {
    char letters[96];
} shape_text;

/* As Python writes a tuple. A long one is cut. */
static shape_text spell(const int64_t *lengths, int ndim) {
    shape_text text = {"("};
    size_t used = 1;
    for (int axis = 0; axis < ndim && used < sizeof text.letters; axis++)
        used += (size_t)snprintf(text.letters + used, sizeof text.letters - used, "%s%" PRId64,
                                 axis ? ", " : "", lengths[axis]);
    if (used < sizeof text.letters)
        snprintf(text.letters + used, sizeof text.letters - used, "%s)", ndim == 1 ? "," : "");
    return text;
}

static tow_status check_fit(tow_call *call, const tow_array *source, const tow_array *out) {
    if (tow_array_broadcasts_to(source, out)) return TOW_OK;
    return TOW_REFUSE(&call->error, "cannot broadcast the shape %s into the shape %s",
                      spell(source->shape, source->ndim).letters,
                      spell(out->shape, out->ndim).letters);
}

tow_status tow_compute_new(tow_call *call, const tow_array *description, tow_array **out) {
    if (tow_device_space(description->device) == TOW_SPACE_PINNED)
        return tow_card_backend.allocate(call, description, out);
    tow_site site;
    TOW_TRY(tow_site_of(call, &description, 1, &site));
    return site.backend->allocate(call, description, out);
}

tow_status tow_compute_copy(tow_call *call, const tow_array *from, tow_dtype dtype,
                            bool keeps_order, tow_array **out) {
    tow_site site;
    TOW_TRY(tow_site_of(call, &from, 1, &site));
    TOW_TRY(tow_check_cast(from->dtype, dtype, &call->error));
    const tow_array description = {
        .shape = from->shape, .ndim = from->ndim, .dtype = dtype, .device = site.device};
    tow_array *copy;
    TOW_TRY(site.backend->allocate(call, &description, &copy));
    if (keeps_order) tow_array_lay_out(copy, &from, 1);
    return tow_array_deliver(site.backend->copy(call, copy, from), copy, out);
}

/* Whether each item of `source` lies exactly where the item of `out` that it goes into does. */
static bool is_in_step(const tow_array *source, const tow_array *out) {
    bool same = source->data == out->data && source->dtype == out->dtype;
    for (int axis = 0; same && axis < out->ndim; axis++)
        same = out->shape[axis] == 1 ||
               tow_broadcast_stride(source, out->ndim, axis) == out->strides[axis];
    return same;
}

/* Sets `copy` if writing to `out` could change an item of `source` before it is read. */
static tow_status set_aside(tow_call *call, tow_site site, const tow_array *source,
                            const tow_array *out, tow_array **copy) {
    if (!site.backend->may_overlap(source, out) || is_in_step(source, out)) return TOW_OK;
    return tow_compute_copy(call, source, source->dtype, true, copy);
}

tow_status tow_compute_assign(tow_call *call, const tow_array *to, const tow_array *from) {
    tow_array source = *from;
    for (; source.ndim > to->ndim && source.shape[0] == 1; source.ndim--) {
        source.shape++;
        source.strides++;
    }
    tow_site site;
    TOW_TRY(tow_site_for_writing(call, (const tow_array *[]){to, &source}, 2, &site));
    TOW_TRY(check_fit(call, &source, to));
    TOW_TRY(tow_check_cast(source.dtype, to->dtype, &call->error));
    if (is_in_step(&source, to)) return TOW_OK;
    tow_array *copy = NULL;
    TOW_TRY(set_aside(call, site, &source, to, &copy));
    const tow_status status = site.backend->copy(call, to, copy ? copy : &source);
    tow_array_free(copy);
    return status;
}

static tow_status measure_join(tow_call *call, const tow_array *const *parts, int count, int axis,
                               int64_t *shape) {
    const tow_array *const first = parts[0];
    for (int i = 0; i < first->ndim; i++) shape[i] = i == axis ? 0 : first->shape[i];
    for (const tow_array *const *part = parts; part < parts + count; part++) {
        bool fits = (*part)->ndim == first->ndim;
        for (int i = 0; fits && i < first->ndim; i++)
            fits = i == axis ? tow_add(shape[i], (*part)->shape[i], &shape[i])
                             : shape[i] == (*part)->shape[i];
        if (!fits)
            return TOW_REFUSE(&call->error, "the shapes %s and %s cannot be joined along axis %d",
                              spell(first->shape, first->ndim).letters,
                              spell((*part)->shape, (*part)->ndim).letters, axis);
    }
    return TOW_OK;
}

tow_status tow_compute_join(tow_call *call, const tow_array *const *parts, int count, int axis,
                            tow_dtype dtype, tow_array **out) {
    tow_dtype common = TOW_BOOL;
    for (int i = 0; i < count; i++) common = tow_dtype_promote(common, parts[i]->dtype);
    if (dtype == TOW_ANY_DTYPE) dtype = common;
    if (!tow_dtype_keeps_kind(common, dtype))
        return TOW_DECLINE(&call->error, "arrays of %s cannot be joined as %s",
                           tow_dtype_name(common), tow_dtype_name(dtype));
    tow_site site;
    int64_t shape[TOW_MAX_DIMENSIONS];
    TOW_TRY(tow_site_of(call, parts, count, &site));
    TOW_TRY(measure_join(call, parts, count, axis, shape));
    const tow_array description = {
        .shape = shape, .ndim = parts[0]->ndim, .dtype = dtype, .device = site.device};
    tow_array *joined;
    TOW_TRY(site.backend->allocate(call, &description, &joined));
    tow_array_lay_out(joined, parts, count);

    tow_status status = TOW_OK;
    int64_t start = 0;
    for (int i = 0; i < count && status == TOW_OK; start += parts[i++]->shape[axis]) {
        if (tow_array_size(parts[i]) == 0) continue;
        tow_array slot = *joined;
        slot.data = (char *)joined->data + start * joined->strides[axis];
        slot.shape = parts[i]->shape;
        status = site.backend->copy(call, &slot, parts[i]);
    }
    return tow_array_deliver(status, joined, out);
}

tow_status tow_compute_check_flags(tow_call *call, const tow_operation *operation) {
    if (!call->float_flags) return TOW_OK;
    if (!(tow_functions[operation->function].traits & TOW_RAISES)) call->float_flags = 0;
    if (operation->function == TOW_FN_POW && tow_dtype_is_integer(operation->operand) &&
        call->float_flags & FE_INVALID)
        return TOW_REFUSE(&call->error, "integers to negative integer powers are not allowed");
    return TOW_OK;
}

/* Lists the inputs and then any mask, and gives how many there are. */
static int list_sources(const tow_operation *operation, const tow_array *const *inputs,
                        const tow_array *mask, const tow_array **sources) {
    const int arity = tow_function_arity(operation->function);
    for (int i = 0; i < arity; i++) sources[i] = inputs[i];
    sources[arity] = mask;
    return arity + (mask != NULL);
}

tow_status tow_compute_map_into(tow_call *call, const tow_operation *operation,
                                const tow_array *const *inputs, const tow_array *mask,
                                const tow_array *out) {
    const tow_array *arrays[1 + MOST_SOURCES] = {out}, **const sources = arrays + 1;
    const int count = list_sources(operation, inputs, mask, sources);
    tow_site site;
    TOW_TRY(tow_site_for_writing(call, arrays, 1 + count, &site));
    if (!tow_dtype_keeps_kind(operation->result, out->dtype))
        return TOW_DECLINE(&call->error, "%s gives %s, which an array of %s cannot hold",
                           tow_functions[operation->function].name,
                           tow_dtype_name(operation->result), tow_dtype_name(out->dtype));
    for (int i = 0; i < count; i++) TOW_TRY(check_fit(call, sources[i], out));

    tow_array *copies[MOST_SOURCES] = {0};
    tow_status status = TOW_OK;
    for (int i = 0; i < count && status == TOW_OK; i++) {
        status = set_aside(call, site, sources[i], out, &copies[i]);
        if (copies[i]) sources[i] = copies[i];
    }
    if (status == TOW_OK)
        status = site.backend->map(call, operation, sources, mask ? sources[count - 1] : NULL, out);
    for (int i = 0; i < count; i++) tow_array_free(copies[i]);
    return status == TOW_OK ? tow_compute_check_flags(call, operation) : status;
}

static tow_status find_shape(tow_call *call, const tow_array *const *sources, int count,
                             tow_shape *shape) {
    shape->ndim = 0;
    for (int i = 0; i < count; i++) {
        if (tow_shape_broadcast(shape, sources[i])) continue;
        shape->ndim = 0;
        for (int before = 0; before < i; before++) tow_shape_broadcast(shape, sources[before]);
        return TOW_REFUSE(&call->error, "the shapes %s and %s cannot be broadcast together",
                          spell(shape->lengths, shape->ndim).letters,
                          spell(sources[i]->shape, sources[i]->ndim).letters);
    }
    return TOW_OK;
}

tow_status tow_compute_map(tow_call *call, const tow_operation *operation,
                           const tow_array *const *inputs, const tow_array *mask, tow_array **out) {
    const tow_array *sources[MOST_SOURCES];
    const int count = list_sources(operation, inputs, mask, sources);
    tow_site site;
    tow_shape shape;
    TOW_TRY(tow_site_of(call, sources, count, &site));
    TOW_TRY(find_shape(call, sources, count, &shape));
    const tow_array description = {.shape = shape.lengths,
                                   .ndim = shape.ndim,
                                   .dtype = operation->result,
                                   .device = site.device};
    tow_array *result;
    TOW_TRY(site.backend->allocate(call, &description, &result));
    tow_array_lay_out(result, sources, count);

    const tow_array zero = tow_scalar_array(&(uint8_t){0}, TOW_U8);
    tow_status status = mask ? site.backend->copy(call, result, &zero) : TOW_OK;
    if (status == TOW_OK) status = site.backend->map(call, operation, inputs, mask, result);
    if (status == TOW_OK) status = tow_compute_check_flags(call, operation);
    return tow_array_deliver(status, result, out);
}

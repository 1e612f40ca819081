#include "array/walk.h"

#include <stdlib.h>

#include "base/integer.h"

bool tow_shape_broadcast(tow_shape *shape, const tow_array *array) {
    const int added = array->ndim - shape->ndim;
    if (added > 0) {
        for (int axis = array->ndim - 1; axis >= 0; axis--)
            shape->lengths[axis] = axis < added ? 1 : shape->lengths[axis - added];
        shape->ndim = array->ndim;
    }
    int64_t *const lengths = shape->lengths + (shape->ndim - array->ndim);
    for (int axis = 0; axis < array->ndim; axis++) {
        if (lengths[axis] == 1) lengths[axis] = array->shape[axis];
        if (array->shape[axis] != 1 && array->shape[axis] != lengths[axis]) return false;
    }
    return true;
}

bool tow_array_broadcasts_to(const tow_array *array, const tow_array *whole) {
    const int added = whole->ndim - array->ndim;
    for (int axis = 0; added >= 0 && axis < array->ndim; axis++)
        if (array->shape[axis] != 1 && array->shape[axis] != whole->shape[added + axis])
            return false;
    return added >= 0;
}

typedef enum verdict { UNDECIDED, FASTER, NOT_FASTER } verdict;

static verdict compare_axes(int ndim, const tow_array *const *arrays, int count, int axis,
                            int other) {
    verdict found = UNDECIDED;
    for (int i = 0; i < count && found != NOT_FASTER; i++) {
        const int64_t stride = llabs(tow_broadcast_stride(arrays[i], ndim, axis));
        const int64_t other_stride = llabs(tow_broadcast_stride(arrays[i], ndim, other));
        if (stride && other_stride) found = stride < other_stride ? FASTER : NOT_FASTER;
    }
    return found;
}

/* Lists `ndim` axes, fastest first, as NumPy's order "K" does: in C order, except where all of the
 * arrays that move along two axes agree on the opposite. It is an insertion sort, which looks past
 * the axes that it cannot compare. */
static void order_axes(int ndim, const tow_array *const *arrays, int count, int *order) {
    for (int placed = 0; placed < ndim; placed++) {
        const int axis = ndim - 1 - placed;
        int place = placed;
        for (int i = placed - 1; i >= 0; i--) {
            const verdict found = compare_axes(ndim, arrays, count, axis, order[i]);
            if (found == NOT_FASTER) break;
            if (found == FASTER) place = i;
        }
        for (int i = placed; i > place; i--) order[i] = order[i - 1];
        order[place] = axis;
    }
}

void tow_array_lay_out(tow_array *fresh, const tow_array *const *models, int count) {
    if (fresh->ndim < 2 || tow_array_size(fresh) == 0) return;
    int order[TOW_MAX_DIMENSIONS];
    order_axes(fresh->ndim, models, count, order);
    int64_t *const strides = (int64_t *)fresh->strides;
    int64_t step = tow_dtype_width(fresh->dtype);
    for (int i = 0; i < fresh->ndim; i++) {
        strides[order[i]] = step;
        step *= fresh->shape[order[i]];
    }
}

typedef struct extent {
    uintptr_t first, end;
} extent;

static extent extent_of(const tow_array *array) {
    extent bytes = {(uintptr_t)array->data, (uintptr_t)array->data};
    if (tow_array_size(array) == 0) return bytes;
    bytes.end += (uintptr_t)tow_dtype_width(array->dtype);
    for (int axis = 0; axis < array->ndim; axis++) {
        const int64_t reach = array->strides[axis] * (array->shape[axis] - 1);
        *(reach < 0 ? &bytes.first : &bytes.end) += (uintptr_t)reach;
    }
    return bytes;
}

bool tow_array_may_overlap(const tow_array *a, const tow_array *b) {
    const extent first = extent_of(a), second = extent_of(b);
    return first.first < second.end && second.first < first.end;
}

bool tow_array_lies_within(const tow_array *part, const tow_array *whole) {
    const extent inner = extent_of(part), outer = extent_of(whole);
    return inner.first == inner.end || (outer.first <= inner.first && inner.end <= outer.end);
}

static bool continues(const tow_walk_axis *faster, const tow_walk_axis *axis, int count) {
    for (int i = 0; i < count; i++) {
        int64_t next;
        if (!tow_multiply(faster->strides[i], faster->length, &next) || next != axis->strides[i])
            return false;
    }
    return true;
}

void tow_walk_init(tow_walk *walk, const tow_array *const *arrays, int count, int leaders) {
    const int ndim = arrays[0]->ndim;
    int order[TOW_MAX_DIMENSIONS];
    order_axes(ndim, arrays, leaders, order);
    walk->count = count;
    walk->ndim = 0;
    for (int i = 0; i < ndim; i++) {
        tow_walk_axis axis = {.length = arrays[0]->shape[order[i]]};
        if (axis.length == 1) continue;
        for (int array = 0; array < count; array++)
            axis.strides[array] = tow_broadcast_stride(arrays[array], ndim, order[i]);
        if (walk->ndim > 0 && continues(&walk->axes[walk->ndim - 1], &axis, count))
            walk->axes[walk->ndim - 1].length *= axis.length;
        else
            walk->axes[walk->ndim++] = axis;
    }
}

tow_walk_axis tow_walk_remove(tow_walk *walk, int axis) {
    if (axis >= walk->ndim) return (tow_walk_axis){.length = 1};
    const tow_walk_axis removed = walk->axes[axis];
    walk->ndim--;
    for (int i = axis; i < walk->ndim; i++) walk->axes[i] = walk->axes[i + 1];
    return removed;
}

int64_t tow_walk_size(const tow_walk *walk) {
    int64_t size = 1;
    for (int axis = 0; axis < walk->ndim; axis++) size *= walk->axes[axis].length;
    return size;
}

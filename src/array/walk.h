/* Visits the items of several arrays of one shape together, in the order of their memory. */
#ifndef TOW_ARRAY_WALK_H
#define TOW_ARRAY_WALK_H

#include "array/array.h"
#include "array/run.h"
#include "kernels/function.h"

enum { TOW_WALK_ARRAYS = TOW_MOST_INPUTS + 2 }; /* With a mask and a result. */

typedef struct tow_shape {
    int32_t ndim;
    int64_t lengths[TOW_MAX_DIMENSIONS];
} tow_shape;

/* Widens `shape` until `array` broadcasts to it. False if no shape will do for both. */
bool tow_shape_broadcast(tow_shape *shape, const tow_array *array);

/* Whether `array` broadcasts to exactly the shape of `whole`. */
bool tow_array_broadcasts_to(const tow_array *array, const tow_array *whole);

/* The stride of `array` along one of the `ndim` axes that it broadcasts to. */
static inline int64_t tow_broadcast_stride(const tow_array *array, int ndim, int axis) {
    const int own = axis - (ndim - array->ndim);
    return own < 0 || array->shape[own] == 1 ? 0 : array->strides[own];
}

/* Gives an array that is new, and in C order, the order of axes that `models` have. */
void tow_array_lay_out(tow_array *fresh, const tow_array *const *models, int count);

/* False only if they surely share no byte. */
bool tow_array_may_overlap(const tow_array *a, const tow_array *b);

/* Whether no byte of `part` lies before the first of `whole`, or past its last. */
bool tow_array_lies_within(const tow_array *part, const tow_array *whole);

typedef struct tow_walk_axis {
    int64_t length;
    int64_t strides[TOW_WALK_ARRAYS];
} tow_walk_axis;

typedef struct tow_walk {
    int count; /* Of the arrays. */
    int ndim;
    /* The fastest first. Axes of one item are left out, and axes that continue one another in every
     * array are merged. */
    tow_walk_axis axes[TOW_MAX_DIMENSIONS];
} tow_walk;

/* The others broadcast to the shape of the first array, which has items. The first `leaders` decide
 * the order. */
void tow_walk_init(tow_walk *walk, const tow_array *const *arrays, int count, int leaders);

/* Takes an axis out. One that the walk lacks has a single item. */
tow_walk_axis tow_walk_remove(tow_walk *walk, int axis);

int64_t tow_walk_size(const tow_walk *walk);

/* Adds each array's offset for the item with that number, in the walk's order. */
static inline void tow_walk_locate(const tow_walk *walk, int64_t index, int64_t *offsets) {
    for (int i = 0; index > 0; i++) {
        const tow_walk_axis *const axis = &walk->axes[i];
        const int64_t place = index < axis->length ? index : index % axis->length;
        index = index < axis->length ? 0 : index / axis->length;
        for (int array = 0; array < walk->count; array++)
            offsets[array] += place * axis->strides[array];
    }
}

#endif

/* Axes that continue one another are merged. The result's fastest axis and one other are then cut
 * into tiles, which the threads share. A tile is a band of whole rows, unless the source runs
 * faster down the other axis: then it is a square whose source lines stay in the cache until each
 * is used up. */
#include "ops/copy.h"

#include <stdlib.h>

#include "array/walk.h"

enum {
    SQUARE_SIDE = 64,
    SHORT_ROW = 16, /* Rows shorter than this cost more to start than to copy. */
};

typedef struct axis {
    int64_t length;
    int64_t from_stride;
    int64_t to_stride;
    int64_t tile; /* The items that one tile spans. */
} axis;

typedef struct copy_job {
    tow_run to;
    tow_run from;
    int count;
    /* The fastest first. Runs go along axis 0, and only that and axis 1 have tiles of over 1. */
    axis axes[TOW_MAX_DIMENSIONS];
} copy_job;

static void merge_axes(copy_job *job, const tow_array *to, const tow_array *from) {
    tow_walk walk;
    tow_walk_init(&walk, (const tow_array *[]){to, from}, 2, 1);
    job->count = 0;
    while (walk.ndim > 0 || job->count < 2) {
        const tow_walk_axis next = tow_walk_remove(&walk, 0);
        job->axes[job->count++] = (axis){next.length, next.strides[1], next.strides[0], 1};
    }
}

static void exchange(axis *a, axis *b) {
    const axis first = *a;
    *a = *b;
    *b = first;
}

static void cut_tiles(copy_job *job, int64_t step) {
    axis *const across = &job->axes[0], *const down = &job->axes[1];
    const bool is_short = across->length < SHORT_ROW;
    for (axis *other = down + 1; other < job->axes + job->count; other++)
        if (is_short ? other->length > down->length
                     : llabs(other->from_stride) < llabs(down->from_stride))
            exchange(down, other);

    const bool transposed = down->length > 1 && down->from_stride != 0 &&
                            llabs(down->from_stride) < llabs(across->from_stride);
    const int64_t area =
        is_short || transposed ? tow_min(step, (int64_t)SQUARE_SIDE * SQUARE_SIDE) : step;
    across->tile =
        tow_min(across->length, transposed ? tow_max(SQUARE_SIDE, area / down->length) : area);
    down->tile = tow_min(down->length, tow_max(area / across->tile, 1));
    if (is_short && down->tile > across->tile) exchange(across, down);
}

static void copy_tile(const copy_job *job, int64_t tile) {
    tow_run to = job->to, from = job->from;
    int64_t spans[2] = {0};
    for (int i = 0; i < job->count; i++) {
        const axis *const along = &job->axes[i];
        const int64_t tiles = tow_divide_up(along->length, along->tile);
        const int64_t start = tile % tiles * along->tile;
        tile /= tiles;
        to.first += start * along->to_stride;
        from.first += start * along->from_stride;
        if (i < 2) spans[i] = tow_min(along->tile, along->length - start);
    }
    for (int64_t row = 0; row < spans[1]; row++) {
        tow_run row_to = to, row_from = from;
        row_to.first += row * job->axes[1].to_stride;
        row_from.first += row * job->axes[1].from_stride;
        tow_run_copy(row_to, row_from, spans[0]);
    }
}

static tow_status copy_piece(void *job, tow_piece piece) {
    for (int64_t tile = piece.begin; tile < piece.end; tile++) copy_tile(job, tile);
    return TOW_OK;
}

tow_status tow_copy_into(tow_call *call, const tow_array *to, const tow_array *from, bool swapped) {
    if (tow_array_size(to) == 0) return TOW_OK;
    copy_job job;
    merge_axes(&job, to, from);
    cut_tiles(&job, call->step);
    job.to = (tow_run){to->data, job.axes[0].to_stride, to->dtype, false};
    job.from = (tow_run){from->data, job.axes[0].from_stride, from->dtype, swapped};

    int64_t tiles = 1;
    for (int i = 0; i < job.count; i++)
        tiles *= tow_divide_up(job.axes[i].length, job.axes[i].tile);
    const int64_t tiles_in_piece = tow_divide_up(call->step, job.axes[0].tile * job.axes[1].tile);
    return tow_parallel_for(&call->caller, tiles, tiles_in_piece, copy_piece, &job);
}

tow_status tow_check_cast(tow_dtype from, tow_dtype to, tow_error *error) {
    TOW_TRY(tow_array_check_dtype(to, error));
    if (tow_dtype_kind(from) != TOW_KIND_COMPLEX || tow_dtype_kind(to) == TOW_KIND_COMPLEX ||
        to == TOW_BOOL)
        return TOW_OK;
    return TOW_DECLINE(
        error, "a cast from %s to %s would drop the imaginary parts: take the real parts first",
        tow_dtype_name(from), tow_dtype_name(to));
}

tow_status tow_copy(tow_call *call, const tow_array *source, bool swapped, tow_dtype dtype,
                    tow_array **out) {
    if (!tow_device_is_host(source->device))
        return TOW_REFUSE(&call->error, "a copy is needed, but the array is on a device that "
                                        "towpath cannot read: make the copy in its own library");
    if (dtype == TOW_ANY_DTYPE) dtype = source->dtype;
    TOW_TRY(tow_check_cast(source->dtype, dtype, &call->error));
    tow_array *copy;
    TOW_TRY(tow_array_new(dtype, source->ndim, source->shape, &copy, &call->error));
    return tow_array_deliver(tow_copy_into(call, copy, source, swapped), copy, out);
}

tow_status tow_array_copy(const tow_array *array, tow_dtype dtype, tow_array **out,
                          tow_error *error) {
    tow_call call;
    tow_call_init(&call);
    return tow_call_finish(&call, tow_copy(&call, array, false, dtype, out), error);
}

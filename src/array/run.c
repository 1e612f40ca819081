#include "array/run.h"

#include "base/integer.h"
#include "kernels/block.h"
#include "kernels/kernels.h"

typedef struct scratch {
    _Alignas(64) double _Complex items[TOW_BLOCK];
} scratch;

static void move(tow_run to, tow_run from, int64_t count) {
    const tow_items items = {from.first, from.stride, tow_dtype_width(from.dtype)};
    tow_kernels()->cast->move(to.first, to.stride, items, count);
}

/* Whether a cast kernel can use it where it is. */
static bool is_plain(tow_run run) {
    const int64_t width = tow_dtype_width(run.dtype);
    return !run.swapped && run.stride == width && ((uintptr_t)run.first & (width - 1)) == 0;
}

static tow_run make_plain(tow_run run, int64_t count, scratch *room) {
    if (is_plain(run)) return run;
    const tow_run plain = tow_run_of(room, run.dtype);
    move(plain, run, count);
    const int64_t parts = tow_dtype_kind(run.dtype) == TOW_KIND_COMPLEX ? 2 : 1;
    if (run.swapped)
        tow_kernels()->cast->swap_bytes(plain.first, plain.stride / parts, count * parts);
    return plain;
}

static void copy_block(tow_run to, tow_run from, int64_t count) {
    scratch narrow, wide;
    from = make_plain(from, count, &narrow);
    if (from.dtype != to.dtype) {
        const tow_caster *const *const casters = tow_kernels()->cast->casters;
        const tow_caster *const source = casters[from.dtype];
        source->widen(&wide, from.first, count);
        from = is_plain(to) ? to : tow_run_of(&narrow, to.dtype);
        casters[to.dtype]->narrow_from[source->wide](from.first, &wide, count);
    }
    if (from.first != to.first) move(to, from, count);
}

void tow_run_copy(tow_run to, tow_run from, int64_t count) {
    if (from.dtype == to.dtype && !from.swapped) {
        move(to, from, count);
        return;
    }
    for (int64_t done = 0; done < count; done += TOW_BLOCK)
        copy_block(tow_run_from(to, done), tow_run_from(from, done),
                   tow_min(TOW_BLOCK, count - done));
}

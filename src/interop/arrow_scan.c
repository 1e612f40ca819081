/* Each rule looks at a block of rows, with their integers widened to 64 bits. It gives each row a
 * verdict, whose top bit is set if the row is bad. The verdicts are differences joined by OR, not
 * comparisons, so they vectorise on any x86-64, except where a rule looks a bound up in a table.
 * Only a block with a bad verdict is looked at row by row. */
#include "interop/arrow_scan.h"

#include <inttypes.h>

#include "kernels/kernels.h"

typedef struct scan scan;
typedef void rule_fn(const scan *self, int64_t first, int64_t count, uint64_t *restrict verdicts);

struct scan {
    const tow_level *level;
    rule_fn *rule;
    const char *fault;
    bool skips_nulls;               /* The values of null rows are undefined. */
    uint64_t bounds[UINT8_MAX + 1]; /* In a union, one for each byte that a type id could be. */
    _Atomic int64_t first_bad;
    _Atomic bool excused;
};

/* A verdict that is bad unless 0 <= value <= highest. `highest` is at least -1. */
static inline uint64_t within(uint64_t value, uint64_t highest) {
    return value | (highest - value);
}

/* `count` is at most one more than a block. */
static void widen(const void *items, tow_dtype dtype, int64_t first, int64_t count, uint64_t *out) {
    const int64_t width = tow_dtype_width(dtype);
    const void *start = (const char *)items + first * width;
    uint64_t aligned[TOW_BLOCK + 1];
    if ((uintptr_t)start & (uintptr_t)(width - 1))
        start = memcpy(aligned, start, (size_t)(count * width));
    tow_kernels()->convert->from[dtype]->to[TOW_AS_I64](out, start, count);
}

static void widen_offsets(const tow_level *level, int buffer, int64_t first, int64_t count,
                          uint64_t *out) {
    const tow_dtype dtype = level->format.width == 4 ? TOW_I32 : TOW_I64;
    widen(level->array->buffers[buffer], dtype, first, count, out);
}

static void judge_offsets(const scan *self, int64_t first, int64_t count,
                          uint64_t *restrict verdicts) {
    uint64_t offsets[TOW_BLOCK + 1];
    widen_offsets(self->level, 1, first, count + 1, offsets);
    for (int64_t i = 0; i < count; i++)
        verdicts[i] = offsets[i + 1] | (offsets[i + 1] - offsets[i]);
}

static void judge_list_views(const scan *self, int64_t first, int64_t count,
                             uint64_t *restrict verdicts) {
    const uint64_t items = (uint64_t)self->level->array->children[0]->length;
    uint64_t sizes[TOW_BLOCK];
    widen_offsets(self->level, 1, first, count, verdicts);
    widen_offsets(self->level, 2, first, count, sizes);
    for (int64_t i = 0; i < count; i++)
        verdicts[i] = within(verdicts[i], items) | within(sizes[i], items - verdicts[i]);
}

static void judge_indices(const scan *self, int64_t first, int64_t count,
                          uint64_t *restrict verdicts) {
    const struct ArrowArray *const array = self->level->array;
    const uint64_t highest = (uint64_t)array->dictionary->length - 1;
    widen(array->buffers[1], self->level->format.dtype, first, count, verdicts);
    for (int64_t i = 0; i < count; i++) verdicts[i] = within(verdicts[i], highest);
}

static void judge_run_ends(const scan *self, int64_t first, int64_t count,
                           uint64_t *restrict verdicts) {
    const struct ArrowArray *const array = self->level->array;
    const int64_t before = first > array->offset;
    uint64_t ends[TOW_BLOCK + 1];
    ends[0] = 0;
    widen(array->buffers[1], self->level->format.dtype, first - before, count + before,
          ends + 1 - before);
    for (int64_t i = 0; i < count; i++) verdicts[i] = ends[i + 1] | (ends[i + 1] - ends[i] - 1);
}

static void judge_views(const scan *self, int64_t first, int64_t count,
                        uint64_t *restrict verdicts) {
    const struct ArrowArray *const array = self->level->array;
    const char *const views = (const char *)array->buffers[1] + first * (int64_t)sizeof(tow_view);
    const void *const sizes = array->buffers[array->n_buffers - 1];
    const uint32_t buffers = (uint32_t)array->n_buffers - 3;
    /* A view that is short or names no buffer looks up the first size, so there is no branch. */
    for (int64_t i = 0; i < count; i++) {
        tow_view view;
        memcpy(&view, views + i * (int64_t)sizeof view, sizeof view);
        const uint64_t is_long = -(uint64_t)(view.size > TOW_VIEW_INLINE_BYTES);
        const uint64_t is_known = -(uint64_t)((uint32_t)view.buffer < buffers);
        const int64_t buffer = (int64_t)((uint32_t)view.buffer & is_known);
        const uint64_t room = (uint64_t)tow_arrow_integer(sizes, 8, buffer) & is_known;
        const uint64_t size = (uint64_t)view.size;
        verdicts[i] =
            size | (is_long & ((room - size) | within((uint64_t)view.offset, room - size)));
    }
}

static void judge_union(const scan *self, int64_t first, int64_t count,
                        uint64_t *restrict verdicts) {
    const uint8_t *const ids = (const uint8_t *)self->level->array->buffers[0] + first;
    if (self->level->format.layout == TOW_LAYOUT_DENSE_UNION)
        widen_offsets(self->level, 1, first, count, verdicts);
    else
        memset(verdicts, 0, (size_t)count * sizeof *verdicts);
    for (int64_t i = 0; i < count; i++) verdicts[i] = within(verdicts[i], self->bounds[ids[i]]);
}

static void bound_union(scan *self) {
    const tow_level *const level = self->level;
    const bool dense = level->format.layout == TOW_LAYOUT_DENSE_UNION;
    int8_t children[TOW_TYPE_IDS];
    tow_format_type_ids(level->field->format, children);
    memset(self->bounds, -1, sizeof self->bounds);
    for (int id = 0; id < TOW_TYPE_IDS; id++)
        if (children[id] >= 0)
            self->bounds[id] =
                dense ? (uint64_t)level->array->children[children[id]]->length - 1 : 0;
}

static bool is_chosen(const tow_level *level, int64_t position) {
    int8_t children[TOW_TYPE_IDS];
    tow_format_type_ids(level->parent->field->format, children);
    const uint8_t *const ids = level->parent->array->buffers[0];
    return children[ids[position]] == level->place.index;
}

/* Whether no row of the column leads to this one. Where a parent is null, pyarrow gives its child
 * an index of 0 that is not null, even if the dictionary is empty. */
static bool is_hidden(const tow_level *level, int64_t row) {
    for (; level->parent; level = level->parent) {
        const struct ArrowArray *const parent = level->parent->array;
        const tow_format format = level->parent->format;
        int64_t position = row;
        if (format.layout == TOW_LAYOUT_FIXED_LIST)
            position = format.width ? row / format.width : -1;
        else if (format.layout != TOW_LAYOUT_STRUCT && format.layout != TOW_LAYOUT_SPARSE_UNION)
            return false;
        row = position - parent->offset;
        if (row < 0 || row >= parent->length) return true;
        if (format.layout == TOW_LAYOUT_SPARSE_UNION
                ? !is_chosen(level, position)
                : parent->buffers[0] && !tow_arrow_bit(parent->buffers[0], position))
            return true;
    }
    return false;
}

static bool any_is_bad(const uint64_t *verdicts, int64_t count) {
    uint64_t all = 0;
    for (int64_t i = 0; i < count; i++) all |= verdicts[i];
    return all & TOW_SIGN_BIT;
}

/* Gives the first bad row of a block, or -1. */
static int64_t scan_block(scan *self, int64_t row, int64_t count) {
    const struct ArrowArray *const array = self->level->array;
    uint64_t verdicts[TOW_BLOCK];
    self->rule(self, array->offset + row, count, verdicts);
    if (!any_is_bad(verdicts, count)) return -1;
    if (self->skips_nulls && array->buffers[0]) {
        const tow_convert_kernels *const kernels = tow_kernels()->convert;
        uint8_t nulls[TOW_BLOCK];
        kernels->mark_clear_bits(nulls, array->buffers[0], array->offset + row, count);
        kernels->cover_keys(verdicts, nulls, count, 0);
        if (!any_is_bad(verdicts, count)) return -1;
    }
    for (int64_t i = 0; i < count; i++) {
        if (!(verdicts[i] & TOW_SIGN_BIT)) continue;
        if (!array->dictionary || !is_hidden(self->level, row + i)) return row + i;
    }
    self->excused = true;
    return -1;
}

static tow_status scan_piece(void *context, tow_piece piece) {
    scan *const self = context;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t bad = scan_block(self, row, tow_block_rows(piece, row));
        if (bad < 0) continue;
        int64_t known = self->first_bad;
        while (bad < known && !atomic_compare_exchange_weak(&self->first_bad, &known, bad)) {
        }
        return TOW_REFUSED;
    }
    return TOW_OK;
}

static bool use_rule(scan *self, rule_fn *rule, bool skips_nulls, const char *fault) {
    self->rule = rule;
    self->skips_nulls = skips_nulls;
    self->fault = fault;
    return true;
}

/* False if the level has nothing to scan. */
static bool choose_rule(scan *self) {
    const tow_level *const level = self->level;
    if (level->array->dictionary)
        return use_rule(self, judge_indices, true, "an index is outside its dictionary");
    if (level->parent && level->parent->format.layout == TOW_LAYOUT_RUNS && level->place.index == 0)
        return use_rule(self, judge_run_ends, false, "its run ends are not positive and rising");
    switch (level->format.layout) {
    case TOW_LAYOUT_BYTES:
    case TOW_LAYOUT_LIST: return use_rule(self, judge_offsets, false, "its offsets run backwards");
    case TOW_LAYOUT_VIEWS:
        return use_rule(self, judge_views, true, "a view is outside its buffers");
    case TOW_LAYOUT_LIST_VIEWS:
        return use_rule(self, judge_list_views, false, "an offset or size is outside its child");
    case TOW_LAYOUT_SPARSE_UNION:
        bound_union(self);
        return use_rule(self, judge_union, false, "a type id is unknown");
    case TOW_LAYOUT_DENSE_UNION:
        bound_union(self);
        return use_rule(self, judge_union, false,
                        "a type id is unknown, or an offset is outside its child");
    default: return false;
    }
}

tow_status tow_arrow_scan(tow_call *call, const tow_level *level, bool *excused) {
    scan self; /* Most levels need no bounds, so they are not cleared. */
    self.level = level;
    if (!choose_rule(&self)) return TOW_OK;
    atomic_init(&self.first_bad, INT64_MAX);
    atomic_init(&self.excused, false);
    const tow_status status =
        tow_parallel_for(&call->caller, level->array->length, 4 * call->step, scan_piece, &self);
    *excused |= self.excused;
    if (status != TOW_REFUSED) return status;
    return TOW_REFUSE_AT(&call->error, &level->place, "%s at row %" PRId64, self.fault,
                         (int64_t)self.first_bad);
}

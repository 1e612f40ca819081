#include "interop/arrow_settle.h"

#include <inttypes.h>
#include <stdalign.h>

#include "base/hash.h"
#include "interop/arrow_build.h"
#include "interop/arrow_scan.h"

/* NOLINTBEGIN(misc-no-recursion): no schema that has been checked is deep. */

/* Stands for a buffer of no bytes, and for the one offset of an array of no rows. */
static alignas(TOW_BUFFER_ALIGNMENT) const char zeros[TOW_BUFFER_ALIGNMENT];

int64_t tow_arrow_count_nulls(const void *bits, int64_t first, int64_t count) {
    if (!bits) return 0;
    const int64_t end = first + count;
    int64_t set = 0;
    for (; first < end && first % 8 != 0; first++) set += tow_arrow_bit(bits, first);
    const char *const words = (const char *)bits + first / 8;
    const int64_t word_count = (end - first) / 64;
    for (int64_t i = 0; i < word_count; i++) set += tow_count_bits(tow_load_word(words + 8 * i));
    for (first += 64 * word_count; first < end; first++) set += tow_arrow_bit(bits, first);
    return count - set;
}

/* Whether the producer's array is the one that was settled, or would be settled alike. */
static bool is_same_level(const struct ArrowArray *a, const struct ArrowArray *b) {
    if (a->length != b->length) return false;
    if (a->length == 0 || a->n_buffers == 0 || b->n_buffers == 0)
        return a->length == 0 || a->offset == b->offset;
    if (a->offset != b->offset || a->n_buffers != b->n_buffers) return false;
    for (int64_t i = 0; i < a->n_buffers; i++)
        if (a->buffers[i] != b->buffers[i]) return false;
    return true;
}

bool tow_arrow_is_same(const struct ArrowArray *a, const struct ArrowArray *b) {
    bool same = is_same_level(a, b);
    for (int64_t i = 0; i < TOW_PART_COUNT(a) && same; i++)
        same = tow_arrow_is_same(TOW_PART(a, i), TOW_PART(b, i));
    return same;
}

/* Producers give such a level NULL, dangling or uninitialised buffers, so none of them is kept. */
static void clear_level(struct ArrowArray *array, tow_format format) {
    array->offset = array->null_count = 0;
    array->n_buffers = format.buffers;
    for (int i = 0; i < format.buffers; i++) array->buffers[i] = zeros;
    if (tow_layout_has_validity(format.layout)) array->buffers[0] = NULL;
}

void tow_arrow_settle_empty(const struct ArrowSchema *schema, struct ArrowArray *array) {
    clear_level(array, tow_format_of(schema));
    for (int64_t i = 0; i < TOW_PART_COUNT(schema); i++)
        tow_arrow_settle_empty(TOW_PART(schema, i), TOW_PART(array, i));
}

static tow_status settle_nulls(const tow_settling *settling, const tow_level *level) {
    struct ArrowArray *const array = level->array;
    if (!tow_layout_has_validity(level->format.layout)) {
        array->n_buffers = level->format.buffers;
        array->null_count = level->format.layout == TOW_LAYOUT_NULL ? array->length : 0;
        return TOW_OK;
    }
    if (array->null_count < 0 || !settling->trusted) {
        const int64_t nulls =
            tow_arrow_count_nulls(array->buffers[0], array->offset, array->length);
        if (array->null_count >= 0 && array->null_count != nulls)
            return TOW_REFUSE_AT(&settling->call->error, &level->place,
                                 "its null_count is %" PRId64 ", but its bitmap has %" PRId64,
                                 array->null_count, nulls);
        array->null_count = nulls;
    }
    if (array->null_count == 0) array->buffers[0] = NULL;
    return TOW_OK;
}

static tow_status check_outer_offsets(const tow_level *level, tow_error *error) {
    const struct ArrowArray *const array = level->array;
    const int64_t width = level->format.width;
    const int64_t first = tow_arrow_integer(array->buffers[1], width, array->offset);
    const int64_t last = tow_arrow_integer(array->buffers[1], width, array->offset + array->length);
    if (first < 0)
        return TOW_REFUSE_AT(error, &level->place, "its offsets start at a negative %" PRId64,
                             first);
    if (last < first)
        return TOW_REFUSE_AT(error, &level->place,
                             "its offsets run backwards, from %" PRId64 " to %" PRId64, first,
                             last);
    if (level->format.layout == TOW_LAYOUT_BYTES) {
        if (last == 0 || array->buffers[2]) return TOW_OK;
        return TOW_REFUSE_AT(error, &level->place, "it has bytes, but its buffer 2 is NULL");
    }
    if (last <= array->children[0]->length) return TOW_OK;
    return TOW_REFUSE_AT(error, &level->place,
                         "its offsets reach %" PRId64 ", past its child's length of %" PRId64, last,
                         array->children[0]->length);
}

static tow_status check_view_buffers(const tow_level *level, tow_error *error) {
    const struct ArrowArray *const array = level->array;
    const int64_t count = array->n_buffers - 3;
    const void **const sizes = &array->buffers[count + 2];
    if (count == 0) *sizes = zeros;
    if (!*sizes) return TOW_REFUSE_AT(error, &level->place, "its buffer of sizes is NULL");
    for (int64_t i = 0; i < count; i++) {
        const int64_t size = tow_arrow_integer(*sizes, 8, i);
        if (size < 0 || (size > 0 && !array->buffers[i + 2]))
            return TOW_REFUSE_AT(error, &level->place,
                                 "its %sbuffer %" PRId64 " has a size of %" PRId64,
                                 array->buffers[i + 2] ? "" : "NULL ", i + 2, size);
    }
    return TOW_OK;
}

/* For a level that has rows. */
static tow_status settle_buffers(tow_settling *settling, const tow_level *level) {
    struct ArrowArray *const array = level->array;
    const tow_layout layout = level->format.layout;
    TOW_TRY(settle_nulls(settling, level));
    if (layout == TOW_LAYOUT_BYTES || layout == TOW_LAYOUT_LIST)
        TOW_TRY(check_outer_offsets(level, &settling->call->error));
    if (layout == TOW_LAYOUT_VIEWS) TOW_TRY(check_view_buffers(level, &settling->call->error));
    for (int64_t i = 1; i < array->n_buffers; i++)
        if (!array->buffers[i]) array->buffers[i] = zeros;
    return settling->trusted ? TOW_OK : tow_arrow_scan(settling->call, level, &settling->excused);
}

static tow_status check_runs(const tow_level *level, tow_error *error) {
    const struct ArrowArray *const array = level->array, *const ends = array->children[0];
    if (ends->null_count > 0) return TOW_REFUSE_AT(error, &level->place, "a run end is null");
    if (array->length == 0) return TOW_OK;
    const int64_t width = tow_format_of(level->field->children[0]).width;
    const int64_t last =
        tow_arrow_integer(ends->buffers[1], width, ends->offset + ends->length - 1);
    if (last >= array->offset + array->length) return TOW_OK;
    return TOW_REFUSE_AT(error, &level->place,
                         "its run ends stop at %" PRId64 ", and its rows at %" PRId64, last,
                         array->offset + array->length);
}

/* What a level asks of its children, once their nulls have been counted. */
static tow_status check_children(const tow_level *level, tow_error *error) {
    if (level->format.layout == TOW_LAYOUT_RUNS) return check_runs(level, error);
    if (strcmp(level->field->format, "+m") != 0) return TOW_OK;
    const struct ArrowArray *const entries = level->array->children[0];
    if (entries->null_count == 0 && entries->children[0]->null_count == 0) return TOW_OK;
    return TOW_REFUSE_AT(error, &level->place, "a map's entry or key is null");
}

/* Gives `array` the outcome of settling the same one before. */
static void settle_alike(struct ArrowArray *array, const struct ArrowArray *earlier) {
    array->offset = earlier->offset;
    array->null_count = earlier->null_count;
    array->n_buffers = earlier->n_buffers;
    memcpy(array->buffers, earlier->buffers, (size_t)array->n_buffers * sizeof *array->buffers);
    for (int64_t i = 0; i < TOW_PART_COUNT(array); i++)
        settle_alike(TOW_PART(array, i), TOW_PART(earlier, i));
}

static tow_status settle_parts(tow_settling *settling, const tow_level *parent,
                               const struct ArrowSchema *schema, struct ArrowArray *array,
                               const struct ArrowArray *earlier) {
    for (int64_t i = 0; i < TOW_PART_COUNT(schema); i++) {
        const struct ArrowSchema *const field = TOW_PART(schema, i);
        const struct ArrowArray *const twin = earlier ? TOW_PART(earlier, i) : NULL;
        const tow_level level = {parent, tow_place_of(parent ? &parent->place : NULL, schema, i),
                                 field, TOW_PART(array, i), tow_format_of(field)};
        if (twin && tow_arrow_is_same(level.array, twin)) {
            settle_alike(level.array, twin);
            continue;
        }
        if (level.array->length == 0)
            clear_level(level.array, level.format);
        else
            TOW_TRY(settle_buffers(settling, &level));
        TOW_TRY(settle_parts(settling, &level, field, level.array, twin));
        TOW_TRY(check_children(&level, &settling->call->error));
    }
    return TOW_OK;
}

tow_status tow_arrow_settle(tow_settling *settling, const struct ArrowSchema *schema,
                            struct ArrowArray *batch, const struct ArrowArray *earlier) {
    return settle_parts(settling, NULL, schema, batch, earlier);
}

/* NOLINTEND(misc-no-recursion) */

#include "interop/arrow_check.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/integer.h"
#include "interop/arrow_build.h"
#include "interop/arrow_format.h"
#include "towpath/table.h"

/* NOLINTBEGIN(misc-no-recursion): the schema's check bounds the depth of every walk. */

tow_place tow_place_of(const tow_place *parent, const struct ArrowSchema *field, int64_t part) {
    if (part == field->n_children) return (tow_place){parent, NULL, -1};
    return (tow_place){parent, field->children[part]->name, part};
}

enum { LABEL_SIZE = 64 };

/* Names are cut short, so that the cause always fits in the message. */
static const char *label(const tow_place *place, const char *noun, char text[LABEL_SIZE]) {
    if (place->index < 0) return "its dictionary";
    if (place->name && *place->name)
        (void)snprintf(text, LABEL_SIZE, "%s '%.48s'", noun, place->name);
    else
        (void)snprintf(text, LABEL_SIZE, "%s %" PRId64, noun, place->index);
    return text;
}

void tow_error_set_at(tow_error *error, const tow_place *place, const char *format, ...) {
    char cause[sizeof error->message], outer[LABEL_SIZE], inner[LABEL_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    const tow_place *column = place;
    while (column && column->parent) column = column->parent;
    if (!column)
        tow_error_set(error, "the table: %s", cause);
    else if (column == place)
        tow_error_set(error, "%s: %s", label(column, "column", outer), cause);
    else
        tow_error_set(error, "%s, in %s: %s", label(column, "column", outer),
                      label(place, "field", inner), cause);
}

/* Schemas. */

/* The nested fields that a walk has met, in a hash table that is at most half full. To meet one
 * again is a fault, so a walk can neither circle nor branch without end. */
typedef struct schema_walk {
    tow_buffer *slots;
    int64_t capacity;
    int64_t count;
    tow_error *error;
} schema_walk;

/* False if it was there already. */
static bool insert(const schema_walk *walk, const void *field) {
    const void **const slots = walk->slots->data;
    const int64_t mask = walk->capacity - 1;
    int64_t slot = tow_hash_words((uintptr_t)field, 0) & mask;
    while (slots[slot] && slots[slot] != field) slot = (slot + 1) & mask;
    const bool is_new = !slots[slot];
    slots[slot] = field;
    return is_new;
}

static tow_status grow(schema_walk *walk) {
    schema_walk larger = *walk;
    larger.capacity = tow_max(2 * walk->capacity, 32);
    larger.slots = tow_buffer_new(larger.capacity * (int64_t)sizeof(void *));
    if (!larger.slots) return TOW_LACK_MEMORY(walk->error);
    memset(larger.slots->data, 0, (size_t)larger.slots->size);
    for (int64_t i = 0; i < walk->capacity; i++) {
        const void *const field = ((const void **)walk->slots->data)[i];
        if (field) insert(&larger, field);
    }
    tow_buffer_release(walk->slots);
    *walk = larger;
    return TOW_OK;
}

static tow_status meet(schema_walk *walk, const struct ArrowSchema *field, const tow_place *place) {
    if (!place || TOW_PART_COUNT(field) == 0) return TOW_OK;
    if (2 * ++walk->count > walk->capacity) TOW_TRY(grow(walk));
    if (insert(walk, field)) return TOW_OK;
    return TOW_REFUSE_AT(walk->error, place, "its schema is nested in itself, or in two places");
}

static tow_status check_type(const struct ArrowSchema *field, const tow_place *place,
                             tow_error *error) {
    tow_format format;
    if (!field->format) return TOW_REFUSE_AT(error, place, "its format is NULL");
    if (!tow_format_parse(field->format, &format))
        return TOW_REFUSE_AT(error, place, "its format '%.60s' is unknown or malformed",
                             field->format);
    if (tow_metadata_size(field->metadata) < 0)
        return TOW_REFUSE_AT(error, place, "its metadata has a negative or overflowing length");
    const int64_t children = field->n_children;
    if (format.children < 0 ? children < 0 || children > INT32_MAX : children != format.children)
        return TOW_REFUSE_AT(error, place, "the format '%.60s' cannot have %" PRId64 " children",
                             field->format, children);
    if (children > 0 && !field->children)
        return TOW_REFUSE_AT(error, place, "its schema's list of children is NULL");
    if (field->dictionary && (format.dtype < TOW_I8 || format.dtype > TOW_U64))
        return TOW_REFUSE_AT(error, place, "a dictionary's indices are integers, not '%.60s'",
                             field->format);
    return TOW_OK;
}

/* What a map and a run-end encoding ask of their first child. */
static tow_status check_first_child(const struct ArrowSchema *field, const tow_place *place,
                                    tow_error *error) {
    const struct ArrowSchema *const child = field->children[0];
    if (strcmp(field->format, "+m") == 0 &&
        (strcmp(child->format, "+s") != 0 || child->n_children != 2))
        return TOW_REFUSE_AT(error, place, "a map's child must be a struct of a key and a value");
    if (strcmp(field->format, "+r") != 0) return TOW_OK;
    const tow_dtype ends = tow_format_of(child).dtype;
    if (ends >= TOW_I16 && ends <= TOW_I64 && !child->dictionary) return TOW_OK;
    return TOW_REFUSE_AT(error, place, "run ends must be int16, int32 or int64");
}

static tow_status check_field(schema_walk *walk, const struct ArrowSchema *field,
                              const tow_place *place, int depth) {
    if (depth > TOW_MAX_NESTING)
        return TOW_REFUSE_AT(walk->error, place, "its type is nested more than %d levels deep",
                             TOW_MAX_NESTING);
    TOW_TRY(check_type(field, place, walk->error));
    TOW_TRY(meet(walk, field, place));
    for (int64_t i = 0; i < TOW_PART_COUNT(field); i++) {
        const struct ArrowSchema *const part = TOW_PART(field, i);
        if (!part || !part->release) {
            const tow_place nameless = {place, NULL, i < field->n_children ? i : -1};
            return TOW_REFUSE_AT(walk->error, &nameless, "its schema %s",
                                 part ? "has been released" : "is NULL");
        }
        const tow_place inner = tow_place_of(place, field, i);
        TOW_TRY(check_field(walk, part, &inner, depth + 1));
    }
    return field->n_children > 0 ? check_first_child(field, place, walk->error) : TOW_OK;
}

tow_status tow_arrow_check_schema(const struct ArrowSchema *schema, const tow_place *place,
                                  tow_error *error) {
    schema_walk walk = {.error = error};
    const tow_status status = check_field(&walk, schema, place, place ? 1 : 0);
    tow_buffer_release(walk.slots);
    return status;
}

/* Arrays. */

static tow_status check_numbers(const struct ArrowArray *array, tow_format format,
                                const tow_place *place, tow_error *error) {
    if (array->length < 0)
        return TOW_REFUSE_AT(error, place, "its length is negative: %" PRId64, array->length);
    if (array->offset < 0)
        return TOW_REFUSE_AT(error, place, "its offset is negative: %" PRId64, array->offset);
    int64_t end; /* There is one more offset than there are rows. */
    if (!tow_add(array->offset, array->length, &end) || !tow_multiply(end, format.width, &end) ||
        !tow_add(end, format.width, &end))
        return TOW_REFUSE_AT(error, place, "its offset and length overflow 64 bits");
    if (array->null_count < -1 || array->null_count > array->length)
        return TOW_REFUSE_AT(error, place, "its null_count is %" PRId64 ", for %" PRId64 " rows",
                             array->null_count, array->length);
    return TOW_OK;
}

static bool has_right_buffer_count(const struct ArrowArray *array, tow_format format) {
    const int64_t count = array->n_buffers;
    if (format.layout == TOW_LAYOUT_VIEWS) return count >= format.buffers && count <= INT32_MAX;
    /* Polars gives the null type a place for a validity bitmap. */
    return count == format.buffers || (format.layout == TOW_LAYOUT_NULL && count == 1);
}

/* Whether it is sure to have bytes, in an array that has rows. */
static bool is_needed(const struct ArrowArray *array, tow_format format, int buffer) {
    if (buffer == 0) return !tow_layout_has_validity(format.layout) || array->null_count > 0;
    if (buffer == 1) return format.layout != TOW_LAYOUT_FIXED || format.width > 0;
    return format.layout == TOW_LAYOUT_LIST_VIEWS;
}

static tow_status check_buffers(const struct ArrowArray *array, tow_format format,
                                const tow_place *place, tow_error *error) {
    if (!has_right_buffer_count(array, format))
        return TOW_REFUSE_AT(error, place, "it has %" PRId64 " buffers, but its type has %d",
                             array->n_buffers, format.buffers);
    if (format.buffers > 0 && !array->buffers)
        return TOW_REFUSE_AT(error, place, "its list of buffers is NULL");
    for (int i = 0; i < format.buffers && array->length > 0; i++) {
        if (array->buffers[i] || !is_needed(array, format, i)) continue;
        if (i == 0 && tow_layout_has_validity(format.layout))
            return TOW_REFUSE_AT(error, place, "it has nulls, but its validity buffer is NULL");
        return TOW_REFUSE_AT(error, place, "it has rows, but its buffer %d is NULL", i);
    }
    return TOW_OK;
}

static tow_status check_parts(const struct ArrowSchema *schema, const struct ArrowArray *array,
                              const tow_place *place, tow_error *error) {
    if (array->n_children != schema->n_children)
        return TOW_REFUSE_AT(error, place,
                             "it has %" PRId64 " children, but its schema has %" PRId64,
                             array->n_children, schema->n_children);
    if (array->n_children > 0 && !array->children)
        return TOW_REFUSE_AT(error, place, "its list of children is NULL");
    if (array->dictionary && !schema->dictionary)
        return TOW_REFUSE_AT(error, place, "it has a dictionary, but its schema has none");
    return TOW_OK;
}

/* The rows that a child needs, as far as the structures tell. */
static int64_t rows_needed(const struct ArrowArray *array, tow_format format) {
    const int64_t end = array->length > 0 ? array->offset + array->length : 0;
    switch (format.layout) {
    case TOW_LAYOUT_STRUCT:
    case TOW_LAYOUT_SPARSE_UNION: return end;
    case TOW_LAYOUT_FIXED_LIST: return end * format.width;
    case TOW_LAYOUT_RUNS: return tow_max(array->children[0]->length, end > 0);
    default: return 0;
    }
}

tow_status tow_arrow_check_array(const struct ArrowSchema *schema, const struct ArrowArray *array,
                                 const tow_place *place, tow_error *error) {
    if (!array) return TOW_REFUSE_AT(error, place, "its array is NULL");
    if (!array->release) return TOW_REFUSE_AT(error, place, "its array has been released");
    const tow_format format = tow_format_of(schema);
    TOW_TRY(check_numbers(array, format, place, error));
    TOW_TRY(check_buffers(array, format, place, error));
    TOW_TRY(check_parts(schema, array, place, error));
    for (int64_t i = 0; i < TOW_PART_COUNT(schema); i++) {
        const struct ArrowArray *const part = TOW_PART(array, i);
        const tow_place inner = tow_place_of(place, schema, i);
        TOW_TRY(tow_arrow_check_array(TOW_PART(schema, i), part, &inner, error));
        const int64_t needed = rows_needed(array, format);
        if (part->length < needed)
            return TOW_REFUSE_AT(error, &inner,
                                 "it is too short: its length is %" PRId64
                                 ", and its parent needs %" PRId64,
                                 part->length, needed);
    }
    return TOW_OK;
}

/* NOLINTEND(misc-no-recursion) */

/* Each level is one allocation, which holds its parts' structures but nothing that they point to.
 * So a consumer may move a part out, and release it before or after its parent. */
#include "interop/arrow_build.h"

#include <string.h>

#include "base/status.h"
#include "interop/arrow_format.h"

/* NOLINTBEGIN(misc-no-recursion): no schema that has been checked is deep. */

/* Gives out the next `size` bytes of an allocation, filled from `source` unless that is NULL. */
static void *carve(char **next, const void *source, int64_t size) {
    void *const start = *next;
    if (source) memcpy(start, source, (size_t)size);
    *next += size;
    return start;
}

static tow_buffer *new_zeroed(int64_t size) {
    tow_buffer *const storage = tow_buffer_new(size);
    if (storage) memset(storage->data, 0, (size_t)size);
    return storage;
}

static const int64_t pointer_size = sizeof(void *);

static void release_schema(struct ArrowSchema *schema) {
    for (int64_t i = 0; i < TOW_PART_COUNT(schema); i++)
        tow_arrow_release_schema(TOW_PART(schema, i));
    schema->release = NULL;
    tow_buffer_release(schema->private_data);
}

tow_status tow_arrow_copy_schema(const struct ArrowSchema *schema, struct ArrowSchema *out,
                                 tow_error *error) {
    const char *const name = schema->name ? schema->name : ""; /* Not every consumer takes NULL. */
    const int64_t count = TOW_PART_COUNT(schema), parts_size = count * (int64_t)sizeof *schema;
    const int64_t metadata_size = tow_metadata_size(schema->metadata);
    const int64_t format_size = (int64_t)strlen(schema->format) + 1;
    const int64_t name_size = (int64_t)strlen(name) + 1;
    tow_buffer *const storage =
        new_zeroed(parts_size + count * pointer_size + metadata_size + format_size + name_size);
    *out = (struct ArrowSchema){0};
    if (!storage) return TOW_LACK_MEMORY(error);

    char *next = storage->data;
    struct ArrowSchema *const parts = carve(&next, NULL, parts_size);
    out->children = carve(&next, NULL, count * pointer_size);
    out->metadata = schema->metadata ? carve(&next, schema->metadata, metadata_size) : NULL;
    out->format = carve(&next, schema->format, format_size);
    out->name = carve(&next, name, name_size);
    out->flags = schema->flags;
    out->n_children = schema->n_children;
    for (int64_t i = 0; i < schema->n_children; i++) out->children[i] = &parts[i];
    out->dictionary = schema->dictionary ? &parts[schema->n_children] : NULL;
    out->release = release_schema;
    out->private_data = storage;

    tow_status status = TOW_OK;
    for (int64_t i = 0; i < count && status == TOW_OK; i++)
        status = tow_arrow_copy_schema(TOW_PART(schema, i), &parts[i], error);
    if (status != TOW_OK) release_schema(out);
    return status;
}

/* The start of an array's allocation. */
typedef struct holdings {
    tow_buffer *storage;
    int64_t count;
    tow_buffer *owners[];
} holdings;

static void release_array(struct ArrowArray *array) {
    const holdings *const held = array->private_data;
    for (int64_t i = 0; i < TOW_PART_COUNT(array); i++) tow_arrow_release_array(TOW_PART(array, i));
    array->release = NULL;
    for (int64_t i = 0; i < held->count; i++) tow_buffer_release(held->owners[i]);
    tow_buffer_release(held->storage);
}

/* Takes the numbers and any buffers from `array`, but not its parts. */
static tow_status new_level(struct ArrowArray array, int64_t part_count, tow_buffer *const *owners,
                            int64_t owner_count, struct ArrowArray *out, tow_error *error) {
    const int64_t held_size = (int64_t)sizeof(holdings) + owner_count * pointer_size;
    const int64_t parts_size = part_count * (int64_t)sizeof array;
    tow_buffer *const storage =
        new_zeroed(held_size + parts_size + (array.n_children + array.n_buffers) * pointer_size);
    *out = (struct ArrowArray){0};
    if (!storage) return TOW_LACK_MEMORY(error);

    char *next = storage->data;
    holdings *const held = carve(&next, NULL, held_size);
    held->storage = storage;
    for (int64_t i = 0; i < owner_count; i++)
        if (owners[i]) held->owners[held->count++] = tow_buffer_retain(owners[i]);

    struct ArrowArray *const parts = carve(&next, NULL, parts_size);
    array.children = carve(&next, NULL, array.n_children * pointer_size);
    array.buffers = carve(&next, array.buffers, array.n_buffers * pointer_size);
    for (int64_t i = 0; i < array.n_children; i++) array.children[i] = &parts[i];
    array.dictionary = part_count > array.n_children ? &parts[array.n_children] : NULL;
    array.release = release_array;
    array.private_data = held;
    *out = array;
    return TOW_OK;
}

tow_status tow_arrow_share_level(const struct ArrowArray *array, tow_buffer *const *owners,
                                 int64_t count, struct ArrowArray *out, tow_error *error) {
    return new_level(*array, TOW_PART_COUNT(array), owners, count, out, error);
}

tow_status tow_arrow_share_array(const struct ArrowArray *array, tow_buffer *const *owners,
                                 int64_t count, struct ArrowArray *out, tow_error *error) {
    tow_status status = tow_arrow_share_level(array, owners, count, out, error);
    for (int64_t i = 0; i < TOW_PART_COUNT(array) && status == TOW_OK; i++)
        status = tow_arrow_share_array(TOW_PART(array, i), owners, count, TOW_PART(out, i), error);
    if (status != TOW_OK) tow_arrow_release_array(out);
    return status;
}

tow_status tow_arrow_duplicate_array(const struct ArrowArray *array, struct ArrowArray *out,
                                     tow_error *error) {
    const holdings *const held = array->private_data;
    tow_status status = tow_arrow_share_level(array, held->owners, held->count, out, error);
    for (int64_t i = 0; i < TOW_PART_COUNT(array) && status == TOW_OK; i++)
        status = tow_arrow_duplicate_array(TOW_PART(array, i), TOW_PART(out, i), error);
    if (status != TOW_OK) tow_arrow_release_array(out);
    return status;
}

tow_status tow_arrow_empty_array(const struct ArrowSchema *schema, struct ArrowArray *out,
                                 tow_error *error) {
    const struct ArrowArray empty = {.n_buffers = tow_format_of(schema).buffers,
                                     .n_children = schema->n_children};
    tow_status status = new_level(empty, TOW_PART_COUNT(schema), NULL, 0, out, error);
    for (int64_t i = 0; i < TOW_PART_COUNT(schema) && status == TOW_OK; i++)
        status = tow_arrow_empty_array(TOW_PART(schema, i), TOW_PART(out, i), error);
    if (status != TOW_OK) tow_arrow_release_array(out);
    return status;
}

/* NOLINTEND(misc-no-recursion) */

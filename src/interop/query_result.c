#include "interop/query_result.h"

#include <stdio.h>
#include <string.h>

#include "interop/arrow_build.h"

static struct ArrowArray describe(tow_call *call, tow_draft_level *level, tow_buffer **owners) {
    for (int64_t i = 0; i < level->buffer_count; i++)
        owners[i] = tow_arena_buffer(&call->arena, level->buffers[i]);
    return (struct ArrowArray){.length = level->length,
                               .null_count = level->null_count,
                               .n_buffers = level->buffer_count,
                               .buffers = level->buffers};
}

static tow_status keep(tow_call *call, tow_draft *draft, const char *name,
                       struct ArrowSchema *field, struct ArrowArray *column) {
    tow_buffer *owners[2 * TOW_DRAFT_BUFFERS] = {0};
    struct ArrowSchema type = draft->column.type;
    struct ArrowArray array = describe(call, &draft->column, owners), dictionary;
    type.name = name;
    type.flags |= ARROW_FLAG_NULLABLE;
    if (type.dictionary) {
        dictionary = describe(call, &draft->dictionary, owners + TOW_DRAFT_BUFFERS);
        type.dictionary = &draft->dictionary.type;
        array.dictionary = &dictionary;
    }
    TOW_TRY(tow_arrow_copy_schema(&type, field, &call->error));
    return tow_arrow_share_array(&array, owners, INT64_C(2) * TOW_DRAFT_BUFFERS, column,
                                 &call->error);
}

tow_status tow_query_result(tow_call *call, const char *const *names, int64_t count,
                            tow_draft_fn *draft, const void *job, tow_table **out) {
    struct ArrowSchema *fields;
    struct ArrowArray *columns;
    TOW_TRY(TOW_ALLOCATE(call, fields, count));
    TOW_TRY(TOW_ALLOCATE(call, columns, count));
    memset(fields, 0, (size_t)count * sizeof *fields);
    memset(columns, 0, (size_t)count * sizeof *columns);

    const tow_arena outer = call->arena;
    tow_status status = TOW_OK;
    call->arena = (tow_arena){0};
    for (int64_t i = 0; i < count && status == TOW_OK; i++) {
        tow_draft drafted;
        status = draft(call, job, i, &drafted);
        if (status == TOW_OK) status = keep(call, &drafted, names[i], &fields[i], &columns[i]);
        tow_arena_clear(&call->arena);
    }
    call->arena = outer;
    if (status == TOW_OK)
        return tow_table_from_columns(fields, columns, count, columns->length, out, &call->error);

    for (int64_t i = 0; i < count; i++) {
        tow_arrow_release_schema(&fields[i]);
        tow_arrow_release_array(&columns[i]);
    }
    return status;
}

tow_status tow_query_name(tow_call *call, const char *stem, const char *suffix, const char **name) {
    const size_t size = strlen(stem) + strlen(suffix) + sizeof "_";
    char *text;
    TOW_TRY(TOW_ALLOCATE(call, text, (int64_t)size));
    snprintf(text, size, "%s_%s", stem, suffix);
    *name = text;
    return TOW_OK;
}

bool tow_query_has_name(const char *const *names, int64_t count, const char *name) {
    for (int64_t i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0) return true;
    return false;
}

#include "ops/codes.h"

#include "kernels/kernels.h"

static tow_dtype narrowest(int64_t size) {
    if (size < INT8_MAX) return TOW_I8;
    if (size < INT16_MAX) return TOW_I16;
    return size < INT32_MAX ? TOW_I32 : TOW_I64;
}

tow_status tow_codes_allocate(tow_call *call, int64_t length, int64_t size, tow_codes *codes) {
    const tow_dtype dtype = narrowest(size);
    void *const values = tow_arena_allocate(&call->arena, length, tow_dtype_width(dtype));
    *codes = (tow_codes){values, dtype, length, size};
    return values ? TOW_OK : TOW_NO_MEMORY;
}

tow_chunk tow_codes_chunk(const tow_codes *codes) {
    return (tow_chunk){.length = codes->length,
                       .dtype = codes->dtype,
                       .nulls = TOW_NULLS_VALUE,
                       .values = codes->values,
                       .stride = tow_dtype_width(codes->dtype),
                       .floor = 0};
}

tow_status tow_check_groups(tow_call *call, const tow_codes *groups) {
    if (groups->size >= INT32_MAX)
        return tow_decline_as(call, TOW_FOR_SIZE, "more than 2**31 - 2 groups");
    return tow_check_rows(call, groups->length);
}

tow_chosen tow_codes_select(const tow_codes *codes, const tow_column *values, int64_t row,
                            int64_t count, int64_t first, int64_t size, tow_selection *room) {
    const tow_kernel_set *const kernels = tow_kernels();
    uint8_t nulls[TOW_BLOCK];
    const bool any_null = values && tow_column_read_nulls(*values, row, count, nulls);
    const bool may_be_all = !any_null && size == codes->size;
    /* Another thread could change the codes between their check and their use, so copy them. */
    const void *groups = tow_codes_at(codes, row);
    if (any_null || may_be_all || codes->dtype != TOW_I32) {
        kernels->convert->from[codes->dtype]->to[TOW_AS_I32](&room->codes, groups, count);
        groups = &room->codes;
    }
    if (may_be_all && kernels->select->all_below(groups, count, (uint32_t)size))
        return (tow_chosen){count, groups, NULL};
    if (any_null)
        kernels->convert->cover_words((uint32_t *)room->codes.i32, nulls, count, UINT32_MAX);
    count = kernels->select->in_range(room->groups, room->positions, groups, count, (uint32_t)first,
                                      (uint32_t)size);
    return (tow_chosen){count, room->groups, room->positions};
}

tow_lookahead tow_codes_lookahead(const tow_codes *codes, const tow_column *values, int64_t row) {
    const int64_t width = tow_dtype_width(codes->dtype);
    tow_lookahead ahead = values ? tow_column_lookahead(*values, row) : (tow_lookahead){0};
    ahead.wanted[1] = (tow_wanted){
        (uintptr_t)codes->values + (uintptr_t)((row + TOW_BLOCK) * width), TOW_BLOCK * width};
    return ahead;
}

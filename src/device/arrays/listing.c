/* Makes lists of places. */
#include "device/arrays.h"

#include "device/arrays/describing.h"

tow_status tow_work_count_up(tow_work *work, tow_dtype dtype, int64_t count, uint64_t first,
                             uint64_t step, tow_array **out) {
    tow_array *line;
    void *address;
    TOW_TRY(tow_work_new_array(work, dtype, 1, &count, &line, &address));
    const tow_count_up_arguments arguments = {address, count, first, step};
    const tow_status status =
        tow_work_each(work, &tow_kernel_count_up, &arguments, count, tow_form_of_bits(dtype));
    return tow_array_deliver(status, line, out);
}

/* `counts` is in C order, and has the mask's shape. */
static tow_status count_true(tow_work *work, const tow_array *mask, const tow_array *counts) {
    const int64_t size = tow_array_size(mask), width = tow_dtype_width(counts->dtype);
    tow_array from = *mask, to = *counts;
    if (!tow_array_is(mask, TOW_C_ORDER)) {
        TOW_TRY(tow_work_cast(work, counts, mask));
        from = *counts; /* A scan reads each item before it writes it. */
    }
    const int64_t step = tow_dtype_width(from.dtype);
    from.ndim = to.ndim = 1;
    from.shape = to.shape = &size;
    from.strides = &step;
    to.strides = &width;
    const tow_operation add = {.function = TOW_FN_ADD, .loop_operand = counts->dtype};
    return tow_work_scan(work, &add, &from, 0, &to);
}

static tow_status list_counted(tow_work *work, const tow_array *counts, const char *address,
                               tow_array **out) {
    const int64_t width = tow_dtype_width(counts->dtype);
    tow_list_true_arguments list = {address, .size = tow_array_size(counts),
                                    .axis_count = counts->ndim};
    if (list.size)
        TOW_TRY(tow_work_download(work, &list.found, address + (list.size - 1) * width, width));
    tow_array *places;
    void *rows;
    TOW_TRY(tow_work_new_array(work, TOW_I64, 2, (int64_t[]){counts->ndim, list.found}, &places,
                               &rows));
    if (list.found == 0) return tow_array_deliver(TOW_OK, places, out);
    list.out = rows;
    for (int i = 0; i < counts->ndim; i++)
        list.axes[i] = tow_axis_of((tow_walk_axis){.length = counts->shape[counts->ndim - 1 - i]});
    const tow_status status =
        tow_work_each(work, &tow_kernel_list_true, &list, list.size, counts->dtype);
    return tow_array_deliver(status, places, out);
}

tow_status tow_work_list_true(tow_work *work, const tow_array *mask, tow_array **out) {
    const tow_dtype dtype = tow_array_size(mask) <= UINT32_MAX ? TOW_U32 : TOW_U64;
    tow_array *counts;
    void *address;
    TOW_TRY(tow_work_new_array(work, dtype, mask->ndim, mask->shape, &counts, &address));
    tow_status status = count_true(work, mask, counts);
    if (status == TOW_OK) status = list_counted(work, counts, address, out);
    tow_array_free(counts);
    return status;
}

#include "ops/line.h"

#include <string.h>

#include "kernels/pairwise.h"

tow_folder tow_folder_for(tow_call *call, const tow_operation *operation) {
    const tow_loops loops = *tow_loops_of(operation);
    const tow_dtype dtype = operation->loop_operand;
    const bool is_exact = dtype == TOW_BOOL || tow_dtype_is_integer(dtype);
    return (tow_folder){call, loops, dtype,
                        loops.fold && (is_exact || operation->function != TOW_FN_MULTIPLY)};
}

int64_t tow_line_half(const tow_folder *folder, int64_t count) {
    return tow_dtype_kind(folder->dtype) == TOW_KIND_COMPLEX ? tow_pairwise_complex_half(count)
                                                             : tow_pairwise_half(count);
}

/* Apart from the recursion, so that the stack holds one stage. */
__attribute__((noinline)) static tow_item fold_staged(const tow_folder *folder, tow_run line,
                                                      int64_t count) {
    tow_stage stage;
    tow_item total;
    folder->loops.fold(&total, tow_stage_load(&stage, line, folder->dtype, count), count);
    return total;
}

/* NOLINTNEXTLINE(misc-no-recursion): each call halves the count. */
tow_item tow_line_fold(const tow_folder *folder, tow_run line, int64_t count) {
    if (tow_run_is_plain(line, folder->dtype) || count <= tow_stage_items(folder->dtype))
        return fold_staged(folder, line, count);
    const int64_t half = tow_line_half(folder, count);
    tow_item total = tow_line_fold(folder, line, half);
    const tow_item rest = tow_line_fold(folder, tow_run_from(line, half), count - half);
    tow_folder_step(folder, &total, &rest, 1);
    return total;
}

static void scan_block(const tow_folder *folder, void *total, char *out, const char *values,
                       int64_t count) {
    if (folder->loops.scan) {
        folder->loops.scan(total, out, values, count);
        return;
    }
    const int64_t width = tow_dtype_width(folder->dtype);
    for (int64_t i = 0; i < count; i++) {
        tow_folder_step(folder, total, values + i * width, 1);
        memcpy(out + i * width, total, (size_t)width);
    }
}

void tow_line_scan(const tow_folder *folder, void *total, tow_run line, int64_t count,
                   const tow_run *out) {
    tow_stage stage;
    const tow_run staged = tow_run_of(stage.bytes, folder->dtype);
    const bool is_direct = out && tow_run_is_plain(*out, folder->dtype);
    const int64_t span = tow_stage_items(folder->dtype);
    for (int64_t done = 0; done < count; done += span) {
        const int64_t items = tow_min(span, count - done);
        const void *const values =
            tow_stage_load(&stage, tow_run_from(line, done), folder->dtype, items);
        scan_block(folder, total, is_direct ? tow_run_from(*out, done).first : staged.first, values,
                   items);
        if (out && !is_direct) tow_run_copy(tow_run_from(*out, done), staged, items);
    }
}

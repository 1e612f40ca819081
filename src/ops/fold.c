/* If the fastest axis is one to fold, each total takes in whole lines. Threads share out the
 * totals, or else the subtrees of one long line, which are merged in the same tree. Otherwise a run
 * of totals takes in one row after another, and threads share out the runs. */
#include "ops/fold.h"

#include "kernels/pairwise.h"
#include "ops/line.h"

enum { INPUT, TOTALS, ARRAYS };

typedef struct fold_job {
    tow_folder folder;
    const tow_array *input;
    const tow_array *totals;
    tow_walk kept;
    tow_walk folded;
    tow_walk_axis along;  /* The fastest folded axis, which is taken out of its walk. */
    tow_walk_axis across; /* Likewise the fastest kept one, if totals go by runs. */
    int64_t span;         /* The totals in a whole run. */
} fold_job;

static tow_run input_run(const fold_job *job, int64_t offset, const tow_walk_axis *axis) {
    return (tow_run){(char *)job->input->data + offset, axis->strides[INPUT], job->input->dtype,
                     false};
}

static int64_t locate_input(const tow_walk *walk, int64_t index) {
    int64_t offsets[ARRAYS] = {0};
    tow_walk_locate(walk, index, offsets);
    return offsets[INPUT];
}

/* The processor does not foresee the jump from one row's run to the next. */
static void fetch_ahead(const fold_job *job, tow_run row, int64_t index, int64_t count) {
    enum { ROWS_AHEAD = 2, CACHE_LINE = 64 };
    if (count == job->across.length || index + ROWS_AHEAD >= job->along.length ||
        row.stride != tow_dtype_width(row.dtype))
        return;
    const char *const later = row.first + ROWS_AHEAD * job->along.strides[INPUT];
    for (int64_t at = 0; at < count * row.stride; at += CACHE_LINE) __builtin_prefetch(later + at);
}

static tow_status fold_rows(void *context, tow_piece piece) {
    const fold_job *const job = context;
    const tow_dtype dtype = job->folder.dtype;
    const int64_t runs = tow_divide_up(job->across.length, job->span);
    const int64_t lines = tow_walk_size(&job->folded);
    tow_stage totals, values;
    tow_flags_begin();
    for (int64_t index = piece.begin; index < piece.end; index++) {
        const int64_t first = index % runs * job->span;
        const int64_t count = tow_min(job->span, job->across.length - first);
        int64_t offsets[ARRAYS] = {first * job->across.strides[INPUT],
                                   first * job->across.strides[TOTALS]};
        tow_walk_locate(&job->kept, index / runs, offsets);
        const tow_run home = {(char *)job->totals->data + offsets[TOTALS],
                              job->across.strides[TOTALS], dtype, false};
        tow_run_copy(tow_run_of(&totals, dtype), home, count);
        for (int64_t line = 0; line < lines; line++) {
            const int64_t start = offsets[INPUT] + locate_input(&job->folded, line);
            for (int64_t i = 0; i < job->along.length; i++) {
                const tow_run row =
                    input_run(job, start + i * job->along.strides[INPUT], &job->across);
                fetch_ahead(job, row, i, count);
                tow_folder_step(&job->folder, &totals, tow_stage_load(&values, row, dtype, count),
                                count);
            }
        }
        tow_run_copy(home, tow_run_of(&totals, dtype), count);
    }
    tow_flags_end(job->folder.call);
    return TOW_OK;
}

/* The line with that number among all, and the total that it goes into. */
static tow_run find_line(const fold_job *job, int64_t kept, int64_t folded, char **total) {
    int64_t offsets[ARRAYS] = {locate_input(&job->folded, folded), 0};
    tow_walk_locate(&job->kept, kept, offsets);
    *total = (char *)job->totals->data + offsets[TOTALS];
    return input_run(job, offsets[INPUT], &job->along);
}

static tow_status fold_lines(void *context, tow_piece piece) {
    const fold_job *const job = context;
    const tow_folder *const folder = &job->folder;
    const int64_t lines = tow_walk_size(&job->folded);
    tow_flags_begin();
    for (int64_t kept = piece.begin; kept < piece.end; kept++) {
        for (int64_t folded = 0; folded < lines; folded++) {
            char *total;
            const tow_run line = find_line(job, kept, folded, &total);
            if (folder->regroups) {
                const tow_item part = tow_line_fold(folder, line, job->along.length);
                tow_folder_step(folder, total, &part, 1);
            } else {
                tow_line_scan(folder, total, line, job->along.length, NULL);
            }
        }
    }
    tow_flags_end(folder->call);
    return TOW_OK;
}

typedef struct tree_job {
    const tow_folder *folder;
    tow_run line;
    int64_t length;
    int halvings;
    tow_item *parts;
} tree_job;

static tow_status fold_subtree(void *context, tow_piece piece) {
    const tree_job *const job = context;
    int64_t first = 0, length = job->length;
    for (int bit = job->halvings - 1; bit >= 0; bit--) {
        const int64_t half = tow_line_half(job->folder, length);
        const bool is_second = piece.index >> bit & 1;
        first += is_second ? half : 0;
        length = is_second ? length - half : half;
    }
    tow_flags_begin();
    job->parts[piece.index] = tow_line_fold(job->folder, tow_run_from(job->line, first), length);
    tow_flags_end(job->folder->call);
    return TOW_OK;
}

static tow_status fold_long_lines(const fold_job *job, int halvings) {
    tow_call *const call = job->folder.call;
    tree_job tree = {.folder = &job->folder, .length = job->along.length, .halvings = halvings};
    const int64_t parts = INT64_C(1) << halvings, lines = tow_walk_size(&job->folded);
    TOW_TRY(TOW_ALLOCATE(call, tree.parts, parts));
    for (int64_t index = 0; index < lines * tow_walk_size(&job->kept); index++) {
        char *total;
        tree.line = find_line(job, index / lines, index % lines, &total);
        TOW_TRY(tow_parallel_for(&call->caller, parts, 1, fold_subtree, &tree));
        tow_flags_begin();
        for (int64_t apart = 1; apart < parts; apart *= 2)
            for (int64_t i = 0; i < parts; i += 2 * apart)
                tow_folder_step(&job->folder, &tree.parts[i], &tree.parts[i + apart], 1);
        tow_folder_step(&job->folder, total, tree.parts, 1);
        tow_flags_end(call);
    }
    return TOW_OK;
}

/* Gives whether the fastest axis is one to fold. */
static bool split_axes(fold_job *job) {
    tow_walk *const kept = &job->kept, *const folded = &job->folded;
    tow_walk_init(kept, (const tow_array *[]){job->input, job->totals}, ARRAYS, 1);
    const bool is_fastest = kept->ndim > 0 && kept->axes[0].strides[TOTALS] == 0;
    folded->count = ARRAYS;
    folded->ndim = 0;
    for (int axis = 0; axis < kept->ndim;) {
        if (kept->axes[axis].strides[TOTALS] == 0)
            folded->axes[folded->ndim++] = tow_walk_remove(kept, axis);
        else
            axis++;
    }
    job->along = tow_walk_remove(folded, 0);
    return is_fastest;
}

tow_status tow_fold(tow_call *call, const tow_operation *operation, const tow_array *input,
                    const tow_array *totals) {
    if (tow_array_size(input) == 0) return TOW_OK;
    fold_job job; /* Large, and set a field at a time for the sake of small arrays. */
    job.folder = tow_folder_for(call, operation);
    job.input = input;
    job.totals = totals;
    const bool is_fastest = split_axes(&job);
    const int64_t each = job.along.length * tow_walk_size(&job.folded);

    const int64_t parts = tow_dtype_kind(totals->dtype) == TOW_KIND_COMPLEX ? 2 : 1;
    /* Too few items for a pairwise sum's lanes are added in turn either way. */
    if (!is_fastest || (each * parts < TOW_PAIRWISE_LANES && job.folded.ndim == 0)) {
        job.across = tow_walk_remove(&job.kept, 0);
        job.span = tow_min(job.across.length, tow_min(call->step, tow_stage_items(totals->dtype)));
        const int64_t runs = tow_divide_up(job.across.length, job.span) * tow_walk_size(&job.kept);
        return tow_parallel_for(&call->caller, runs, tow_divide_up(call->step, job.span * each),
                                fold_rows, &job);
    }

    /* Halves are not quite equal, and a leaf must not be halved. */
    const int64_t longest = tow_max(call->step, INT64_C(2) * TOW_PAIRWISE_LEAF);
    int halvings = 0;
    while (job.folder.regroups && job.along.length >> halvings > longest) halvings++;
    if (halvings) return fold_long_lines(&job, halvings);
    return tow_parallel_for(&call->caller, tow_walk_size(&job.kept),
                            tow_divide_up(call->step, each), fold_lines, &job);
}

/* A parallel counting sort. Each part of the rows counts its own, and then has a cursor for each
 * group. Where the cursors, or the places that they write, outgrow the room, each pass over the
 * rows serves only one range of groups. */
#include "ops/layout.h"

#include <math.h>
#include <string.h>

#include "kernels/kernels.h"

/* One block's rows, and the place of each in the grouped order. */
typedef struct placed_block {
    int64_t row;
    int64_t count;
    tow_chosen chosen; /* Its groups count from the start of the range. */
    uint32_t places[TOW_BLOCK];
} placed_block;

typedef struct layout layout;
struct layout {
    const tow_codes *groups;
    const tow_column *values; /* If not NULL, its null rows are left out. */
    int64_t part_count;
    int64_t part_rows;
    int64_t cursor_stride;
    uint32_t *cursors; /* For each part and group: a count, and then the next place. */
    uint32_t *starts;
    void (*use)(const layout *plan, const placed_block *block);
    void *out;
    int64_t place_size; /* The bytes that `use` writes at each place, if any. */
    int64_t first;      /* The range of groups that this pass serves. */
    int64_t size;
};

static tow_status count_part(void *context, tow_piece part) {
    const layout *const plan = context;
    uint32_t *const counts = plan->cursors + part.index * plan->cursor_stride + plan->first;
    for (int64_t row = part.begin; row < part.end; row += TOW_BLOCK) {
        tow_selection room;
        const tow_chosen chosen =
            tow_codes_select(plan->groups, plan->values, row, tow_block_rows(part, row),
                             plan->first, plan->size, &room);
        const tow_lookahead ahead = tow_codes_lookahead(plan->groups, plan->values, row);
        uint32_t places[TOW_BLOCK];
        tow_kernels()->slots->take_places(places, counts, chosen.groups, chosen.count, &ahead);
    }
    return TOW_OK;
}

/* Whether one pass can serve the `size` groups from `first`. `place_size` is 0 until the starts are
 * known. */
static bool fits_room(const tow_call *call, const layout *plan, int64_t size, int64_t place_size) {
    if (size * tow_min(plan->part_count, call->caller.threads) <= tow_streams(call)) return true;
    const int64_t places =
        place_size ? plan->starts[plan->first + size] - plan->starts[plan->first] : 0;
    return size * (plan->part_count + 1) * (int64_t)sizeof *plan->cursors + places * place_size <=
           call->room;
}

/* The most groups from `first` that fit, and at least one if any is left. */
static int64_t range_size(const tow_call *call, const layout *plan, int64_t place_size) {
    int64_t most = plan->groups->size - plan->first, least = tow_min(most, 1);
    while (least < most) {
        const int64_t middle = most - (most - least) / 2;
        if (fits_room(call, plan, middle, place_size)) {
            least = middle;
        } else {
            most = middle - 1;
        }
    }
    return least;
}

/* Runs `pass` over all the rows for each range of groups, and at least once. */
static tow_status for_each_range(tow_call *call, layout *plan, int64_t place_size,
                                 tow_piece_fn *pass) {
    plan->first = 0;
    do {
        plan->size = range_size(call, plan, place_size);
        call->splits += plan->first > 0;
        TOW_TRY(tow_parallel_for(&call->caller, plan->groups->length, plan->part_rows, pass, plan));
        plan->first += plan->size;
    } while (plan->first < plan->groups->size);
    return TOW_OK;
}

static tow_status plan_layout(tow_call *call, layout *plan) {
    const int64_t rows = plan->groups->length, size = plan->groups->size;
    TOW_TRY(tow_check_groups(call, plan->groups));
    /* Enough parts for every thread, and for an interruption to be heard, but each has a cursor for
     * every group. */
    int64_t parts = tow_max(call->caller.threads, rows / (256 * call->step));
    parts = tow_max(1, tow_min(parts, tow_min(rows / call->step, 2 * rows / (size + 1))));
    /* Cursors that the room cannot hold would only add to the ranges. */
    parts =
        tow_max(1, tow_min(parts, call->room / 2 / (int64_t)sizeof *plan->cursors / (size + 1)));
    plan->part_count = parts;
    plan->part_rows = tow_divide_up(rows, parts) + 1;
    plan->cursor_stride = size + 32;
    TOW_TRY(TOW_ALLOCATE(call, plan->starts, size + 1));
    TOW_TRY(TOW_ALLOCATE(call, plan->cursors, parts * plan->cursor_stride));
    TOW_TRY(tow_fill(call, plan->cursors, parts * plan->cursor_stride * 4, 0));
    TOW_TRY(for_each_range(call, plan, 0, count_part));

    uint32_t total = 0;
    for (int64_t group = 0; group < size; group++) {
        plan->starts[group] = total;
        for (int64_t part = 0; part < parts; part++) {
            uint32_t *const cursor = &plan->cursors[part * plan->cursor_stride + group];
            const uint32_t count = *cursor;
            *cursor = total;
            total += count;
        }
    }
    plan->starts[size] = total;
    return TOW_OK;
}

static tow_status place_part(void *context, tow_piece part) {
    const layout *const plan = context;
    uint32_t *const cursors = plan->cursors + part.index * plan->cursor_stride + plan->first;
    const uint32_t total = plan->starts[plan->groups->size];
    const tow_kernel_set *const kernels = tow_kernels();
    placed_block block;
    tow_selection room;
    for (block.row = part.begin; block.row < part.end; block.row += TOW_BLOCK) {
        block.count = tow_block_rows(part, block.row);
        block.chosen = tow_codes_select(plan->groups, plan->values, block.row, block.count,
                                        plan->first, plan->size, &room);
        const tow_lookahead ahead = tow_codes_lookahead(plan->groups, plan->values, block.row);
        kernels->slots->take_places(block.places, cursors, block.chosen.groups, block.chosen.count,
                                    &ahead);
        if (!kernels->select->all_below(block.places, block.chosen.count, total))
            return TOW_DECLINED;
        plan->use(plan, &block);
    }
    return TOW_OK;
}

static tow_status place_rows(tow_call *call, layout *plan) {
    const tow_status status = for_each_range(call, plan, plan->place_size, place_part);
    tow_free(call, plan->cursors);
    return status == TOW_DECLINED ? tow_decline_changed(call) : status;
}

static void store_rows(const layout *plan, const placed_block *block) {
    uint32_t *const rows = plan->out;
    for (int64_t i = 0; i < block->chosen.count; i++)
        rows[block->places[i]] = (uint32_t)block->row + tow_chosen_position(block->chosen, i);
}

tow_status tow_group_rows(tow_call *call, const tow_codes *groups, tow_grouped_rows *grouped) {
    layout plan = {.groups = groups, .use = store_rows, .place_size = sizeof *grouped->rows};
    TOW_TRY(plan_layout(call, &plan));
    grouped->starts = plan.starts;
    TOW_TRY(TOW_ALLOCATE(call, grouped->rows, plan.starts[groups->size]));
    plan.out = grouped->rows;
    return place_rows(call, &plan);
}

tow_status tow_group_starts(tow_call *call, const tow_codes *groups, const tow_column *values,
                            const uint32_t **starts) {
    layout plan = {.groups = groups, .values = values};
    TOW_TRY(plan_layout(call, &plan));
    tow_free(call, plan.cursors);
    *starts = plan.starts;
    return TOW_OK;
}

const uint32_t *tow_start_from(const uint32_t *starts, int64_t size, int64_t place) {
    while (size > 0) {
        const int64_t half = size / 2;
        const bool is_later = starts[half] < place;
        starts += is_later ? half + 1 : 0;
        size = is_later ? size - half - 1 : half;
    }
    return starts;
}

static void store_values(const layout *plan, const placed_block *block) {
    double *const grouped = plan->out;
    tow_block scratch;
    const double *const values =
        tow_column_read(*plan->values, block->row, block->count, TOW_AS_F64, &scratch);
    const tow_chosen chosen = block->chosen;
    for (int64_t i = 0; i < chosen.count; i++) {
        double *const place = &grouped[block->places[i]];
        /* The group's next line, once that is near. */
        tow_fetch((uintptr_t)place + 3 * sizeof *place);
        *place = values[tow_chosen_position(chosen, i)];
    }
}

tow_status tow_group_values(tow_call *call, const tow_codes *groups, tow_column values,
                            tow_grouped_values *grouped) {
    layout plan = {.groups = groups,
                   .values = &values,
                   .use = store_values,
                   .place_size = sizeof *grouped->values};
    TOW_TRY(plan_layout(call, &plan));
    *grouped = (tow_grouped_values){plan.starts, NULL};
    TOW_TRY(TOW_ALLOCATE(call, grouped->values, plan.starts[groups->size]));
    plan.out = grouped->values;
    return place_rows(call, &plan);
}

typedef struct median_job {
    tow_grouped_values grouped;
    char *out;
    int64_t out_stride;
} median_job;

static tow_status median_piece(void *context, tow_piece piece) {
    const median_job *const job = context;
    const tow_grouped_values *const grouped = &job->grouped;
    const tow_select_kernels *const select = tow_kernels()->select;
    for (int64_t group = piece.begin; group < piece.end; group++) {
        const int64_t start = grouped->starts[group], count = grouped->starts[group + 1] - start;
        *(double *)(job->out + group * job->out_stride) =
            count ? select->median(grouped->values + start, count) : (double)NAN;
    }
    return TOW_OK;
}

tow_status tow_group_median(tow_call *call, const tow_codes *groups, tow_column values, char *out,
                            int64_t out_stride) {
    tow_grouped_values grouped;
    TOW_TRY(tow_group_values(call, groups, values, &grouped));
    const int64_t total = grouped.starts[groups->size];
    median_job job = {grouped, .out = out, out_stride};
    const int64_t step = tow_max(1, call->step * groups->size / tow_max(total, 1));
    return tow_parallel_for(&call->caller, groups->size, step, median_piece, &job);
}

typedef struct slice {
    int64_t start;
    int64_t stop;
    uint8_t *marks;
} slice;

static void mark_slice(const layout *plan, const placed_block *block) {
    const slice wanted = *(const slice *)plan->out;
    /* A negative bound counts from the start of the next group. */
    const uint32_t *const start_from = plan->starts + plan->first + (wanted.start < 0);
    const uint32_t *const stop_from = plan->starts + plan->first + (wanted.stop < 0);
    uint8_t *const marks = wanted.marks + block->row;
    if (plan->first == 0) memset(marks, 0, (size_t)block->count);
    for (int64_t i = 0; i < block->chosen.count; i++) {
        const int64_t group = block->chosen.groups[i], place = block->places[i];
        marks[tow_chosen_position(block->chosen, i)] =
            (uint8_t)((place - start_from[group] >= wanted.start) &
                      (place - stop_from[group] < wanted.stop));
    }
}

tow_status tow_group_slice(tow_call *call, const tow_codes *groups, int64_t start, int64_t stop,
                           uint8_t *marks) {
    slice wanted = {start, stop, marks};
    layout plan = {.groups = groups, .use = mark_slice, .out = &wanted};
    TOW_TRY(plan_layout(call, &plan));
    return place_rows(call, &plan);
}

typedef struct numbering {
    bool from_end;
    int64_t *places;
} numbering;

static void store_places(const layout *plan, const placed_block *block) {
    const numbering wanted = *(const numbering *)plan->out;
    int64_t *const places = wanted.places + block->row;
    if (plan->first == 0 && block->chosen.count < block->count)
        memset(places, 0xff, (size_t)block->count * 8);
    for (int64_t i = 0; i < block->chosen.count; i++) {
        const uint32_t *const start = &plan->starts[plan->first + block->chosen.groups[i]];
        const int64_t place = block->places[i];
        places[tow_chosen_position(block->chosen, i)] =
            wanted.from_end ? start[1] - place - 1 : place - start[0];
    }
}

tow_status tow_group_places(tow_call *call, const tow_codes *groups, bool from_end,
                            int64_t *places) {
    numbering wanted = {from_end, places};
    layout plan = {.groups = groups, .use = store_places, .out = &wanted};
    TOW_TRY(plan_layout(call, &plan));
    return place_rows(call, &plan);
}

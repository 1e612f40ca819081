/* The splitters are quantiles of a sample, and each row finds its part among them by bisection.
 * Ranges serve where hashes would not: sorted parts need no merge, and integers that lie close
 * together still do so within a part.
 *
 * Each place that is sampled may cost a read from disk, so the sample is a few runs of rows. */
#include "ops/key_parts.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/slots.h"
#include "ops/take.h"

enum { RUN_ROWS = 256, RUN_BYTES = 1 << 16 };
_Static_assert((int)RUN_ROWS <= (int)TOW_BLOCK, "a run is one read");

static inline int compare_numbers(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

static inline int compare_text(tow_span a, tow_span b) {
    const int order = memcmp(a.bytes, b.bytes, (size_t)tow_min(a.size, b.size));
    return order ? order : compare_numbers((uint64_t)a.size, (uint64_t)b.size);
}

static int compare_splitters(const void *first, const void *second) {
    const tow_splitter *const a = first, *const b = second;
    return a->text.bytes ? compare_text(a->text, b->text) : compare_numbers(a->number, b->number);
}

/* Appends the keys of a run's rows that are not null. */
static void sample_run(tow_column column, int64_t row, int64_t count, tow_splitters *sample) {
    uint8_t nulls[TOW_BLOCK];
    const bool any_null = tow_column_read_nulls(column, row, count, nulls);
    if (tow_column_dtype(column) != TOW_TEXT) {
        tow_block block;
        const uint64_t *const keys = tow_column_read(column, row, count, TOW_AS_KEY, &block);
        for (int64_t i = 0; i < count; i++)
            if (!any_null || !nulls[i])
                sample->each[sample->count++] = (tow_splitter){.number = keys[i]};
        return;
    }
    tow_span spans[RUN_ROWS];
    tow_column_read_spans(column, row, count, spans);
    for (int64_t i = 0, size = 0; i < count && size < RUN_BYTES; i++) {
        if (any_null && nulls[i]) continue;
        sample->each[sample->count++] = (tow_splitter){.text = spans[i]};
        size += spans[i].size;
    }
}

/* Moves the sample's strings side by side, where comparing them reads nothing more from disk. */
static tow_status copy_text(tow_call *call, tow_splitters sample) {
    int64_t size = 0;
    for (int64_t i = 0; i < sample.count; i++) size += sample.each[i].text.size;
    uint8_t *bytes;
    TOW_TRY(TOW_ALLOCATE(call, bytes, size));
    for (int64_t i = 0; i < sample.count; i++) {
        tow_span *const text = &sample.each[i].text;
        if (text->size > 0) memcpy(bytes, text->bytes, (size_t)text->size);
        text->bytes = bytes;
        bytes += text->size;
    }
    return TOW_OK;
}

static tow_status draw_sample(tow_call *call, tow_column column, int64_t runs,
                              tow_splitters *sample) {
    const int64_t length = tow_column_length(column);
    *sample = (tow_splitters){0};
    TOW_TRY(TOW_ALLOCATE(call, sample->each, tow_min(length, runs * RUN_ROWS)));
    for (int64_t run = 0; run < runs; run++) {
        const int64_t begin = length * run / runs, end = length * (run + 1) / runs;
        if (begin < end) sample_run(column, begin, tow_min(end - begin, RUN_ROWS), sample);
    }
    return tow_column_dtype(column) == TOW_TEXT ? copy_text(call, *sample) : TOW_OK;
}

tow_status tow_splitters_choose(tow_call *call, tow_column column, int64_t most_parts,
                                tow_splitters *splitters) {
    const int64_t ranges = most_parts - 1; /* The other part is for the nulls. */
    tow_splitters sample;
    TOW_TRY(tow_check_rows(call, tow_column_length(column)));
    TOW_TRY(draw_sample(call, column, ranges, &sample));
    qsort(sample.each, (size_t)sample.count, sizeof *sample.each, compare_splitters);

    *splitters = (tow_splitters){0};
    TOW_TRY(TOW_ALLOCATE(call, splitters->each, ranges - 1));
    for (int64_t i = 1; i < ranges && sample.count; i++) {
        tow_splitter next = sample.each[sample.count * i / ranges];
        if (splitters->count) {
            const tow_splitter *const last = &splitters->each[splitters->count - 1];
            next.is_above = compare_splitters(last, &next) == 0;
            if (next.is_above && last->is_above) continue;
        }
        splitters->each[splitters->count++] = next;
    }
    tow_free(call, sample.each);
    return TOW_OK;
}

bool tow_splitters_isolate(tow_splitters splitters, int64_t part) {
    return part < splitters.count ? splitters.each[part].is_above : part > splitters.count;
}

/* A key's part is the number of splitters that it has passed. */

static inline uint8_t part_of_number(tow_splitters splitters, uint64_t key) {
    int64_t passed = 0;
    for (int64_t left = splitters.count; left > 0; left /= 2) {
        const tow_splitter *const middle = &splitters.each[passed + (left - 1) / 2];
        /* A product, because which way a key goes cannot be predicted. */
        passed += (compare_numbers(key, middle->number) >= middle->is_above) * (left - left / 2);
    }
    return (uint8_t)passed;
}

static inline uint8_t part_of_text(tow_splitters splitters, tow_span key) {
    int64_t passed = 0;
    for (int64_t left = splitters.count; left > 0; left /= 2) {
        const tow_splitter *const middle = &splitters.each[passed + (left - 1) / 2];
        passed += (compare_text(key, middle->text) >= middle->is_above) * (left - left / 2);
    }
    return (uint8_t)passed;
}

typedef struct key_rule {
    tow_splitters splitters;
    tow_column column;
} key_rule;

static void classify_keys(const void *context, int64_t row, int64_t count, uint8_t *parts) {
    const key_rule rule = *(const key_rule *)context;
    if (tow_column_dtype(rule.column) == TOW_TEXT) {
        tow_span spans[TOW_BLOCK];
        tow_column_read_spans(rule.column, row, count, spans);
        for (int64_t i = 0; i < count; i++) parts[i] = part_of_text(rule.splitters, spans[i]);
    } else {
        tow_block block;
        const uint64_t *const keys = tow_column_read(rule.column, row, count, TOW_AS_KEY, &block);
        for (int64_t i = 0; i < count; i++) parts[i] = part_of_number(rule.splitters, keys[i]);
    }
    uint8_t nulls[TOW_BLOCK];
    if (!tow_column_read_nulls(rule.column, row, count, nulls)) return;
    for (int64_t i = 0; i < count; i++)
        if (nulls[i]) parts[i] = (uint8_t)(rule.splitters.count + 1);
}

tow_status tow_key_parts_init(tow_call *call, tow_key_parts *parts, tow_splitters splitters,
                              tow_column column) {
    const key_rule rule = {splitters, column};
    TOW_TRY(tow_partition_init(call, &parts->partition, tow_column_length(column),
                               splitters.count + 2, classify_keys, &rule));
    return tow_deal_values(call, &parts->partition, column, &parts->dealt);
}

tow_chunk tow_key_parts_chunk(const tow_key_parts *parts, int64_t part) {
    static const uint8_t null = 1;
    tow_chunk chunk = tow_dealt_part(&parts->partition, parts->dealt, part);
    if (part == parts->partition.part_count - 1) {
        chunk.nulls = TOW_NULLS_MASK;
        chunk.marks = &null;
        chunk.mask_stride = 0;
    }
    return chunk;
}

tow_status tow_key_parts_rows(tow_call *call, const tow_key_parts *parts, int64_t part,
                              const uint32_t *dealt_rows, const int64_t *positions, int64_t count,
                              uint32_t **rows) {
    static const uint32_t none = TOW_NO_ROW;
    const int64_t length = tow_part_length(&parts->partition, part), width = sizeof none;
    TOW_TRY(TOW_ALLOCATE(call, *rows, count));
    if (length == 0) return tow_fill(call, *rows, count * width, 0xff);
    const tow_fixed_take take = {
        .first_column = {(const char *)(dealt_rows + parts->partition.starts[part]), width, width},
        .column_count = 1,
        .fill = (const char *)&none,
        .out = (char *)*rows};
    return tow_take(call, (tow_table_take){length, &take, 1, NULL, 0},
                    (tow_rows){positions, count, TOW_NEGATIVES_FILL});
}

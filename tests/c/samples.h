/* Random inputs for trials. A sample is a list of plain cells, which references read, and a column
 * that holds the same values in a random layout, which ops read. */
#ifndef TOW_TESTS_SAMPLES_H
#define TOW_TESTS_SAMPLES_H

#include <float.h>
#include <math.h>

#include "ops/codes.h"
#include "ops/sort.h"
#include "trials.h"

_Static_assert(LDBL_MANT_DIG >= 64, "a cell holds any number exactly");

enum { LONGEST_TEXT = 90, EXTREMES_BEFORE_NAN = 10 };

typedef struct cell {
    long double number;
    int64_t length;
    bool null;
    char text[LONGEST_TEXT];
} cell;

typedef struct sample {
    cell *cells;
    int64_t length;
    tow_column column;
} sample;

/* Samples of one population have keys in common. */
typedef struct population {
    tow_dtype dtype;
    enum { CLOSE, SPREAD, HIGH_BITS, EXTREME, SPACING_COUNT } spacing;
    int64_t size;
    bool skewed;
    uint64_t seed;
} population;

static inline population draw_population(int64_t dtype_count) {
    static const int64_t sizes[] = {1, 3, 30, 300, 3000, 1000000};
    population from;
    /* Text has the most code of its own, so it comes up more often. */
    from.dtype =
        (tow_dtype)tow_min(draw(dtype_count + 3 * (dtype_count / (TOW_TEXT + 1))), TOW_TEXT);
    from.spacing = draw(SPACING_COUNT);
    from.size = DRAW_FROM(sizes);
    from.skewed = draw(3) == 0;
    from.seed = draw_bits();
    return from;
}

static inline population any_population(void) {
    return draw_population(TOW_TEXT + 1);
}

static inline long double integer_from(tow_dtype dtype, uint64_t bits) {
    const int64_t unused = 64 - 8 * tow_dtype_width(dtype);
    if (tow_dtype_is_signed(dtype)) return (int64_t)(bits << unused) >> unused;
    return bits << unused >> unused;
}

static inline long double integer_of(population from, uint64_t key, uint64_t noise) {
    const int64_t width = 8 * tow_dtype_width(from.dtype);
    const uint64_t top = UINT64_C(1) << (width - 1);
    const uint64_t by_spacing[] = {key - from.seed % 3, noise, key << (width - 7) | key >> 7,
                                   (key & 1) * top + key / 4 - (key >> 1 & 1)};
    return integer_from(from.dtype, by_spacing[from.spacing]);
}

static inline long double float_of(population from, uint64_t key, uint64_t noise) {
    static const double extremes[] = {0.0,     -0.0,     -1.0,    0.1,          INFINITY, -INFINITY,
                                      DBL_MAX, -DBL_MAX, FLT_MAX, DBL_TRUE_MIN, NAN,      -NAN};
    const double by_spacing[] = {(double)key - 1, (double)(int64_t)noise * 0x1p-60,
                                 ldexp((double)(int64_t)noise, (int)(noise % 80) - 100),
                                 extremes[key % COUNT_OF(extremes)]};
    const double number = by_spacing[from.spacing];
    return from.dtype == TOW_F32 ? (float)number : number;
}

/* Few letters, and long shared prefixes, so that strings differ late and by little. */
static inline cell text_of(population from, uint64_t noise) {
    static const int64_t bounds[] = {9, 19, 35, LONGEST_TEXT};
    static const char letters[] = {'\0', 'a', 'b', '\xff'};
    cell made = {.length = check_random(&noise, bounds[from.spacing])};
    for (int64_t i = 0; i < made.length; i++)
        made.text[i] = letters[i + 5 < made.length && from.seed % 2 ? 1 : check_random(&noise, 4)];
    return made;
}

static inline cell draw_cell(population from) {
    const uint64_t key = (uint64_t)draw(from.skewed && draw(8) ? 2 : from.size);
    uint64_t state = from.seed + key;
    const uint64_t noise = (uint64_t)check_random(&state, INT64_MAX) * 3;
    if (from.dtype == TOW_TEXT) return text_of(from, noise);
    return (cell){.number =
                      (tow_dtype_is_float(from.dtype) ? float_of : integer_of)(from, key, noise)};
}

/* Numbers, then NaN, then null. */
static inline int compare_cells(const cell *a, const cell *b) {
    if (a->null || b->null) return a->null - b->null;
    if (a->length || b->length) {
        const int order = memcmp(a->text, b->text, (size_t)tow_min(a->length, b->length));
        return order ? order : (int)(a->length - b->length);
    }
    if (isnan(a->number) || isnan(b->number)) return !isnan(b->number) - !isnan(a->number);
    return (a->number > b->number) - (a->number < b->number);
}

static inline int rising_cells(const void *a, const void *b) {
    return compare_cells(a, b);
}

static inline int falling_cells(const void *a, const void *b) {
    return -compare_cells(a, b);
}

static inline void store_number(void *place, tow_dtype dtype, long double number) {
    if (dtype == TOW_F32) {
        *(float *)place = (float)number;
    } else if (dtype == TOW_F64) {
        *(double *)place = (double)number;
    } else {
        const uint64_t bits = number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number;
        memcpy(place, &bits, (size_t)tow_dtype_width(dtype));
    }
}

/* Returns the first item, which a negative stride puts last. */
static inline char *new_strided(int64_t count, int64_t width, int64_t *stride) {
    static const int64_t factors[] = {1, 1, 1, 3, -1, -2};
    *stride = width * DRAW_FROM(factors);
    const int64_t reach = tow_max(count - 1, 0) * llabs(*stride);
    char *const bytes = new_output(reach + width);
    return *stride < 0 ? bytes + reach : bytes;
}

static inline void lay_out_text(tow_chunk *chunk, const cell *cells) {
    int64_t *const offsets = NEW(int64_t, chunk->length + 1);
    offsets[0] = draw(3);
    for (int64_t i = 0; i < chunk->length; i++) offsets[i + 1] = offsets[i] + cells[i].length;
    chunk->size = offsets[chunk->length];
    char *const bytes = NEW(char, chunk->size);
    for (int64_t i = 0; i < chunk->length; i++)
        memcpy(bytes + offsets[i], cells[i].text, (size_t)cells[i].length);
    chunk->offsets = offsets;
    chunk->values = bytes;
}

static inline void lay_out_numbers(tow_chunk *chunk, const cell *cells) {
    char *const values = new_strided(chunk->length, tow_dtype_width(chunk->dtype), &chunk->stride);
    for (int64_t i = 0; i < chunk->length; i++)
        store_number(values + i * chunk->stride, chunk->dtype, cells[i].number);
    chunk->values = values;
}

/* Under a mask or a bitmap, a null row keeps its value, which ops must ignore. */
static inline void lay_out_nulls(tow_chunk *chunk, const cell *cells) {
    if (chunk->nulls == TOW_NULLS_MASK) {
        uint8_t *const mask = (uint8_t *)new_strided(chunk->length, 1, &chunk->mask_stride);
        for (int64_t i = 0; i < chunk->length; i++)
            mask[i * chunk->mask_stride] = (uint8_t)(cells[i].null * (1 + i % 255));
        chunk->marks = mask;
    } else if (chunk->nulls == TOW_NULLS_VALIDITY) {
        chunk->first_bit = draw(12);
        uint8_t *const bits = NEW(uint8_t, tow_divide_up(chunk->first_bit + chunk->length, 8));
        for (int64_t i = 0, bit = chunk->first_bit; i < chunk->length; i++, bit++)
            bits[bit / 8] |= (uint8_t)(!cells[i].null << bit % 8);
        chunk->marks = bits;
    }
}

static inline tow_column lay_out(const cell *cells, int64_t length, tow_chunk model) {
    const int64_t count = draw(2) ? 1 : 2 + draw(4);
    tow_chunk *const chunks = NEW(tow_chunk, count);
    for (int64_t i = 0, start = 0; i < count; start += chunks[i++].length) {
        chunks[i] = model;
        chunks[i].start = start;
        chunks[i].length =
            i == count - 1 ? length - start : draw(length - start + 1) * tow_min(draw(4), 1);
        (model.dtype == TOW_TEXT ? lay_out_text : lay_out_numbers)(&chunks[i], cells + start);
        lay_out_nulls(&chunks[i], cells + start);
    }
    return (tow_column){chunks, count};
}

static inline tow_nulls draw_null_rule(tow_dtype dtype) {
    const tow_nulls rule = draw(3) ? (tow_nulls)draw(TOW_NULLS_VALIDITY + 1) : TOW_NULLS_NONE;
    if (dtype == TOW_TEXT) return rule == TOW_NULLS_NONE ? rule : TOW_NULLS_VALIDITY;
    const bool has_null_value = tow_dtype_is_signed(dtype) || tow_dtype_is_float(dtype);
    return rule == TOW_NULLS_VALUE && !has_null_value ? TOW_NULLS_MASK : rule;
}

static inline sample draw_sample(population from, int64_t length) {
    static const int64_t null_percents[] = {0, 1, 20, 20, 95, 100};
    tow_chunk model = {.dtype = from.dtype, .nulls = draw_null_rule(from.dtype)};
    const bool by_value = model.nulls == TOW_NULLS_VALUE;
    const int64_t percent = model.nulls == TOW_NULLS_NONE ? 0 : DRAW_FROM(null_percents);
    if (by_value && tow_dtype_is_signed(from.dtype) && draw(2))
        model.floor = -(INT64_MAX >> (64 - 8 * tow_dtype_width(from.dtype)));

    cell *const cells = NEW(cell, length);
    for (cell *each = cells; each < cells + length; each++) {
        *each = draw_cell(from);
        each->null = draw(100) < percent;
        if (by_value && tow_dtype_is_float(from.dtype)) {
            if (each->null) each->number = NAN;
            each->null = isnan(each->number);
        } else if (by_value) {
            if (each->null) each->number = model.floor - 1;
            each->null = each->number < model.floor;
        }
    }
    /* Ordered columns have paths of their own, and one stray row must be noticed. */
    if (length && draw(4) == 0) {
        qsort(cells, (size_t)length, sizeof *cells, draw(2) ? rising_cells : falling_cells);
        if (draw(3) == 0) cells[draw(length)] = cells[0];
    }
    return (sample){cells, length, lay_out(cells, length, model)};
}

static inline int64_t code_at(const tow_codes *codes, int64_t row) {
    uint64_t bits = 0;
    memcpy(&bits, tow_codes_at(codes, row), (size_t)tow_dtype_width(codes->dtype));
    return (int64_t)integer_from(codes->dtype, bits);
}

/* Codes of any width that holds them, some of them -1. */
static inline tow_codes draw_codes(int64_t length, int64_t size) {
    tow_codes codes = {NULL, (tow_dtype)draw(TOW_SIGNED_DTYPES), length, size};
    while (size > INT64_MAX >> (64 - 8 * tow_dtype_width(codes.dtype))) codes.dtype++;
    codes.values = NEW(char, length *tow_dtype_width(codes.dtype));
    const int64_t missing_percent = 10 * draw(2), common_percent = 45 * draw(3);
    for (int64_t row = 0; row < length; row++) {
        int64_t code = -1;
        if (size && draw(100) >= missing_percent)
            code = draw(100) < common_percent ? size / 2 : draw(size);
        store_number(tow_codes_at(&codes, row), codes.dtype, code);
    }
    return codes;
}

static inline tow_codes draw_groups(void) {
    static const int64_t sizes[] = {0, 1, 2, 5, 5, 40, 40, 127, 900};
    const int64_t length = draw_length();
    return draw_codes(length, DRAW_FROM(sizes));
}

/* The reference order of rows: by each sample in turn, and then by row. */
typedef struct ordering {
    const sample *samples;
    int64_t count;
    const tow_sort_key *directions; /* NULL for rising, with nulls last. */
} ordering;

static inline int compare_rows(const ordering *by, int64_t a, int64_t b) {
    for (int64_t i = 0; i < by->count; i++) {
        const cell *const first = &by->samples[i].cells[a], *const second =
                                                                &by->samples[i].cells[b];
        const tow_sort_key key = by->directions ? by->directions[i] : (tow_sort_key){0};
        const bool flipped = first->null || second->null ? key.nulls_first : key.descending;
        const int order = compare_cells(first, second);
        if (order) return flipped ? -order : order;
    }
    return 0;
}

static inline int compare_stably(const void *a, const void *b, void *by) {
    const int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    const int order = compare_rows(by, first, second);
    return order ? order : (int)(first - second);
}

static inline int64_t *rows_in_order(ordering by) {
    int64_t *const rows = NEW(int64_t, by.samples->length);
    for (int64_t i = 0; i < by.samples->length; i++) rows[i] = i;
    qsort_r(rows, (size_t)by.samples->length, sizeof *rows, compare_stably, &by);
    return rows;
}

/* For each row, how many distinct keys are below its own. */
static inline int64_t *dense_ranks(ordering by) {
    const int64_t *const rows = rows_in_order(by);
    int64_t *const ranks = NEW(int64_t, by.samples->length);
    for (int64_t i = 1; i < by.samples->length; i++)
        ranks[rows[i]] = ranks[rows[i - 1]] + (compare_rows(&by, rows[i - 1], rows[i]) != 0);
    return ranks;
}

#endif

#include "csv/read_fields.h"

#include <math.h>
#include <string.h>

#include "text/parse_time.h"

static uint32_t size_bit(int64_t size) {
    return UINT32_C(1) << (size & 31);
}

void tow_csv_nulls_index(tow_csv_nulls *nulls) {
    memset(nulls->firsts, 0, sizeof nulls->firsts);
    memset(nulls->lasts, 0, sizeof nulls->lasts);
    nulls->has_empty = false;
    for (int64_t at = 0, size; at < nulls->size; at += size + 1) {
        const char *const word = nulls->words + at;
        size = (int64_t)strlen(word);
        nulls->has_empty |= !size;
        if (!size) continue;
        nulls->firsts[(uint8_t)word[0]] |= size_bit(size);
        nulls->lasts[(uint8_t)word[size - 1]] |= size_bit(size);
    }
}

static bool is_listed(const tow_csv_nulls *nulls, const char *text, int64_t size) {
    for (int64_t at = 0; at + size < nulls->size; at += (int64_t)strlen(nulls->words + at) + 1)
        if (!nulls->words[at + size] && memcmp(nulls->words + at, text, (size_t)size) == 0)
            return true;
    return false;
}

static inline bool is_null(const tow_csv_nulls *nulls, const char *text, int64_t size) {
    if (!size) return nulls->has_empty;
    const uint32_t sizes = nulls->firsts[(uint8_t)text[0]] & nulls->lasts[(uint8_t)text[size - 1]];
    return sizes & size_bit(size) && is_listed(nulls, text, size);
}

static bool is_bool(const char *text, int64_t size) {
    return tow_spells(text, size, "true") || tow_spells(text, size, "false");
}

static inline __attribute__((always_inline)) uint32_t classify(const tow_csv_run *run, int64_t i,
                                                               tow_parsed_number *number) {
    const char *const text = run->text + run->fields[i].begin;
    const int64_t size = run->fields[i].size;
    if (is_null(run->nulls, text, size)) {
        number->real = NAN;
        return TOW_SAW_NULL;
    }
    tow_number_kind kind = tow_parse_short_number(run->syntax->decimal, text, size, number);
    if (kind == TOW_NUMBER_NONE) kind = tow_parse_number(run->syntax, text, size, number);
    if (kind == TOW_NUMBER_NONE) return is_bool(text, size) ? TOW_SAW_BOOL : TOW_SAW_WORD;
    if (kind == TOW_NUMBER_DOUBTFUL) return TOW_SAW_DOUBTFUL;
    return kind == TOW_NUMBER_REAL ? TOW_SAW_REAL : TOW_SAW_INTEGER;
}

uint32_t tow_csv_classify(tow_csv_run run) {
    uint32_t seen = 0;
    tow_parsed_number number;
    for (int64_t i = 0; i < run.count && !(seen & TOW_SAW_WORD); i++)
        seen |= classify(&run, i, &number);
    return seen;
}

uint32_t tow_csv_read_integers(tow_csv_run run, int64_t *out) {
    for (int64_t i = 0; i < run.count; i++) {
        const char *const text = run.text + run.fields[i].begin;
        const int64_t size = run.fields[i].size;
        if (tow_parse_plain_integer(text, size, &out[i]) && !is_null(run.nulls, text, size))
            continue;
        tow_parsed_number number = {0};
        const uint32_t seen = classify(&run, i, &number);
        if (seen != TOW_SAW_INTEGER) return seen;
        out[i] = number.integer;
    }
    return TOW_SAW_INTEGER;
}

static bool is_uneven(tow_parsed_number number) {
    const double cast = (double)number.integer;
    return tow_load_word(&cast) != tow_load_word(&number.real);
}

uint32_t tow_csv_read_reals(tow_csv_run run, double *out) {
    uint32_t seen = 0;
    for (int64_t i = 0; i < run.count; i++) {
        tow_parsed_number number = {0};
        const uint32_t kind = classify(&run, i, &number);
        seen |= kind;
        if (kind & (TOW_SAW_BOOL | TOW_SAW_WORD | TOW_SAW_DOUBTFUL)) break;
        if (is_uneven(number) & (kind == TOW_SAW_INTEGER)) seen |= TOW_SAW_UNEVEN;
        for (int64_t j = 0; j < run.nulls->number_count; j++)
            if (number.real == run.nulls->numbers[j]) seen |= TOW_SAW_DOUBTFUL;
        out[i] = number.real;
    }
    return seen;
}

uint32_t tow_csv_read_bools(tow_csv_run run, uint8_t *out) {
    const uint64_t true_word = tow_load_word("true\0\0\0"), false_word = tow_load_word("false\0\0");
    for (int64_t i = 0; i < run.count; i++) {
        const char *const text = run.text + run.fields[i].begin;
        const int64_t size = run.fields[i].size;
        const uint64_t small = tow_load_word(text) | 0x2020202020U;
        out[i] = (size == 4) & ((small & 0xffffffffU) == true_word);
        const bool is_false = (size == 5) & ((small & 0xffffffffffU) == false_word);
        tow_parsed_number number;
        if (!(out[i] | is_false) || is_null(run.nulls, text, size))
            return classify(&run, i, &number);
    }
    return TOW_SAW_BOOL;
}

uint32_t tow_csv_read_times(tow_csv_run run, int64_t *out) {
    uint32_t seen = 0;
    for (int64_t i = 0; i < run.count; i++) {
        const char *const text = run.text + run.fields[i].begin;
        const int64_t size = run.fields[i].size;
        if (is_null(run.nulls, text, size)) {
            out[i] = INT64_MIN;
            continue;
        }
        const tow_time_layout layout = tow_parse_time(text, size, &out[i]);
        if (layout == TOW_TIME_NONE) return TOW_SAW_WORD;
        const bool has_t = size > TOW_DATE_SIZE && text[TOW_DATE_SIZE] == 'T';
        seen |= (uint32_t)TOW_SAW_TIME << (2 * layout + has_t);
    }
    return seen;
}

static inline void copy_field(char *out, const char *text, int64_t size) {
    if (size <= TOW_CSV_SLACK)
        memcpy(out, text, TOW_CSV_SLACK);
    else
        memcpy(out, text, (size_t)size);
}

int64_t tow_csv_read_text(tow_csv_run run, char *out, int64_t *ends, _Atomic uint8_t *validity,
                          int64_t row) {
    int64_t nulls = 0, end = 0;
    for (int64_t i = 0; i < run.count; i++, row++) {
        const char *const text = run.text + run.fields[i].begin;
        const int64_t size = run.fields[i].size;
        if (is_null(run.nulls, text, size)) {
            atomic_fetch_and_explicit(&validity[row / 8], (uint8_t)~(1U << row % 8),
                                      memory_order_relaxed);
            nulls++;
        } else {
            copy_field(out + end, text, size);
            end += size;
        }
        ends[i] = end;
    }
    return nulls;
}

void tow_csv_read_raw(tow_csv_run run, char delimiter, char *out) {
    for (int64_t i = 0; i < run.count; i++) {
        *out++ = delimiter;
        copy_field(out, run.text + run.fields[i].begin, run.fields[i].size);
        out += run.fields[i].size;
        *out++ = '\n';
    }
}

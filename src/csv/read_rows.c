#include "csv/read_rows.h"

#include <string.h>

typedef struct row {
    uint32_t first; /* The index among the window's ends of that of its first field. */
    uint32_t width;
    uint32_t stop; /* The position of its line ending, or of its comment. */
} row;

static tow_csv_fault find_rows(tow_csv_rows *rows, tow_punctuation marks, int64_t width, bool pad) {
    const tow_delimited found = rows->window.found;
    const char *const text = rows->window.text;
    row *const out = rows->rows->data;
    int64_t count = 0, next = 0;
    bool has_indent = false;
    for (int64_t line = 0; line < found.lines; line++) {
        const int64_t first = next;
        int64_t last = found.line_ends[line];
        next = last + 1;
        const char *const start = text + (uint32_t)(found.ends[first - 1] + 1);
        if (!tow_csv_is_row(start, marks)) continue;
        has_indent |= tow_csv_is_blank(*start, marks);
        uint32_t stop = found.ends[last];
        if (marks.comment && last > first && text[found.ends[last - 1]] == marks.comment)
            stop = found.ends[--last];
        else
            stop -= text[stop - 1] == '\r';
        const int64_t fields = last + 1 - first;
        if (fields > width) return TOW_CSV_LONG_ROW;
        if (fields < width && !pad) return TOW_CSV_SHORT_ROW;
        if (count == rows->count) return TOW_CSV_CHANGED;
        out[count++] = (row){(uint32_t)first, (uint32_t)fields, stop};
    }
    rows->has_indent |= has_indent;
    const bool whole = (uint32_t)(found.ends[next - 1] + 1) == rows->window.size;
    return whole && count == rows->count ? TOW_CSV_SOUND : TOW_CSV_CHANGED;
}

tow_csv_fault tow_csv_rows_load(tow_csv_rows *rows, const tow_csv_source *source,
                                const tow_csv_cut *cuts, int64_t width, bool pad) {
    rows->count = cuts[1].row - cuts[0].row;
    tow_csv_fault fault = tow_csv_load(&rows->window, source, cuts[0].offset, cuts[1].offset);
    if (!fault) fault = tow_csv_scan(&rows->window, source->marks, 0, true);
    if (fault) return fault;
    if (!tow_csv_is_utf8(&rows->window)) return TOW_CSV_NOT_UTF8;
    if (!tow_csv_reserve(&rows->rows, rows->count * (int64_t)sizeof(row)) ||
        !tow_csv_reserve(&rows->fields, rows->count * (int64_t)sizeof(tow_csv_field)))
        return TOW_CSV_NO_MEMORY;
    return find_rows(rows, source->marks, width, pad);
}

/* A doubled quote stands for one. Whatever follows the closing quote is kept as it is. */
static tow_csv_field unquote(char *text, tow_csv_field field, char quote) {
    char *const begin = text + field.begin + 1, *const end = text + field.begin + field.size;
    char *at = memchr(begin, quote, (size_t)(end - begin));
    if (!at) return field;
    char *out = at++;
    while (at < end && *at == quote) {
        do *out++ = *at++;
        while (at < end && *at != quote);
        at += at < end;
    }
    while (at < end) *out++ = *at++;
    return (tow_csv_field){field.begin + 1, (uint32_t)(out - begin)};
}

const tow_csv_field *tow_csv_rows_column(tow_csv_rows *rows, int64_t column, char quote) {
    const row *const all = rows->rows->data;
    const uint32_t *const ends = rows->window.found.ends;
    tow_csv_field *const fields = rows->fields->data;
    const int64_t count = rows->count;
    for (int64_t i = 0; i < count; i++) {
        fields[i] = (tow_csv_field){0};
        if (column >= all[i].width) continue;
        const uint32_t *const end = ends + all[i].first + column;
        const uint32_t begin = end[-1] + 1;
        fields[i] = (tow_csv_field){begin, (uint32_t)tow_min(*end, all[i].stop) - begin};
    }
    char *const text = rows->window.text;
    for (int64_t i = 0; quote && rows->window.found.has_quote && i < count; i++)
        if (text[fields[i].begin] == quote && fields[i].size)
            fields[i] = unquote(text, fields[i], quote);
    return fields;
}

void tow_csv_rows_clear(tow_csv_rows *rows) {
    tow_csv_window_clear(&rows->window);
    tow_buffer_release(rows->rows);
    tow_buffer_release(rows->fields);
    *rows = (tow_csv_rows){0};
}

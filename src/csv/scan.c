#include "csv/scan.h"

#include <string.h>

#include "base/hash.h"
#include "kernels/kernels.h"
#include "os/file.h"

enum { TEXT, ENDS, LINE_ENDS, BUFFER_COUNT };

bool tow_csv_reserve(tow_buffer **buffer, int64_t size) {
    if (*buffer && (*buffer)->size >= size) return true;
    tow_buffer_release(*buffer);
    *buffer = tow_buffer_new(size + size / 8); /* Windows differ a little in size. */
    return *buffer != NULL;
}

tow_csv_fault tow_csv_load(tow_csv_window *window, const tow_csv_source *source, int64_t begin,
                           int64_t end) {
    int64_t size = end - begin;
    if (size >= INT32_MAX) return TOW_CSV_HUGE_LINE;
    if (!tow_csv_reserve(&window->buffers[TEXT], size + 1 + TOW_DELIMIT_SLACK))
        return TOW_CSV_NO_MEMORY;
    char *const text = window->buffers[TEXT]->data;
    if (source->bytes)
        memcpy(text, source->bytes + begin, (size_t)size);
    else if (!tow_file_read(source->descriptor, begin, size, text))
        return TOW_CSV_CHANGED;
    if (source->reached) *source->reached = end;
    if (end == source->size && size && text[size - 1] != '\n') text[size++] = '\n';
    memset(text + size, 0, TOW_DELIMIT_SLACK);
    window->text = text;
    window->size = size;
    return TOW_CSV_SOUND;
}

tow_csv_fault tow_csv_scan(tow_csv_window *window, tow_punctuation marks, int64_t skip,
                           bool fields) {
    window->text += skip;
    window->size -= skip;
    const int64_t room = (1 + window->size + TOW_DELIMIT_SLACK) * (int64_t)sizeof(uint32_t);
    if (!tow_csv_reserve(&window->buffers[ENDS], room) ||
        (fields && !tow_csv_reserve(&window->buffers[LINE_ENDS], room)))
        return TOW_CSV_NO_MEMORY;
    uint32_t *const ends = window->buffers[ENDS]->data;
    ends[0] = UINT32_MAX;
    window->found = (tow_delimited){.ends = ends + 1,
                                    .line_ends = fields ? window->buffers[LINE_ENDS]->data : NULL};
    tow_kernels()->delimit->scan(&window->found, window->text, window->size, marks);
    if (window->found.has_nul) return TOW_CSV_NUL;
    return window->found.has_lone_return ? TOW_CSV_LONE_RETURN : TOW_CSV_SOUND;
}

/* The size of the well-formed sequence that starts with a byte outside ASCII, or 0. */
static int64_t sequence_size(const uint8_t *bytes) {
    const uint8_t first = bytes[0];
    if (first < 0xc2 || first > 0xf4) return 0;
    const int64_t size = 2 + (first >= 0xe0) + (first >= 0xf0);
    for (int64_t i = 1; i < size; i++)
        if ((bytes[i] & 0xc0) != 0x80) return 0;
    const bool overlong = (first == 0xe0 && bytes[1] < 0xa0) || (first == 0xf0 && bytes[1] < 0x90);
    const bool excluded = (first == 0xed && bytes[1] > 0x9f) || (first == 0xf4 && bytes[1] > 0x8f);
    return overlong || excluded ? 0 : size;
}

bool tow_csv_is_utf8(const tow_csv_window *window) {
    if (!window->found.has_non_ascii) return true;
    const uint8_t *at = (const uint8_t *)window->text, *const end = at + window->size;
    while (at < end) {
        const uint64_t high = tow_load_word(at) & 0x8080808080808080U;
        if (!high) {
            at += 8;
            continue;
        }
        at += __builtin_ctzll(high) / 8;
        const int64_t size = sequence_size(at);
        if (!size) return false;
        at += size;
    }
    return true;
}

void tow_csv_window_clear(tow_csv_window *window) {
    for (int i = 0; i < BUFFER_COUNT; i++) tow_buffer_release(window->buffers[i]);
    *window = (tow_csv_window){0};
}

tow_status tow_csv_report(tow_call *call, tow_csv_fault fault) {
    static const char *const reasons[] = {
        [TOW_CSV_CHANGED] = "a file that changed while it was read",
        [TOW_CSV_HUGE_LINE] = "a line of more than a gigabyte",
        [TOW_CSV_OPEN_QUOTE] = "a quote that is never closed",
        [TOW_CSV_NUL] = "a NUL byte",
        [TOW_CSV_LONE_RETURN] = "a line that ends in a carriage return alone",
        [TOW_CSV_NOT_UTF8] = "text that is not UTF-8",
        [TOW_CSV_LONG_ROW] = "a row with too many fields",
        [TOW_CSV_SHORT_ROW] = "a row with too few fields",
    };
    if (fault == TOW_CSV_SOUND) return TOW_OK;
    return fault == TOW_CSV_NO_MEMORY ? TOW_NO_MEMORY : tow_decline(call, reasons[fault]);
}

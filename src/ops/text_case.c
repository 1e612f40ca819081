#include "ops/text_case.h"

#include <string.h>

enum { CASE_BIT = 'a' - 'A', ROWS_AT_ONCE = 64 };

typedef struct case_job {
    const tow_chunk *text;
    tow_text_case to;
    uint8_t *out;
    uint8_t *marks;
} case_job;

static inline bool is_letter(uint8_t byte) {
    return (uint8_t)((byte | CASE_BIT) - 'a') < 26;
}

static inline uint8_t in_case(uint8_t byte, bool is_upper) {
    const uint8_t bit = is_letter(byte) ? CASE_BIT : 0;
    return (uint8_t)((byte | bit) ^ (is_upper ? bit : 0));
}

static inline bool is_ascii(const uint8_t *bytes, int64_t size) {
    uint8_t bits = 0;
    for (int64_t i = 0; i < size; i++) bits |= bytes[i];
    return bits < 128;
}

/* Takes no notice of where strings start. */
static void change_bytes(uint8_t *restrict out, const uint8_t *bytes, int64_t size,
                         tow_text_case to) {
    if (to == TOW_CASE_TITLE) {
        for (int64_t i = 1; i < size; i++) out[i] = in_case(bytes[i], !is_letter(bytes[i - 1]));
    } else {
        for (int64_t i = 0; i < size; i++) out[i] = in_case(bytes[i], to == TOW_CASE_UPPER);
    }
}

static tow_status change_piece(void *context, tow_piece piece) {
    const case_job job = *(const case_job *)context;
    const int64_t *const offsets = job.text->offsets, base = offsets[0];
    const uint8_t *const bytes = (const uint8_t *)job.text->values;
    for (int64_t first = piece.begin; first < piece.end; first += ROWS_AT_ONCE) {
        const int64_t last = tow_min(first + ROWS_AT_ONCE, piece.end);
        const int64_t begin = offsets[first], size = offsets[last] - begin;
        change_bytes(job.out + (begin - base), bytes + begin, size, job.to);
        for (int64_t row = first; row < last && job.to >= TOW_CASE_CAPITAL; row++)
            if (offsets[row] < offsets[row + 1])
                job.out[offsets[row] - base] = in_case(bytes[offsets[row]], true);

        memset(job.marks + first, 0, (size_t)(last - first));
        if (is_ascii(bytes + begin, size)) continue;
        for (int64_t row = first; row < last; row++)
            job.marks[row] = !is_ascii(bytes + offsets[row], offsets[row + 1] - offsets[row]);
    }
    return TOW_OK;
}

tow_status tow_text_change_case(tow_call *call, const tow_chunk *text, tow_text_case to,
                                uint8_t *out, uint8_t *marks) {
    case_job job = {.text = text, .to = to};
    job.out = out;
    job.marks = marks;
    return tow_for_rows(call, text->length, change_piece, &job);
}

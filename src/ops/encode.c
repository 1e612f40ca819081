/* One pass measures each row, and a second writes it. A piece that is all ASCII is only narrowed.
 */
#include "ops/encode.h"

typedef struct encode_job {
    const uint32_t *points;
    int64_t width;
    int64_t *starts; /* Of each piece's bytes. */
    bool *is_ascii;  /* For each piece. */
    tow_text *text;  /* Between the passes, the offset after a row holds its size. */
} encode_job;

static inline int64_t bytes_of(uint32_t point) {
    return 1 + (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
}

static tow_status measure_piece(void *context, tow_piece piece) {
    const encode_job *const job = context;
    uint32_t bits = 0;
    for (int64_t i = piece.begin * job->width; i < piece.end * job->width; i++)
        bits |= job->points[i];
    const bool is_ascii = job->is_ascii[piece.index] = bits < 0x80;
    int64_t total = 0;
    for (int64_t row = piece.begin; row < piece.end; row++) {
        const uint32_t *const points = job->points + row * job->width;
        uint32_t length = 0;
        for (uint32_t i = 0; i < (uint32_t)job->width; i++) {
            const uint32_t reach = (i + 1) * (points[i] != 0);
            length = reach > length ? reach : length;
        }
        int64_t size = length;
        for (int64_t i = 0; !is_ascii && i < length; i++) {
            if (points[i] > 0x10FFFF || points[i] >> 11 == 0xD800 >> 11) return TOW_DECLINED;
            size += bytes_of(points[i]) - 1;
        }
        job->text->offsets[row + 1] = size;
        total += size;
    }
    job->starts[piece.index] = total;
    return TOW_OK;
}

/* False if the code points no longer fill `size` bytes exactly. */
static bool write_utf8(uint8_t *out, int64_t size, const uint32_t *points, int64_t width) {
    static const uint8_t leads[] = {0, 0, 0xC0, 0xE0, 0xF0};
    for (int64_t i = 0; i < width && size > 0; i++) {
        uint32_t point = points[i];
        const int64_t count = bytes_of(point);
        if (count > size) return false;
        for (int64_t at = count - 1; at > 0; at--, point >>= 6)
            out[at] = (uint8_t)(0x80 | (point & 0x3F));
        out[0] = (uint8_t)(leads[count] | point);
        out += count;
        size -= count;
    }
    return size == 0;
}

static tow_status write_piece(void *context, tow_piece piece) {
    const encode_job *const job = context;
    const int64_t width = job->width, end = job->starts[piece.index + 1];
    int64_t at = job->starts[piece.index];
    for (int64_t row = piece.begin; row < piece.end; row++) {
        const uint32_t *restrict const points = job->points + row * width;
        uint8_t *restrict const out = (uint8_t *)job->text->bytes + at;
        const int64_t size = job->text->offsets[row + 1];
        if (job->is_ascii[piece.index]) {
            /* The next rows overwrite the padding, and a loop of one length is predicted. */
            const int64_t count = width <= end - at ? width : size;
            for (int64_t i = 0; i < count; i++) out[i] = (uint8_t)points[i];
        } else if (!write_utf8(out, size, points, width)) {
            return TOW_DECLINED;
        }
        at += size;
        job->text->offsets[row + 1] = at;
    }
    return TOW_OK;
}

tow_status tow_encode_text(tow_call *call, const uint32_t *points, int64_t rows, int64_t width,
                           tow_text *text) {
    const int64_t pieces = tow_divide_up(rows, call->step);
    encode_job job = {points, width, .text = text};
    *text = (tow_text){0};
    TOW_TRY(TOW_ALLOCATE(call, job.starts, pieces + 1));
    TOW_TRY(TOW_ALLOCATE(call, job.is_ascii, pieces));
    TOW_TRY(TOW_ALLOCATE(call, text->offsets, rows + 1));
    text->offsets[0] = 0;
    tow_status status = tow_for_rows(call, rows, measure_piece, &job);
    if (status == TOW_DECLINED) return tow_decline(call, "a lone surrogate");
    TOW_TRY(status);
    job.starts[pieces] = tow_prefix_sum(job.starts, pieces);
    TOW_TRY(TOW_ALLOCATE(call, text->bytes, job.starts[pieces]));
    status = tow_for_rows(call, rows, write_piece, &job);
    return status == TOW_DECLINED ? tow_decline_changed(call) : status;
}

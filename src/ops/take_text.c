/* Each piece finds its strings, learns from the piece before it where its bytes begin, and writes
 * them while they are still in the cache. The room for the bytes is a guess from a sample. If that
 * proves too small, the pass still finds the true size. A piece whose strings are fairly short and
 * lie in one chunk, as a filter's mostly do, only measures them first, and then copies them
 * straight.
 *
 * A scattered read of Arrow text misses the cache twice, for the offsets and for the bytes. So when
 * the rows are many and in no order, one sequential pass first lists the column as tow_strings. */
#include "ops/take_text.h"

#include <string.h>

#include "kernels/kernels.h"

enum { GUIDE_SIZE = 1024, SAMPLES = 256, CACHED_STRINGS = 1 << 15 };

tow_chunk tow_text_chunk(tow_text text, int64_t length) {
    return (tow_chunk){.length = length,
                       .dtype = TOW_TEXT,
                       .nulls = text.validity ? TOW_NULLS_VALIDITY : TOW_NULLS_NONE,
                       .values = text.bytes,
                       .size = text.offsets[length],
                       .offsets = text.offsets,
                       .marks = text.validity};
}

static inline const tow_chunk *chunk_of(const tow_text_taker *taker, int64_t row) {
    const tow_chunk *chunk = taker->guide[row >> taker->guide_shift];
    if (row >= chunk->start + chunk->length) chunk++;
    return row < chunk->start + chunk->length ? chunk : tow_column_chunk(taker->column, row);
}

static inline tow_strings strings_in(const tow_chunk *chunk) {
    return (tow_strings){chunk->values, chunk->size, chunk->offsets, chunk->start};
}

static void find_in_chunks(const tow_text_taker *taker, const int64_t *rows, int64_t count,
                           tow_string *strings) {
    const tow_gather_kernels *const gather = tow_kernels()->gather;
    const tow_chunk *chunk = chunk_of(taker, rows[0]);
    if (taker->column.chunk_count == 1 ||
        gather->all_within(rows, count, chunk->start, chunk->start + chunk->length)) {
        gather->find_strings(strings, strings_in(chunk), rows, count);
        return;
    }
    const tow_chunk *chunks[TOW_BLOCK];
    for (int64_t i = 0; i < count; i++) {
        chunks[i] = chunk = chunk_of(taker, rows[i]);
        __builtin_prefetch(&chunk->offsets[rows[i] - chunk->start]);
    }
    for (int64_t i = 0; i < count; i++)
        __builtin_prefetch(chunks[i]->values + chunks[i]->offsets[rows[i] - chunks[i]->start]);
    for (int64_t begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && chunks[end] == chunks[begin]) end++;
        gather->find_strings(strings + begin, strings_in(chunks[begin]), rows + begin, end - begin);
    }
}

static tow_string_total find_piece(const tow_text_taker *taker, const tow_row_piece *read,
                                   tow_string *strings) {
    const tow_gather_kernels *const gather = tow_kernels()->gather;
    const tow_items listed = {(const char *)taker->listed, sizeof *strings, sizeof *strings};
    const int64_t rows = read->piece.end - read->piece.begin;
    if (taker->listed) gather->take((char *)strings, listed, read->rows, rows);
    for (int64_t at = 0; at < rows && !taker->listed; at += TOW_BLOCK)
        find_in_chunks(taker, read->rows + at, tow_min(TOW_BLOCK, rows - at), strings + at);
    for (int64_t i = 0; i < read->missing_count; i++) strings[read->missing[i]].length = 0;
    return gather->total(strings, rows);
}

static void write_validity(tow_text_taker *taker, const tow_row_piece *read) {
    const int64_t rows = read->piece.end - read->piece.begin, size = tow_divide_up(rows, 8);
    uint8_t *const bits = memset(taker->text->validity + read->piece.begin / 8, 0xff, (size_t)size);
    for (int64_t i = 0; i < read->missing_count; i++)
        bits[read->missing[i] / 8] &= (uint8_t)~(1U << read->missing[i] % 8);
    int64_t nulls = taker->has_nulls ? 0 : read->missing_count;
    for (int64_t byte = 0; byte < size && taker->has_nulls; byte++) {
        unsigned null_bits = (uint8_t)~bits[byte];
        for (int64_t i = byte * 8; i < tow_min(rows, byte * 8 + 8); i++) {
            const tow_chunk *const chunk = chunk_of(taker, read->rows[i]);
            if (chunk->nulls != TOW_NULLS_VALIDITY) continue;
            const int64_t bit = chunk->first_bit + read->rows[i] - chunk->start;
            null_bits |= (~chunk->marks[bit >> 3] >> (bit & 7) & 1U) << (i & 7);
        }
        bits[byte] = (uint8_t)~null_bits;
        nulls += tow_count_bits(null_bits);
    }
    if (nulls) atomic_fetch_add(&taker->null_count, nulls);
}

static void put(void *out, const void *bytes, int64_t size, bool streams) {
    if (streams) {
        tow_kernels()->gather->stream(out, bytes, size);
    } else {
        memcpy(out, bytes, (size_t)size);
    }
}

/* Short strings are laid out in a buffer, which has room for the excess of their whole stores. */
static void write_piece(const tow_text *text, tow_piece piece, const tow_string *strings,
                        int64_t offset, bool any_long, bool streams) {
    const tow_gather_kernels *const gather = tow_kernels()->gather;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK, strings += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        tow_block ends;
        if (any_long && gather->total(strings, count).any_long) {
            gather->write_strings(text->bytes + offset, ends.i64, offset, strings, count);
        } else {
            char bytes[TOW_BLOCK * sizeof *strings];
            gather->write_short_strings(bytes, ends.i64, offset, strings, count);
            put(text->bytes + offset, bytes, ends.i64[count - 1] - offset, streams);
        }
        put(text->offsets + row + 1, ends.i64, count * (int64_t)sizeof *ends.i64, streams);
        offset = ends.i64[count - 1];
    }
}

/* How a piece is copied straight from its chunk, or from the list. A width of 0 means that it
 * cannot be. */
typedef struct straight_copy {
    tow_strings from;
    int64_t width;
    int64_t length;
} straight_copy;

static straight_copy plan_straight_copy(const tow_text_taker *taker, const tow_row_piece *read) {
    const tow_gather_kernels *const gather = tow_kernels()->gather;
    const int64_t count = read->piece.end - read->piece.begin;
    if (read->missing_count) return (straight_copy){0};
    if (taker->listed) {
        /* A long list would miss the cache for the measuring, and perhaps again for the copy. */
        if (tow_column_length(taker->column) > CACHED_STRINGS) return (straight_copy){0};
        const tow_string_total total = gather->measure_listed(taker->listed, read->rows, count);
        return (straight_copy){.width = total.any_long ? 0 : sizeof(tow_string), total.length};
    }
    const tow_chunk *const chunk = chunk_of(taker, read->rows[0]);
    if (chunk->offsets[chunk->length] - chunk->offsets[0] > chunk->length * (TOW_WIDEST_COPY / 2) ||
        (taker->column.chunk_count > 1 &&
         !gather->all_within(read->rows, count, chunk->start, chunk->start + chunk->length)))
        return (straight_copy){0};

    const tow_string_extent extent = gather->measure_strings(strings_in(chunk), read->rows, count);
    int64_t width = sizeof(tow_string);
    while (width <= extent.bound) width *= 2;
    const bool fits = width <= TOW_WIDEST_COPY && extent.reach <= chunk->size - width;
    return (straight_copy){strings_in(chunk), fits ? width : 0, extent.length};
}

static void copy_piece(const tow_text_taker *taker, const tow_row_piece *read, straight_copy copy,
                       int64_t offset, bool streams) {
    const tow_gather_kernels *const gather = tow_kernels()->gather;
    const tow_piece piece = read->piece;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        const int64_t *const rows = read->rows + (row - piece.begin);
        tow_block ends;
        char bytes[TOW_BLOCK * TOW_WIDEST_COPY];
        if (taker->listed) {
            gather->copy_listed(bytes, ends.i64, offset, taker->listed, rows, count);
        } else {
            gather->copy_strings(bytes, ends.i64, offset, copy.from, rows, count, copy.width);
        }
        put(taker->text->bytes + offset, bytes, ends.i64[count - 1] - offset, streams);
        put(taker->text->offsets + row + 1, ends.i64, count * (int64_t)sizeof *ends.i64, streams);
        offset = ends.i64[count - 1];
    }
}

void tow_text_taker_run(tow_text_taker *taker, const tow_row_piece *read, tow_string *scratch,
                        bool streams) {
    if (taker->finished) return;
    const straight_copy copy = plan_straight_copy(taker, read);
    const tow_string_total total =
        copy.width ? (tow_string_total){.length = copy.length} : find_piece(taker, read, scratch);
    const int64_t offset = tow_relay_pass(&taker->relay, read->piece.index, total.length);
    if (offset + total.length > taker->room) return;
    if (taker->text->validity) write_validity(taker, read);
    if (copy.width) {
        copy_piece(taker, read, copy, offset, streams);
    } else {
        write_piece(taker->text, read->piece, scratch, offset, total.any_long, streams);
    }
}

void tow_text_taker_skip(tow_text_taker *taker, tow_piece piece) {
    if (!taker->finished) tow_relay_pass(&taker->relay, piece.index, 0);
}

tow_status tow_text_taker_end_pass(tow_call *call, tow_text_taker *taker) {
    tow_text *const text = taker->text;
    const int64_t size = taker->relay.total;
    if (taker->finished) return TOW_OK;
    if (size > taker->room) {
        tow_free(call, text->bytes);
        taker->room = size;
        taker->relay = (tow_relay){0};
        taker->null_count = 0;
        return TOW_ALLOCATE(call, text->bytes, size);
    }
    taker->finished = true;
    tow_free(call, taker->listed);
    tow_free(call, taker->guide);
    tow_buffer_shrink(tow_arena_buffer(&call->arena, text->bytes), size);
    text->null_count = taker->null_count;
    if (text->null_count == 0) {
        tow_free(call, text->validity);
        text->validity = NULL;
    }
    return TOW_OK;
}

static tow_status list_piece(void *context, tow_piece piece) {
    const tow_text_taker *const taker = context;
    const tow_gather_kernels *const gather = tow_kernels()->gather;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        tow_block rows;
        tow_string strings[TOW_BLOCK];
        for (int64_t i = 0; i < TOW_BLOCK; i++) rows.i64[i] = row + i;
        find_in_chunks(taker, rows.i64, count, strings);
        gather->stream(taker->listed + row, strings, count * (int64_t)sizeof *strings);
    }
    gather->finish_streaming();
    return TOW_OK;
}

static double sample_mean_size(const tow_text_taker *taker, tow_rows rows, int64_t length) {
    const int64_t samples = tow_min(rows.count, SAMPLES);
    double size = 0;
    for (int64_t i = 0; i < samples; i++) {
        const int64_t given = rows.values[rows.count / samples * i];
        const int64_t row =
            given < 0 && rows.negatives == TOW_NEGATIVES_WRAP ? given + length : given;
        if (row < 0 || row >= length) continue;
        const tow_chunk *const chunk = chunk_of(taker, row);
        size +=
            (double)(chunk->offsets[row - chunk->start + 1] - chunk->offsets[row - chunk->start]);
    }
    return size / (double)tow_max(samples, 1);
}

static int64_t guess_room(const tow_call *call, const tow_text_taker *taker, tow_rows rows,
                          int64_t length) {
    /* Where a sample would come from disk, the column's own mean serves. */
    const double mean = length > call->room / (int64_t)sizeof(int64_t)
                            ? tow_column_mean_size(taker->column)
                            : sample_mean_size(taker, rows, length);
    /* Pages of the excess are never touched, and go back when the buffer is cut to size. */
    const double room = 1.25 * mean * (double)rows.count;
    return room < 0x1p62 ? (int64_t)room : INT64_MAX;
}

tow_status tow_text_taker_init(tow_call *call, tow_text_taker *taker, tow_column column,
                               tow_rows rows, bool list, tow_text *text) {
    const int64_t length = tow_column_length(column);
    *text = (tow_text){0};
    *taker = (tow_text_taker){.column = column,
                              .guide_shift = tow_bit_width((uint64_t)length / GUIDE_SIZE),
                              .text = text};
    TOW_TRY(TOW_ALLOCATE(call, taker->guide, (length >> taker->guide_shift) + 1));
    for (int64_t i = 0; i << taker->guide_shift < length; i++)
        taker->guide[i] = tow_column_chunk(column, i << taker->guide_shift);
    for (int64_t i = 0; i < column.chunk_count; i++)
        taker->has_nulls |= column.chunks[i].nulls != TOW_NULLS_NONE;

    if (list) {
        TOW_TRY(TOW_ALLOCATE(call, taker->listed, length));
        TOW_TRY(tow_for_rows(call, length, list_piece, taker));
    }

    if (taker->has_nulls || rows.negatives == TOW_NEGATIVES_FILL)
        TOW_TRY(TOW_ALLOCATE(call, text->validity, tow_divide_up(rows.count, 8)));
    TOW_TRY(TOW_ALLOCATE(call, text->offsets, rows.count + 1));
    text->offsets[0] = 0;
    taker->room = guess_room(call, taker, rows, length);
    /* A wild guess is no reason to fail: the first pass then only measures. */
    if (TOW_ALLOCATE(call, text->bytes, taker->room) != TOW_OK) taker->room = -1;
    return TOW_OK;
}

#include "interop/query_keys.h"

#include <string.h>

#include "interop/query_chunk.h"
#include "interop/query_take.h"
#include "kernels/half.h"
#include "ops/factorize.h"

/* One chunk is converted at a time, and keeps its nulls. */
typedef struct convert_job {
    tow_chunk from;
    tow_dtype dtype;
    void *values;
} convert_job;

static tow_status half_piece(void *context, tow_piece piece) {
    const convert_job job = *(const convert_job *)context;
    const uint16_t *const halves = (const uint16_t *)job.from.values;
    for (int64_t row = piece.begin; row < piece.end; row++)
        ((double *)job.values)[row] = tow_half_widen(halves[row], TOW_F16_FRACTION);
    return TOW_OK;
}

static tow_status widen_piece(void *context, tow_piece piece) {
    const convert_job job = *(const convert_job *)context;
    const tow_form form = job.dtype == TOW_F64 ? TOW_AS_F64 : TOW_AS_I64;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        tow_block block;
        memcpy((int64_t *)job.values + row,
               tow_column_read((tow_column){&job.from, 1}, row, count, form, &block),
               (size_t)count * sizeof(int64_t));
    }
    return TOW_OK;
}

/* With the highest byte first and its sign flipped, an integer orders as text does. */
static tow_status decimal_piece(void *context, tow_piece piece) {
    const convert_job job = *(const convert_job *)context;
    const int64_t *const offsets = job.from.offsets;
    uint8_t *const bytes = job.values;
    for (int64_t row = piece.begin; row < piece.end; row++) {
        for (int64_t to = offsets[row], from = offsets[row + 1] - 1; from >= offsets[row];)
            bytes[to++] = (uint8_t)job.from.values[from--];
        bytes[offsets[row]] ^= 0x80;
    }
    return TOW_OK;
}

/* Numbers become numbers of `dtype`, and text keeps its offsets. */
static tow_status convert(tow_call *call, tow_column *column, tow_dtype dtype, tow_piece_fn *run) {
    tow_chunk *chunks;
    TOW_TRY(TOW_ALLOCATE(call, chunks, column->chunk_count));
    for (int64_t i = 0; i < column->chunk_count; i++) {
        convert_job job = {.from = column->chunks[i], .dtype = dtype};
        tow_chunk chunk = job.from;
        if (dtype != TOW_TEXT) chunk.stride = tow_dtype_width(dtype);
        char *values;
        TOW_TRY(TOW_ALLOCATE(call, values,
                             dtype == TOW_TEXT ? chunk.size : chunk.length * chunk.stride));
        chunk.dtype = dtype;
        chunk.values = job.values = values;
        chunks[i] = chunk;
        job.from.start = 0;
        TOW_TRY(tow_for_rows(call, chunk.length, run, &job));
    }
    column->chunks = chunks;
    return TOW_OK;
}

tow_status tow_source_values(tow_call *call, const tow_source *source, tow_column *values) {
    const struct ArrowSchema *const type = tow_source_type(source);
    const tow_dtype dtype = tow_item_dtype(type);
    *values = source->entries;
    if (dtype == TOW_F16) return convert(call, values, TOW_F64, half_piece);
    if (dtype != TOW_ANY_DTYPE) return TOW_OK;
    if (*type->format == 't')
        return tow_source_decline(call, source, "and a query cannot compare intervals");
    TOW_TRY(tow_source_bytes(call, source, values));
    return *type->format == 'd' ? convert(call, values, TOW_TEXT, decimal_piece) : TOW_OK;
}

tow_status tow_source_number(tow_call *call, const tow_source *source, bool sorted,
                             tow_codes *codes) {
    const bool ordered =
        source->field.dictionary && source->field.flags & ARROW_FLAG_DICTIONARY_ORDERED;
    tow_column values;
    tow_factors factors;
    TOW_TRY(tow_source_values(call, source, &values));
    TOW_TRY(tow_factorize(call, values, (tow_factorize_options){.sorted = sorted && !ordered},
                          &factors));
    tow_free(call, factors.first_rows);
    *codes = factors.codes;
    if (!source->positions) return TOW_OK;

    static const int64_t none = -1;
    const tow_chunk by_entry = tow_codes_chunk(codes);
    codes->length = source->length;
    return tow_take_items(call, (tow_column){&by_entry, 1}, by_entry.stride,
                          tow_source_positions(source), &none, &codes->values);
}

tow_status tow_source_keys(tow_call *call, const tow_source *source, tow_column *keys) {
    if (!source->positions) return tow_source_values(call, source, keys);
    tow_codes codes;
    tow_chunk *chunk;
    TOW_TRY(tow_source_number(call, source, false, &codes));
    TOW_TRY(TOW_ALLOCATE(call, chunk, 1));
    *chunk = tow_codes_chunk(&codes);
    *keys = (tow_column){chunk, 1};
    return TOW_OK;
}

static tow_status widen(tow_call *call, tow_source *source, tow_dtype dtype) {
    TOW_TRY(tow_source_values(call, source, &source->entries));
    source->field =
        (struct ArrowSchema){.format = tow_format_for(dtype), .name = source->field.name};
    source->format = tow_format_of(&source->field);
    if (tow_column_dtype(source->entries) == dtype) return TOW_OK;
    return convert(call, &source->entries, dtype, widen_piece);
}

/* The type of 64 bits that holds every value of two types of number, if there is one. */
static tow_dtype common_dtype(tow_dtype a, tow_dtype b) {
    if (a == TOW_ANY_DTYPE || b == TOW_ANY_DTYPE || a == TOW_BOOL || b == TOW_BOOL)
        return TOW_ANY_DTYPE;
    if (tow_dtype_is_float(a) || tow_dtype_is_float(b))
        return tow_dtype_kind(a) == tow_dtype_kind(b) ? TOW_F64 : TOW_ANY_DTYPE;
    if (!tow_dtype_is_signed(a) && !tow_dtype_is_signed(b)) return TOW_U64;
    return a == TOW_U64 || b == TOW_U64 ? TOW_ANY_DTYPE : TOW_I64;
}

/* 'u' for any layout of strings, 'z' for any of binary, and 0 for the rest. */
static int text_kind(const char *type) {
    const int letter = type[*type == 'v'] | ('a' - 'A');
    return letter == 'u' || letter == 'z' ? letter : 0;
}

/* A decimal of 128 bits may give its width or leave it out, as DuckDB and pyarrow do. */
static bool adds_default_width(const char *longer, const char *shorter) {
    const size_t length = strlen(shorter);
    return *shorter == 'd' && strncmp(longer, shorter, length) == 0 &&
           strcmp(longer + length, ",128") == 0;
}

/* A timestamp that has a zone is an instant, whichever zone it is. */
static bool are_instants_of_one_unit(const char *a, const char *b) {
    const size_t zone = strlen("tsn:");
    return strncmp(a, "ts", 2) == 0 && strncmp(a, b, zone) == 0 && a[zone] && b[zone];
}

tow_status tow_source_reconcile(tow_call *call, tow_source *left, tow_source *right) {
    const char *const a = tow_source_type(left)->format, *const b = tow_source_type(right)->format;
    if (strcmp(a, b) == 0 || (text_kind(a) && text_kind(a) == text_kind(b)) ||
        are_instants_of_one_unit(a, b) || adds_default_width(a, b) || adds_default_width(b, a))
        return TOW_OK;
    const tow_dtype dtype = common_dtype(left->format.dtype, right->format.dtype);
    if (dtype == TOW_ANY_DTYPE)
        return TOW_DECLINE(&call->error,
                           "the keys \"%.50s\" and \"%.50s\" have the Arrow formats \"%.30s\" and "
                           "\"%.30s\", which do not compare: cast one to the other's type",
                           left->field.name, right->field.name, a, b);
    TOW_TRY(widen(call, left, dtype));
    return widen(call, right, dtype);
}

/* The hash table starts small enough for the cache. When it fills, the loop stops, the rate at
 * which keys have been repeating predicts the final size, and the unfinished pieces run again.
 *
 * An entry points at a long string, in whichever row had it first. If the column's text outgrows
 * the room, the rows go in rounds, and after each the new long keys are copied side by side. */
#include "ops/dictionary.h"

#include <math.h>
#include <string.h>

#include "kernels/kernels.h"
#include "ops/measure.h"

enum { MOST_SLOTS = INT32_MAX - 1 }; /* So that a slot can serve as a code. */

typedef union key_block {
    tow_block numbers;
    tow_text_key text[TOW_BLOCK];
} key_block;

static const tow_hash_table_kernels *table_kernels(tow_column column) {
    const tow_probe_kernels *const probe = tow_kernels()->probe;
    return tow_column_dtype(column) == TOW_TEXT ? probe->text : probe->numbers;
}

static const void *read_keys(tow_column column, int64_t row, int64_t count, key_block *block) {
    if (tow_column_dtype(column) != TOW_TEXT)
        return tow_column_read(column, row, count, TOW_AS_KEY, &block->numbers);
    tow_column_read_text(column, row, count, block->text);
    return block->text;
}

/* The keys, with that of row `valid` in each null row, so that nulls add nothing to a table. */
static const void *cover_nulls(tow_column column, const void *keys, const uint8_t *nulls,
                               int64_t count, int64_t valid, key_block *block) {
    if (tow_column_dtype(column) == TOW_TEXT) {
        for (int64_t i = 0; i < count; i++)
            if (nulls[i]) block->text[i] = block->text[valid];
        return block->text;
    }
    uint64_t *const numbers = memmove(block->numbers.keys, keys, (size_t)count * sizeof *numbers);
    tow_kernels()->convert->cover_keys(numbers, nulls, count, numbers[valid]);
    return numbers;
}

struct tow_copied_keys {
    tow_copied_keys *earlier;
    char bytes[];
};

typedef struct hash_job {
    tow_dictionary *dictionary;
    int64_t probes;        /* The rows that will be inserted or looked for. */
    int64_t slots_in_room; /* The highest slot limit at which the table fits. */
    int64_t copied_slots;  /* The keys of the slots below this have been copied. */
    int64_t copied_size;
    const void *old_entries;
    bool *finished; /* For each piece. */
    _Atomic int64_t finished_rows;
    _Atomic int64_t unfinished_rows; /* Those that the stopped pieces got through. */
    _Atomic int64_t unused_slots;
    _Atomic bool has_nulls;
} hash_job;

/* Returns how many rows got a slot. */
static int64_t insert_block(hash_job *job, int64_t row, int64_t count, tow_draw *draw) {
    tow_dictionary *const dictionary = job->dictionary;
    const tow_column column = dictionary->column;
    uint32_t *const slots = dictionary->row_slots + row;
    uint8_t nulls[TOW_BLOCK];
    key_block block;
    const void *keys = read_keys(column, row, count, &block);
    const tow_lookahead ahead = tow_column_lookahead(column, row);
    if (!tow_column_read_nulls(column, row, count, nulls))
        return table_kernels(column)->insert(&dictionary->table, keys, count, slots, draw, &ahead);

    if (!atomic_load(&job->has_nulls)) atomic_store(&job->has_nulls, true);
    const uint8_t *const valid = memchr(nulls, 0, (size_t)count);
    if (valid) {
        keys = cover_nulls(column, keys, nulls, count, valid - nulls, &block);
        count = table_kernels(column)->insert(&dictionary->table, keys, count, slots, draw, &ahead);
    }
    tow_kernels()->convert->cover_words(slots, nulls, count, TOW_SLOT_NULL);
    return count;
}

/* Declines when the table is full. */
static tow_status insert_piece(void *context, tow_piece piece) {
    hash_job *const job = context;
    if (job->finished[piece.index]) return TOW_OK;
    tow_draw draw = {0, 0};
    int64_t row = piece.begin;
    bool has_room = true;
    while (row < piece.end && has_room) {
        const int64_t count = tow_block_rows(piece, row);
        const int64_t done = insert_block(job, row, count, &draw);
        has_room = done == count;
        row += done;
    }
    job->finished[piece.index] = has_room;
    atomic_fetch_add(has_room ? &job->finished_rows : &job->unfinished_rows, row - piece.begin);
    atomic_fetch_add(&job->unused_slots, draw.end - draw.next);
    return has_room ? TOW_OK : TOW_DECLINED;
}

static tow_status rehash_piece(void *context, tow_piece piece) {
    const hash_job *const job = context;
    const tow_hash_table_kernels *const kernels = table_kernels(job->dictionary->column);
    kernels->rehash(&job->dictionary->table,
                    (const char *)job->old_entries + piece.begin * kernels->entry_size,
                    piece.end - piece.begin);
    return TOW_OK;
}

static tow_status resize(tow_call *call, hash_job *job, int64_t slot_limit) {
    tow_hash_table *const table = &job->dictionary->table;
    const int64_t entry_size = table_kernels(job->dictionary->column)->entry_size;
    const int64_t old_capacity = table->capacity;
    job->old_entries = table->entries;

    /* A sparse table spares each row a collision's missed branch, if the rows repay clearing it. */
    table->slot_limit = slot_limit;
    const int64_t spare = tow_min(job->probes / 16, tow_max(job->slots_in_room - slot_limit, 0));
    table->capacity =
        tow_min(slot_limit + slot_limit / 2 + tow_min(6 * slot_limit, spare), UINT32_MAX);
    table->entries = tow_arena_allocate(&call->arena, table->capacity, entry_size);
    if (!table->entries) return TOW_NO_MEMORY;
    TOW_TRY(tow_fill(call, table->entries, table->capacity * entry_size, 0));
    TOW_TRY(tow_for_rows(call, old_capacity, rehash_piece, job));
    tow_free(call, job->old_entries);
    return TOW_OK;
}

/* How many keys `rows` draws show, on average, from `population` equally likely ones. */
static double keys_shown(double population, double rows) {
    return -population * expm1(-rows / population);
}

static double predict_keys(double keys, double seen_rows, double all_rows) {
    double population = keys + 1;
    while (population < 16 * all_rows && keys_shown(population, seen_rows) < keys)
        population *= 1.05;
    return keys_shown(population, all_rows);
}

/* Room for every unfinished row to be new, and for each piece to waste a draw. */
static int64_t slots_for_the_rest(const tow_call *call, const hash_job *job) {
    const int64_t rows = tow_column_length(job->dictionary->column) - job->finished_rows;
    const int64_t draws = tow_divide_up(rows, call->step) + 1;
    return job->dictionary->table.next_slot + rows + draws * TOW_SLOTS_PER_DRAW;
}

static int64_t keys_in_table(const hash_job *job) {
    return job->dictionary->table.next_slot - TOW_SLOT_FIRST - job->unused_slots;
}

static int64_t next_slot_limit(const tow_call *call, const hash_job *job) {
    const double limit = (double)job->dictionary->table.slot_limit;
    double wanted = 1.2 * predict_keys((double)keys_in_table(job),
                                       (double)(job->finished_rows + job->unfinished_rows),
                                       (double)tow_column_length(job->dictionary->column));
    /* A long leap rests on few repeats, and keys that come in cycles show none at first. */
    if (wanted > 64 * limit) wanted = sqrt(wanted * limit);
    /* Keys that come in runs repeat early, and the prediction falls short every time. */
    return tow_min((int64_t)fmax(wanted, 3 * limit), slots_for_the_rest(call, job));
}

static inline bool needs_copy(const hash_job *job, const tow_text_entry *entry) {
    return atomic_load_explicit(&entry->slot, memory_order_relaxed) >= job->copied_slots &&
           entry->key.string.length == TOW_LONG_TAG;
}

static tow_status copy_long_keys(tow_call *call, hash_job *job) {
    tow_dictionary *const dictionary = job->dictionary;
    if (job->copied_slots == dictionary->table.next_slot) return TOW_OK;
    tow_text_entry *const entries = dictionary->table.entries;
    const tow_text_entry *const end = entries + dictionary->table.capacity;
    int64_t size = 0;
    for (const tow_text_entry *entry = entries; entry < end; entry++)
        if (needs_copy(job, entry)) size += tow_string_long_length(&entry->key.string);

    tow_copied_keys *const copies =
        tow_arena_allocate(&call->arena, (int64_t)sizeof *copies + size, 1);
    if (!copies) return TOW_NO_MEMORY;
    copies->earlier = dictionary->copies;
    dictionary->copies = copies;
    char *out = copies->bytes;
    for (tow_text_entry *entry = entries; out < copies->bytes + size; entry++) {
        if (!needs_copy(job, entry)) continue;
        const int64_t length = tow_string_long_length(&entry->key.string);
        entry->key.address = memcpy(out, entry->key.address, (size_t)length);
        out += length;
    }
    job->copied_slots = dictionary->table.next_slot;
    job->copied_size += size;
    return TOW_OK;
}

/* Whole pieces, with about a quarter of the room's worth of text. 0 if there need be no rounds. */
static int64_t rows_in_a_round(const tow_call *call, tow_column column) {
    if (call->room == INT64_MAX || tow_column_dtype(column) != TOW_TEXT) return 0;
    const int64_t rows = tow_column_length(column);
    const double size = tow_column_mean_size(column), quarter = (double)call->room / 4;
    if (size * (double)rows <= 2 * quarter) return 0;
    return ((int64_t)(quarter / size) / call->step + 1) * call->step;
}

/* Inserts the rows below `end`, in a table that grows as far as the room allows. */
static tow_status insert_rows(tow_call *call, hash_job *job, int64_t end) {
    tow_dictionary *const dictionary = job->dictionary;
    for (;;) {
        job->unfinished_rows = 0;
        const tow_status status = tow_for_rows(call, end, insert_piece, job);
        if (status != TOW_DECLINED) return status;
        if (dictionary->table.slot_limit == MOST_SLOTS)
            return tow_decline_as(call, TOW_FOR_SIZE, "about 2**31 distinct keys or more");

        int64_t limit = tow_min(next_slot_limit(call, job), MOST_SLOTS);
        if (dictionary->table.slot_limit < job->slots_in_room) {
            limit = tow_min(limit, job->slots_in_room);
        } else if (keys_in_table(job) > 1) {
            dictionary->outgrown = true;
            return TOW_OK;
        }
        TOW_TRY(resize(call, job, limit));
    }
}

static tow_status hash_keys(tow_call *call, tow_dictionary *dictionary, int64_t sought) {
    const int64_t rows = tow_column_length(dictionary->column);
    const int64_t pieces = tow_divide_up(rows, call->step);
    const int64_t slot_size =
        table_kernels(dictionary->column)->entry_size * 3 / 2 + (int64_t)sizeof(uint32_t);
    const int64_t first_draws = (call->caller.threads + INT64_C(1)) * TOW_SLOTS_PER_DRAW;
    hash_job job = {.dictionary = dictionary,
                    .probes = rows + sought,
                    .slots_in_room = tow_max(call->room / slot_size, first_draws),
                    .copied_slots = TOW_SLOT_FIRST};
    TOW_TRY(TOW_ALLOCATE(call, dictionary->row_slots, rows));
    TOW_TRY(TOW_ALLOCATE(call, job.finished, pieces));
    memset(job.finished, 0, (size_t)pieces * sizeof *job.finished);
    dictionary->table.next_slot = TOW_SLOT_FIRST;

    const int64_t limit = tow_min(call->step / 8 + first_draws, job.slots_in_room);
    TOW_TRY(resize(call, &job, tow_min(limit, slots_for_the_rest(call, &job))));
    const int64_t round = rows_in_a_round(call, dictionary->column);
    for (int64_t end = 0; end < rows && !dictionary->outgrown;) {
        end = round ? tow_min(end + round, rows) : rows;
        TOW_TRY(insert_rows(call, &job, end));
        if (!round || dictionary->outgrown) continue;
        TOW_TRY(copy_long_keys(call, &job));
        const int64_t keys = keys_in_table(&job);
        dictionary->outgrown = keys > 1 && job.copied_size > call->room - keys * slot_size;
    }
    tow_free(call, job.finished);
    dictionary->slot_count = dictionary->table.next_slot;
    dictionary->most_in_use = keys_in_table(&job) + job.has_nulls;
    if (dictionary->outgrown) tow_dictionary_clear(call, dictionary);
    return TOW_OK;
}

tow_status tow_dictionary_init(tow_call *call, tow_dictionary *dictionary, tow_column column,
                               int64_t sought) {
    const int64_t rows = tow_column_length(column);
    const tow_dtype dtype = tow_column_dtype(column);
    TOW_TRY(tow_check_rows(call, rows));
    *dictionary = (tow_dictionary){.column = column};
    if (dtype == TOW_TEXT || tow_dtype_is_float(dtype)) return hash_keys(call, dictionary, sought);

    /* Up to here, four bytes a slot take less room than a hash table might. */
    const int64_t worthwhile = tow_min(4 * (rows + call->step), MOST_SLOTS - TOW_SLOT_FIRST - 1);
    const uint64_t widest = (uint64_t)tow_min(worthwhile, call->room / (int64_t)sizeof(uint32_t));
    tow_extent extent;
    TOW_TRY(tow_measure_extent(call, column, widest, &extent));
    if (extent.span > widest) return hash_keys(call, dictionary, sought);
    dictionary->lowest = extent.lowest;
    dictionary->slot_count = TOW_SLOT_FIRST + (int64_t)extent.span + 1;
    dictionary->most_in_use = (int64_t)extent.span + 1 + extent.has_nulls;
    return TOW_OK;
}

void tow_dictionary_drop_table(tow_call *call, tow_dictionary *dictionary) {
    tow_free(call, dictionary->table.entries);
    dictionary->table.entries = NULL;
    while (dictionary->copies) {
        const tow_copied_keys *const last = dictionary->copies;
        dictionary->copies = last->earlier;
        tow_free(call, last);
    }
}

void tow_dictionary_clear(tow_call *call, tow_dictionary *dictionary) {
    tow_dictionary_drop_table(call, dictionary);
    tow_free(call, dictionary->row_slots);
}

const uint32_t *tow_dictionary_slots(const tow_dictionary *dictionary, int64_t row, int64_t count,
                                     uint32_t *scratch) {
    if (tow_dictionary_is_hashed(dictionary)) return dictionary->row_slots + row;
    tow_dictionary_find(dictionary, dictionary->column, row, count, scratch);
    return scratch;
}

/* Twice as many lanes at a time, when the column and the dictionary's range both fit 32 bits. */
static bool find_narrow(const tow_dictionary *dictionary, tow_column column, int64_t row,
                        int64_t count, uint32_t *slots) {
    const int64_t span = dictionary->slot_count - TOW_SLOT_FIRST - 1;
    const int64_t lowest = (int64_t)(dictionary->lowest ^ TOW_SIGN_BIT);
    if (column.chunk_count > 1 || tow_column_dtype(column) > TOW_I32 || lowest < INT32_MIN ||
        lowest > INT32_MAX - span)
        return false;
    tow_block block;
    tow_kernels()->slots->offset_narrow(slots,
                                        tow_column_read(column, row, count, TOW_AS_I32, &block),
                                        count, (int32_t)lowest, (uint32_t)span);
    return true;
}

void tow_dictionary_find(const tow_dictionary *dictionary, tow_column column, int64_t row,
                         int64_t count, uint32_t *slots) {
    key_block block;
    if (tow_dictionary_is_hashed(dictionary)) {
        const void *const keys = read_keys(column, row, count, &block);
        const tow_lookahead ahead = tow_column_lookahead(column, row);
        table_kernels(column)->find(&dictionary->table, keys, count, slots, &ahead);
    } else if (!find_narrow(dictionary, column, row, count, slots)) {
        const uint64_t span = (uint64_t)(dictionary->slot_count - TOW_SLOT_FIRST - 1);
        tow_kernels()->slots->offset(slots, read_keys(column, row, count, &block), count,
                                     dictionary->lowest, span);
    }
    uint8_t nulls[TOW_BLOCK];
    if (tow_column_read_nulls(column, row, count, nulls))
        tow_kernels()->convert->cover_words(slots, nulls, count, TOW_SLOT_NULL);
}

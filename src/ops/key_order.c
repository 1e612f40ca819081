/* The keys are read from the hash table itself, which holds each one once and, if it is short,
 * whole. A sort item's row is a number's slot, or the place of a string's entry in the table. */
#include "ops/key_order.h"

#include <string.h>

#include "ops/radix.h"

/* A word of text is seven bytes, then how many are left, so that a prefix sorts first. */
enum { WORD_BYTES = 7, CONTINUES = WORD_BYTES + 1 };

static uint64_t text_word(const tow_text_entry *entry, int64_t depth) {
    const tow_string *const string = &entry->key.string;
    const bool is_long = string->length == TOW_LONG_TAG;
    const char *const text = is_long ? entry->key.address : string->bytes;
    const int64_t length = is_long ? tow_string_long_length(string) : string->length;
    const int64_t left = tow_min(length - depth * WORD_BYTES, CONTINUES);
    uint64_t word = 0;
    if (left == CONTINUES) {
        memcpy(&word, text + depth * WORD_BYTES, WORD_BYTES);
    } else {
        memcpy(&word, text + depth * WORD_BYTES, (size_t)left);
    }
    return __builtin_bswap64(word) | (uint64_t)left;
}

static bool refill_text(const void *source, tow_sort_item *items, int64_t count, int64_t depth) {
    const tow_text_entry *const entries = source;
    if ((uint8_t)items[0].key != CONTINUES) return false;
    for (int64_t i = 0; i < count; i++) {
        if (i + 16 < count) __builtin_prefetch(&entries[items[i + 16].row]);
        items[i].key = text_word(&entries[items[i].row], depth);
    }
    return true;
}

typedef struct order_job {
    const tow_text_entry *text; /* One of these two is the table. */
    const tow_number_entry *numbers;
    tow_sort_item *items;
    _Atomic int64_t item_count;
    uint32_t *slots;
} order_job;

static inline uint32_t slot_at(const order_job *job, int64_t at) {
    return atomic_load_explicit(job->text ? &job->text[at].slot : &job->numbers[at].slot,
                                memory_order_relaxed);
}

/* The keys are distinct, so the order in which the pieces list them cannot show. */
static tow_status list_piece(void *context, tow_piece piece) {
    order_job *const job = context;
    for (int64_t first = piece.begin; first < piece.end; first += TOW_BLOCK) {
        uint32_t used[TOW_BLOCK];
        int64_t count = 0;
        for (int64_t at = first, end = first + tow_block_rows(piece, first); at < end; at++) {
            used[count] = (uint32_t)at;
            count += slot_at(job, at) != TOW_SLOT_ABSENT;
        }
        tow_sort_item *const items = job->items + atomic_fetch_add(&job->item_count, count);
        for (int64_t i = 0; i < count; i++) {
            /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): counted once written. */
            const uint32_t at = used[i];
            const uint64_t key = job->text ? text_word(&job->text[at], 0) : job->numbers[at].key;
            items[i] = (tow_sort_item){key, job->text ? at : slot_at(job, at)};
        }
    }
    return TOW_OK;
}

static tow_status report_piece(void *context, tow_piece piece) {
    const order_job *const job = context;
    for (int64_t i = piece.begin; i < piece.end; i++)
        job->slots[i] = job->text ? slot_at(job, job->items[i].row) : job->items[i].row;
    return TOW_OK;
}

tow_status tow_order_keys(tow_call *call, const tow_dictionary *dictionary, int64_t count,
                          uint32_t *slots) {
    const void *const entries = dictionary->table.entries;
    const bool is_text = tow_column_dtype(dictionary->column) == TOW_TEXT;
    order_job job = {.text = is_text ? entries : NULL, .numbers = entries, .slots = slots};
    TOW_TRY(TOW_ALLOCATE(call, job.items, count));
    TOW_TRY(tow_for_rows(call, dictionary->table.capacity, list_piece, &job));
    TOW_TRY(tow_radix_sort(call, job.items, count,
                           (tow_sort_words){is_text ? refill_text : NULL, entries}));
    TOW_TRY(tow_for_rows(call, count, report_piece, &job));
    tow_free(call, job.items);
    return TOW_OK;
}

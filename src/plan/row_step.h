/* What the operations of a plan share. Most are written for one row, and return false to fault. */
#ifndef TOW_PLAN_ROW_STEP_H
#define TOW_PLAN_ROW_STEP_H

#include <string.h>

#include "base/hash.h"
#include "plan/row_plan.h"

typedef union tow_row_register {
    tow_block block;
    uint8_t b[TOW_BLOCK]; /* Always 0 or 1. */
    int64_t i[TOW_BLOCK];
    double f[TOW_BLOCK];
    tow_span t[TOW_BLOCK];
} tow_row_register;

/* One thread's room for the strings that it makes within a block. Starts zeroed. */
typedef struct tow_row_heap {
    tow_buffer *buffers[48]; /* Each at least twice the one before. Only the last is filled. */
    int count;
    int64_t used, room;
    bool lacks_memory;
} tow_row_heap;

/* One instruction, on one block. */
struct tow_row_step {
    const tow_row_instruction *instruction;
    int64_t row, count;
    const uint8_t *active;
    tow_row_register *out;
    const tow_row_register *a, *b, *c;
    tow_row_table table;
    int option;
    tow_row_heap *heap;
};

/* Each list ends with a NULL name. */
extern const tow_row_operation tow_row_basics[], tow_row_integers[], tow_row_floats[],
    tow_row_searches[], tow_row_edits[], tow_row_formats[];

bool tow_row_heap_grow(tow_row_heap *heap, int64_t size);

/* Room for a string of up to `size` bytes, or NULL. tow_row_finish makes it the row's result. */
static inline uint8_t *tow_row_begin(const tow_row_step *s, int64_t size) {
    tow_row_heap *const heap = s->heap;
    if (size + TOW_ROW_SLACK > heap->room - heap->used && !tow_row_heap_grow(heap, size))
        return NULL;
    return (uint8_t *)heap->buffers[heap->count - 1]->data + heap->used;
}

static inline bool tow_row_finish(const tow_row_step *s, int64_t i, const void *begin,
                                  const void *end) {
    s->out->t[i] = (tow_span){begin, (const char *)end - (const char *)begin};
    s->heap->used += s->out->t[i].size;
    return true;
}

/* Returns the end of the copy, and may overwrite the slack after it. */
static inline uint8_t *tow_row_put(uint8_t *to, tow_span text) {
    if (text.size > TOW_ROW_SLACK)
        return (uint8_t *)memcpy(to, text.bytes, (size_t)text.size) + text.size;
    uint8_t whole[TOW_ROW_SLACK]; /* The source's slack may be where the copy goes. */
    memcpy(whole, text.bytes, sizeof whole);
    memcpy(to, whole, sizeof whole);
    return to + text.size;
}

/* Up to eight bytes from `at`, and zeros past the string's end. */
static inline uint64_t tow_row_word(tow_span text, int64_t at) {
    const int64_t missing = 8 - tow_min(text.size - at, 8);
    return tow_load_word((const char *)text.bytes + at) & UINT64_MAX >> 8 * missing;
}

static inline bool tow_row_is_ascii(tow_span text) {
    uint64_t bits = 0;
    for (int64_t at = 0; at < text.size; at += 8) bits |= tow_row_word(text, at);
    return !(bits & 0x8080808080808080U);
}

static inline int64_t tow_row_characters(tow_span text) {
    return tow_row_is_ascii(text) ? text.size : tow_text_characters(text);
}

/* The byte at which `part` first occurs from `start` on, or -1. */
static inline int64_t tow_row_search(tow_span text, int64_t start, tow_span part) {
    if (!part.size) return start;
    for (const int64_t last = text.size - part.size; start <= last; start++) {
        const uint8_t *const at =
            memchr(text.bytes + start, *part.bytes, (size_t)(last - start + 1));
        if (!at) break;
        start = at - text.bytes;
        if (part.size == 1 || memcmp(at, part.bytes, (size_t)part.size) == 0) return start;
    }
    return -1;
}

typedef bool tow_row_fn(const tow_row_step *s, int64_t i);

/* `step` is a copy, so that no store can seem to change it. */
static inline __attribute__((always_inline)) tow_status tow_row_loop(tow_row_step step,
                                                                     tow_row_fn *run, bool skips) {
    uint8_t faults = 0;
    for (int64_t i = 0; i < step.count; i++)
        if (!skips || step.active[i]) faults |= (uint8_t)(run(&step, i) < step.active[i]);
    return faults ? TOW_DECLINED : TOW_OK;
}

/* Each defines `function`_rows. The first is for work that is safe on any bits, and cheaper than
 * a branch. */
#define TOW_ON_EVERY_ROW(function) TOW_ON_ROWS(function, false)
#define TOW_ON_ACTIVE_ROWS(function) TOW_ON_ROWS(function, true)
#define TOW_ON_ROWS(function, skips)                                                               \
    static tow_status function##_rows(const tow_row_step *step) {                                  \
        return tow_row_loop(*step, function, skips);                                               \
    }

#endif

/* Most significant digit first, with each digit taken from the top of the range that the keys
 * really span, so that constant and clustered bits cost nothing.
 *
 * One parallel pass deals the items into buckets that fit a core's cache. It counts up to 65,536
 * bins and joins neighbours, which evens out skewed keys such as floats. Each bucket is then one
 * thread's work, unless it holds so much that it is dealt again. Equal keys never straddle buckets,
 * so whoever sorts a bucket also settles its ties with the later words. */
#include "ops/radix.h"

#include <string.h>

enum {
    INSERTION_MAX = 24,
    SERIAL_DIGIT_BITS = 12,
    PARALLEL_DIGIT_BITS = 16,
    BUCKETS = 1024,
};

typedef struct digit {
    uint64_t lowest;
    int shift;
    int64_t bins; /* 1 if the keys are all equal. */
} digit;

static tow_key_range range_of(const tow_sort_item *items, int64_t count, tow_key_range range) {
    for (int64_t i = 0; i < count; i++)
        tow_key_range_widen(&range, (tow_key_range){items[i].key, items[i].key});
    return range;
}

static digit choose_digit(tow_key_range range, int64_t count, int most_bits) {
    const uint64_t span = range.highest - range.lowest;
    const int bits = (int)tow_min(most_bits, tow_bit_width((uint64_t)count));
    const int shift = (int)tow_max(0, tow_bit_width(span) - bits);
    return (digit){range.lowest, shift, (int64_t)(span >> shift) + 1};
}

static inline uint64_t bin_of(digit by, tow_sort_item item) {
    return (item.key - by.lowest) >> by.shift;
}

static void insertion_sort(tow_sort_item *out, const tow_sort_item *items, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        const tow_sort_item item = items[i];
        int64_t at = i;
        for (; at > 0 && out[at - 1].key > item.key; at--) out[at] = out[at - 1];
        out[at] = item;
    }
}

/* Returns the size of the largest bin. Not inlined, so that recursion does not stack the counts. */
__attribute__((noinline)) static int64_t
deal(tow_sort_item *restrict out, const tow_sort_item *restrict items, int64_t count, digit by) {
    uint32_t cursors[1 << SERIAL_DIGIT_BITS];
    memset(cursors, 0, (size_t)by.bins * sizeof *cursors);
    for (int64_t i = 0; i < count; i++) cursors[bin_of(by, items[i])]++;
    uint32_t total = 0, largest = 0;
    for (int64_t bin = 0; bin < by.bins; bin++) {
        const uint32_t size = cursors[bin];
        largest = size > largest ? size : largest;
        cursors[bin] = total;
        total += size;
    }
    for (int64_t i = 0; i < count; i++) out[cursors[bin_of(by, items[i])]++] = items[i];
    return largest;
}

/* Sorts by the current word into `out`, which is one of the other two. Each level of recursion
 * settles at least five bits. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void sort_word(tow_sort_item *out, tow_sort_item *items, tow_sort_item *spare,
                      int64_t count) {
    const digit by = count <= INSERTION_MAX ? (digit){.bins = 1}
                                            : choose_digit(range_of(items, count, TOW_NO_KEYS),
                                                           count, SERIAL_DIGIT_BITS);
    if (by.bins == 1) {
        insertion_sort(out, items, count);
        return;
    }
    if (deal(spare, items, count, by) > INSERTION_MAX && by.shift > 0) {
        for (int64_t begin = 0, end = 0; begin < count; begin = end) {
            const uint64_t bin = bin_of(by, spare[begin]);
            while (end < count && bin_of(by, spare[end]) == bin) end++;
            if (end - begin > INSERTION_MAX)
                sort_word(spare + begin, spare + begin, items + begin, end - begin);
        }
    }
    /* Only the small bins are still out of order, and nothing moves past its own. */
    insertion_sort(out, spare, count);
}

/* Orders each run of equal keys by the later words. It loops on a run of more than half the items,
 * and recurses on the others, so the stack stays shallow however long the keys are. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void settle_ties(tow_sort_words words, tow_sort_item *items, tow_sort_item *spare,
                        int64_t count, int64_t depth) {
    while (words.refill && count > 1) {
        int64_t most_begin = 0, most_count = 0;
        depth++;
        for (int64_t begin = 0, end = 0; begin < count; begin = end) {
            while (end < count && items[end].key == items[begin].key) end++;
            const int64_t tied = end - begin;
            if (tied == 1 || !words.refill(words.source, items + begin, tied, depth)) continue;
            sort_word(items + begin, items + begin, spare, tied);
            if (tied > count / 2) {
                most_begin = begin;
                most_count = tied;
            } else {
                settle_ties(words, items + begin, spare, tied, depth);
            }
        }
        items += most_begin;
        count = most_count;
    }
}

typedef struct sort_job {
    tow_sort_words words;
    tow_sort_item *items;
    tow_sort_item *spare;
    int64_t count;
    int64_t depth;
    tow_key_range *ranges; /* One for each thread. */
    digit by;
    int64_t part_rows;   /* The items are dealt in parts of this many. */
    uint32_t *tallies;   /* For each part, a count for each bin, then a cursor for each bucket. */
    uint16_t *bucket_of; /* For each bin. */
    int64_t *bucket_starts; /* And the end of the last. */
    int64_t bucket_count;
    int64_t serial_max; /* The largest bucket that one thread sorts. */
} sort_job;

static tow_status range_piece(void *context, tow_piece piece) {
    const sort_job *const job = context;
    job->ranges[piece.thread] =
        range_of(job->items + piece.begin, piece.end - piece.begin, job->ranges[piece.thread]);
    return TOW_OK;
}

static tow_status refill_piece(void *context, tow_piece piece) {
    const sort_job *const job = context;
    const bool more = job->words.refill(job->words.source, job->items + piece.begin,
                                        piece.end - piece.begin, job->depth);
    return more ? TOW_OK : TOW_DECLINED;
}

/* Moves on to the first word in which the items differ. Leaves one bin if there is none. */
static tow_status find_digit(tow_call *call, sort_job *job) {
    TOW_TRY(TOW_ALLOCATE(call, job->ranges, call->caller.threads));
    tow_status status = TOW_OK;
    while (status == TOW_OK) {
        for (int i = 0; i < call->caller.threads; i++) job->ranges[i] = TOW_NO_KEYS;
        TOW_TRY(tow_for_rows(call, job->count, range_piece, job));
        tow_key_range range = TOW_NO_KEYS;
        for (int i = 0; i < call->caller.threads; i++) tow_key_range_widen(&range, job->ranges[i]);
        job->by = choose_digit(range, job->count, PARALLEL_DIGIT_BITS);
        if (job->by.bins > 1 || !job->words.refill) break;
        job->depth++;
        status = tow_for_rows(call, job->count, refill_piece, job);
    }
    tow_free(call, job->ranges);
    return status == TOW_DECLINED ? TOW_OK : status;
}

static tow_status count_part(void *context, tow_piece piece) {
    const sort_job *const job = context;
    const digit by = job->by;
    uint32_t *const counts = job->tallies + piece.index * by.bins;
    memset(counts, 0, (size_t)by.bins * sizeof *counts);
    for (int64_t i = piece.begin; i < piece.end; i++) counts[bin_of(by, job->items[i])]++;
    return TOW_OK;
}

/* Joins bins into buckets, and turns the counts into cursors. A bucket's number is at most that of
 * its first bin, so its cursor overwrites only counts that have been read. */
static void plan_buckets(sort_job *job, int64_t parts) {
    const int64_t bins = job->by.bins, share = tow_divide_up(job->count, BUCKETS);
    int64_t total = 0;
    job->bucket_count = 0;
    for (int64_t begin = 0, end = 0; begin < bins; begin = end) {
        const int64_t bucket = job->bucket_count++;
        for (int64_t size = 0; end < bins; end++) {
            for (int64_t part = 0; part < parts; part++) size += job->tallies[part * bins + end];
            if (size > share && end > begin) break;
            job->bucket_of[end] = (uint16_t)bucket;
        }
        job->bucket_starts[bucket] = total;
        for (int64_t part = 0; part < parts; part++) {
            uint32_t *const tally = job->tallies + part * bins;
            const int64_t cursor = total;
            for (int64_t bin = begin; bin < end; bin++) total += tally[bin];
            tally[bucket] = (uint32_t)cursor;
        }
    }
    job->bucket_starts[job->bucket_count] = total;
}

/* Two neighbouring buckets always hold more than one share. */
enum { MOST_BUCKETS = 2 * BUCKETS + 1 };

static tow_status deal_part(void *context, tow_piece piece) {
    const sort_job job = *(const sort_job *)context;
    uint32_t cursors[MOST_BUCKETS];
    memcpy(cursors, job.tallies + piece.index * job.by.bins,
           (size_t)job.bucket_count * sizeof *cursors);
    for (int64_t i = piece.begin; i < piece.end; i++)
        job.spare[cursors[job.bucket_of[bin_of(job.by, job.items[i])]]++] = job.items[i];
    return TOW_OK;
}

static tow_status sort_bucket(void *context, tow_piece piece) {
    const sort_job *const job = context;
    const int64_t begin = job->bucket_starts[piece.index];
    const int64_t count = job->bucket_starts[piece.index + 1] - begin;
    tow_sort_item *const items = job->items + begin, *const dealt = job->spare + begin;
    if (count > job->serial_max) {
        memcpy(items, dealt, (size_t)count * sizeof *items);
    } else {
        /* NOLINTNEXTLINE(readability-suspicious-call-argument): the dealt items go back. */
        sort_word(items, dealt, items, count);
        settle_ties(job->words, items, dealt, count, job->depth);
    }
    return TOW_OK;
}

static tow_status deal_buckets(tow_call *call, sort_job *job) {
    const int64_t parts =
        tow_max(1, tow_min(call->caller.threads * INT64_C(2), job->count / call->step));
    job->part_rows = tow_divide_up(job->count, parts);
    TOW_TRY(TOW_ALLOCATE(call, job->tallies, parts * job->by.bins));
    TOW_TRY(TOW_ALLOCATE(call, job->bucket_of, job->by.bins));
    TOW_TRY(tow_parallel_for(&call->caller, job->count, job->part_rows, count_part, job));
    plan_buckets(job, tow_divide_up(job->count, job->part_rows));
    TOW_TRY(tow_parallel_for(&call->caller, job->count, job->part_rows, deal_part, job));
    tow_free(call, job->bucket_of);
    tow_free(call, job->tallies);
    return TOW_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion): each level settles a digit of more than a step of items. */
static tow_status sort_range(tow_call *call, tow_sort_words words, tow_sort_item *items,
                             tow_sort_item *spare, int64_t count, int64_t depth) {
    if (count <= call->step) {
        sort_word(items, items, spare, count);
        settle_ties(words, items, spare, count, depth);
        return TOW_OK;
    }
    sort_job job = {.words = words, .items = items, .spare = spare, .count = count, .depth = depth};
    TOW_TRY(find_digit(call, &job));
    if (job.by.bins == 1) return TOW_OK;

    job.serial_max = tow_max(call->step, count / (call->caller.threads * INT64_C(4)));
    TOW_TRY(TOW_ALLOCATE(call, job.bucket_starts, MOST_BUCKETS + 1));
    TOW_TRY(deal_buckets(call, &job));
    TOW_TRY(tow_parallel_for(&call->caller, job.bucket_count, 1, sort_bucket, &job));
    for (int64_t bucket = 0; bucket < job.bucket_count; bucket++) {
        const int64_t begin = job.bucket_starts[bucket];
        const int64_t size = job.bucket_starts[bucket + 1] - begin;
        if (size > job.serial_max)
            TOW_TRY(sort_range(call, words, items + begin, spare + begin, size, job.depth));
    }
    tow_free(call, job.bucket_starts);
    return TOW_OK;
}

tow_status tow_radix_sort(tow_call *call, tow_sort_item *items, int64_t count,
                          tow_sort_words words) {
    tow_sort_item *spare;
    TOW_TRY(TOW_ALLOCATE(call, spare, count));
    TOW_TRY(sort_range(call, words, items, spare, count, 0));
    tow_free(call, spare);
    return TOW_OK;
}

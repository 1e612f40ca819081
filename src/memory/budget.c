/* Nothing tells of ordinary memory that is freed. So requests draw on a credit, and when that runs
 * out the system is asked what the process holds. */
#include "memory/budget.h"

#include <stdatomic.h>

#include "base/integer.h"
#include "os/process.h"

enum {
    LEAST_CREDIT = 1 << 20, /* With less, asking would cost more than the requests do. */
    LEAST_CACHE = 16 << 20,
};

static _Atomic int64_t limit = TOW_NO_LIMIT;
static _Atomic int64_t credit;
static _Atomic bool is_spent; /* Until the next review. */

void tow_budget_set(int64_t bytes) {
    credit = 0;
    is_spent = false;
    limit = bytes;
}

int64_t tow_budget_limit(void) {
    return limit;
}

/* Pages that are mapped and not yet touched may be touched at any time. But many, such as those of
 * stacks, never are, so one share of them is forgiven. */
static int64_t renew_credit(tow_process_memory process) {
    const int64_t share = limit / 4;
    const int64_t held = tow_max(process.resident, process.mapped - share);
    const int64_t spare = tow_min(share - held, tow_process_data_limit() / 4 * 3 - process.mapped);
    credit = spare;
    is_spent = spare < LEAST_CREDIT;
    return spare;
}

bool tow_budget_grant(int64_t size) {
    if (limit == TOW_NO_LIMIT) return true;
    if (is_spent || size > limit) return false;
    if (atomic_fetch_sub(&credit, size) >= size) return true;
    if (renew_credit(tow_process_measure()) < size) return false;
    credit -= size;
    return true;
}

int64_t tow_budget_review(void) {
    const int64_t bytes = limit;
    if (bytes == TOW_NO_LIMIT) return TOW_NO_LIMIT;
    const tow_process_memory process = tow_process_measure();
    renew_credit(process);
    return tow_max(tow_max(bytes - process.resident, bytes / 2), LEAST_CACHE);
}

/* The op's inputs and results must pass through the cache too. */
int64_t tow_budget_room(void) {
    const int64_t bytes = limit;
    return bytes == TOW_NO_LIMIT ? TOW_NO_LIMIT : tow_max(bytes / 3, LEAST_CACHE / 2);
}

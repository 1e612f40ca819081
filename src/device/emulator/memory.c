/* Streams run as late as they can. So where a wait is missing, a task runs before one that was
 * given earlier, and each allocation notices by remembering the latest task to have touched it. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/integer.h"
#include "device/emulator/parts.h"

enum {
    FRESH_BYTE = 0xa5,
    RESTING_SLOTS = 4096, /* So many stay empty, so that a stale address is not soon valid again. */
};

typedef struct allocation {
    char *bytes; /* NULL once freed. */
    int64_t capacity;
    int64_t size;
    int64_t last_touch;
    int64_t last_write;
    int ordinal;
    int32_t next_empty;
} allocation;

static allocation *slots;
static int32_t slot_count, slot_room;
static int32_t first_empty, last_empty, empty_count;
static int64_t used[TOW_EMULATED_CARDS];

static int32_t take_slot(void) {
    if (empty_count > RESTING_SLOTS) {
        const int32_t slot = first_empty;
        first_empty = slots[slot].next_empty;
        empty_count--;
        return slot;
    }
    if (slot_count == slot_room) {
        const int32_t room = slot_room ? 2 * slot_room : 64;
        allocation *const grown =
            room <= 1 << TOW_SLOT_BITS ? realloc(slots, (size_t)room * sizeof *slots) : NULL;
        if (!grown) return -1;
        slots = grown;
        slot_room = room;
    }
    return slot_count++;
}

void *tow_global_allocate(int ordinal, int64_t size) {
    if (size >= (INT64_C(1) << TOW_OFFSET_BITS) - TOW_FIRST_OFFSET) return NULL;
    char *const bytes = malloc((size_t)size);
    const int32_t slot = bytes ? take_slot() : -1;
    if (slot < 0) {
        free(bytes);
        return NULL;
    }
    memset(bytes, FRESH_BYTE, (size_t)size);
    slots[slot] = (allocation){.bytes = bytes, .capacity = size, .size = size, .ordinal = ordinal};
    used[ordinal] += size;
    return tow_address_make(TOW_GLOBAL_MARK, slot);
}

void tow_global_free(void *address) {
    const int32_t slot = (int32_t)tow_address_slot(address);
    used[slots[slot].ordinal] -= slots[slot].capacity;
    free(slots[slot].bytes);
    slots[slot].bytes = NULL;
    *(empty_count++ ? &slots[last_empty].next_empty : &first_empty) = slot;
    last_empty = slot;
}

int64_t tow_global_used(int ordinal) {
    return used[ordinal];
}

static allocation *touch(const tow_task *task, const void *address, tow_access access,
                         tow_error *fault) {
    if (!tow_address_has(address, TOW_GLOBAL_MARK) || tow_address_slot(address) >= slot_count) {
        tow_error_set(fault, "%p is not a device address", address);
        return NULL;
    }
    allocation *const found = &slots[tow_address_slot(address)];
    const char *problem = NULL;
    if (!found->bytes)
        problem = "the memory has been freed";
    else if (found->ordinal != task->ordinal)
        problem = "the memory is another card's";
    else if ((access == TOW_READ ? found->last_write : found->last_touch) > task->number)
        problem = "a stream wait is missing: later work on another stream used the memory first";
    if (problem) {
        tow_error_set(fault, "%s", problem);
        return NULL;
    }
    found->last_touch = tow_max(found->last_touch, task->number);
    if (access != TOW_READ) found->last_write = task->number;
    return found;
}

bool tow_global_bound(const tow_task *task, tow_error *fault) {
    allocation *const found = touch(task, task->to, TOW_WRITE, fault);
    if (!found) return false;
    found->size = tow_min(task->size, found->capacity);
    memset(found->bytes, FRESH_BYTE, (size_t)found->size);
    return true;
}

void *tow_global_reach(const tow_task *task, const void *address, int64_t size, tow_access access,
                       tow_error *fault) {
    const allocation *const found = touch(task, address, access, fault);
    if (!found) return NULL;
    const int64_t offset = tow_address_offset(address);
    if (offset >= 0 && size <= found->size - offset) return found->bytes + offset;
    tow_error_set(fault, "an out-of-bounds %s of %" PRId64 " bytes at %" PRId64 " of %" PRId64,
                  access == TOW_READ ? "read" : "write", size, offset, found->size);
    return NULL;
}

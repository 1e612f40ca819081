/* device/dialect.h on the emulator. One thread runs at a time, so an atomic is a plain update. */
#ifndef TOW_DEVICE_EMULATOR_DIALECT_H
#define TOW_DEVICE_EMULATOR_DIALECT_H

#include <stdbool.h>

#include "device/kernel.h"
#include "kernels/half.h"

typedef enum tow_access { TOW_READ, TOW_WRITE, TOW_UPDATE } tow_access;

/* The thread that is running. */
typedef struct tow_emulated_place {
    const tow_launch *launch;
    int64_t block;
    int32_t thread;
} tow_emulated_place;

extern tow_emulated_place tow_emulated_here;

/* Where the bytes really are. These end the launch, and so never return, on a fault. */
void *tow_emulated_reach(const void *address, int64_t size, int64_t alignment, tow_access access);
void *tow_emulated_share(const void *key, int64_t size);
void tow_emulated_barrier(int line);

/* Gives what each lane of the warp gave. */
const uint64_t *tow_emulated_exchange(uint64_t value);
void tow_warp_barrier(void);

/* NOLINTBEGIN(bugprone-macro-parentheses): some arguments are types and names. */
#define TOW_KERNEL(name, type)                                                                     \
    _Static_assert(sizeof(type) <= TOW_ARGUMENT_BYTES, "the arguments are too large");             \
    static void name##_body(const type *arguments);                                                \
    static void name##_emulate(const void *arguments) {                                            \
        name##_body(arguments);                                                                    \
    }                                                                                              \
    const tow_device_kernel tow_kernel_##name = {#name, sizeof(type), name##_emulate};             \
    static void name##_body(const type *arguments)

#define TOW_SHARED(type, name, count)                                                              \
    static char name##_key;                                                                        \
    type *const name = tow_emulated_share(&name##_key, sizeof(type[count]))
/* NOLINTEND(bugprone-macro-parentheses) */

#define TOW_REACH(pointer, access)                                                                 \
    ((__typeof__(*(pointer)) *)tow_emulated_reach(pointer, sizeof *(pointer),                      \
                                                  __alignof__(__typeof__(*(pointer))), access))
#define TOW_LOAD(pointer) (*TOW_REACH(pointer, TOW_READ))

/* The value comes first, since it may read the same item or pause at a barrier. */
#define TOW_STORE(pointer, ...)                                                                    \
    __extension__({                                                                                \
        const __typeof__(*(pointer)) stored_ = (__VA_ARGS__);                                      \
        (void)(*TOW_REACH(pointer, TOW_WRITE) = stored_);                                          \
    })

#define TOW_UNROLL
#define TOW_INLINE static inline
#define TOW_ROUTINE
#define tow_barrier() tow_emulated_barrier(__LINE__)

static inline uint64_t tow_multiply_high(uint64_t a, uint64_t b) {
    return (uint64_t)((unsigned __int128)a * b >> 64);
}

static inline float tow_f16_widen(uint16_t half) {
    return (float)tow_half_widen(half, TOW_F16_FRACTION);
}

static inline uint16_t tow_f16_round(float number) {
    return tow_half_round(number, TOW_F16_FRACTION);
}

static inline int32_t tow_choice(int index) {
    return tow_emulated_here.launch->choices[index];
}

static inline int32_t tow_thread_index(void) {
    return tow_emulated_here.thread;
}

static inline int32_t tow_thread_count(void) {
    return tow_emulated_here.launch->threads;
}

static inline int64_t tow_block_index(void) {
    return tow_emulated_here.block;
}

static inline int64_t tow_block_count(void) {
    return tow_emulated_here.launch->blocks;
}

static inline uint64_t tow_warp_read(uint64_t value, int lane) {
    return tow_emulated_exchange(value)[lane & (TOW_WARP - 1)];
}

static inline uint32_t tow_warp_read32(uint32_t value, int lane) {
    return (uint32_t)tow_warp_read(value, lane);
}

static inline uint32_t tow_warp_vote(bool holds) {
    const uint64_t *const votes = tow_emulated_exchange(holds);
    uint32_t bits = 0;
    for (int lane = 0; lane < TOW_WARP; lane++) bits |= (uint32_t)votes[lane] << lane;
    return bits;
}

/* Sets the item to `updated`, an expression of `old`, and gives `old`. */
#define TOW_UPDATED(item, updated)                                                                 \
    __extension__({                                                                                \
        __typeof__(item) real = TOW_REACH(item, TOW_UPDATE);                                       \
        const __typeof__(*real) old = *real;                                                       \
        *real = (updated);                                                                         \
        old;                                                                                       \
    })

static inline uint64_t tow_atomic_add(uint64_t *item, uint64_t value) {
    return TOW_UPDATED(item, old + value);
}

static inline uint64_t tow_atomic_max(uint64_t *item, uint64_t value) {
    return TOW_UPDATED(item, value > old ? value : old);
}

static inline uint64_t tow_atomic_or(uint64_t *item, uint64_t value) {
    return TOW_UPDATED(item, old | value);
}

static inline uint64_t tow_atomic_swap(uint64_t *item, uint64_t value) {
    return TOW_UPDATED(item, value);
}

static inline uint64_t tow_atomic_swap_if(uint64_t *item, uint64_t expected, uint64_t value) {
    return TOW_UPDATED(item, old == expected ? value : old);
}

static inline uint64_t tow_atomic_load(const uint64_t *item) {
    return *TOW_REACH(item, TOW_UPDATE);
}

static inline uint32_t tow_atomic_add32(uint32_t *item, uint32_t value) {
    return TOW_UPDATED(item, old + value);
}

#endif

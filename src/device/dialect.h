/* How kernels are written. One source is built by the host's C compiler for the emulator, and by
 * NVRTC as C++ for a GPU. kernels/runs.c is a whole example.
 *
 * A source lies in kernels/, and is listed in meson.build. It may include any header of plain
 * `static inline` C, and <stdint.h>, <math.h> and the like, for which cuda/libc.h stands in. It
 * keeps to what C and C++ share: it casts `void *` and enums, names fields in their order, and has
 * no compound literals, _Generic, _Complex or designated array items. `make test-device` has NVRTC
 * compile it.
 *
 * TOW_KERNEL(name, type) { ... }
 *     At the start of a line, and never from a macro, since the build lists kernels by it. The body
 *     sees `const type *arguments`. A header beside the source declares that structure, and
 *     `extern const tow_device_kernel tow_kernel_name`.
 *
 * int32_t tow_choice(int index)
 *     One of the launch's choices, such as a function or a dtype. NVRTC builds a kernel on first
 *     use for each set of choices, with these as constants, so a `switch` on one costs nothing and
 *     its other cases vanish. The host builds each source once, and reads them at run time.
 *
 * TOW_LOAD(pointer), TOW_STORE(pointer, value)
 *     The only way to device and shared memory. A plain `*pointer` crashes the emulator. These
 *     fail the launch if the item is misaligned or not wholly inside a live allocation. Arguments
 *     and local variables are read as usual.
 *
 * TOW_SHARED(type, name, count);
 *     Declares `name`, which points to a constant count of items that the block's threads share.
 *     The emulator fails a launch that reads one before it is written, or in which two threads
 *     touch one with no barrier between them, unless both only read or both are atomic.
 *
 * TOW_UNROLL
 *     Before a loop of constant length, so that the local arrays that it indexes stay in registers.
 *
 * TOW_INLINE, TOW_ROUTINE
 *     Before a function into which NVRTC must carry the choices. The first is `static`. The second
 *     is for one too large to repeat, which the host builds once for all kernels, as it does those
 *     of kernels/number.c.
 *
 * uint64_t tow_multiply_high(uint64_t a, uint64_t b)    the top half of the product
 * float tow_f16_widen(uint16_t half), uint16_t tow_f16_round(float number)
 *     A GPU has instructions for these.
 *
 * int32_t tow_thread_index(void), tow_thread_count(void)      within the block
 * int64_t tow_block_index(void), tow_block_count(void)
 *     Blocks run in any order, and perhaps one at a time. A block may wait only for one that is
 *     known to have started, as by a ticket from tow_atomic_add.
 *
 * void tow_barrier(void)
 *     Every thread of the block must reach the same one.
 *
 * uint64_t tow_warp_read(uint64_t value, int lane)      `value` as lane `lane % TOW_WARP` gave it
 * uint32_t tow_warp_read32(uint32_t value, int lane)
 * uint32_t tow_warp_vote(bool holds)                    a bit for each lane
 * void tow_warp_barrier(void)                           of these, it alone orders memory
 *     Every thread of the warp must take part.
 *
 * uint64_t tow_atomic_add, _max, _or, _swap(uint64_t *item, uint64_t value)
 * uint64_t tow_atomic_swap_if(uint64_t *item, uint64_t expected, uint64_t value)
 * uint64_t tow_atomic_load(const uint64_t *item)
 * uint32_t tow_atomic_add32(uint32_t *item, uint32_t value)
 *     Each gives the item's old value, and orders no other access. */
#ifndef TOW_DEVICE_DIALECT_H
#define TOW_DEVICE_DIALECT_H

#include "device/kernel.h"

#ifdef __CUDACC_RTC__
#include "device/cuda/dialect.h"
#else
#include "device/emulator/dialect.h"
#endif

/* For a loop in which the whole grid strides over the items. */
static inline int64_t tow_grid_index(void) {
    return tow_block_index() * tow_thread_count() + tow_thread_index();
}

static inline int64_t tow_grid_count(void) {
    return tow_block_count() * tow_thread_count();
}

#endif

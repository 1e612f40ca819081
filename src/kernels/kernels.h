/* The leaf loops. A kernel allocates nothing, starts no thread, and cannot fail. */
#ifndef TOW_KERNELS_KERNELS_H
#define TOW_KERNELS_KERNELS_H

#include "kernels/cast.h"
#include "kernels/convert.h"
#include "kernels/delimit.h"
#include "kernels/elementwise.h"
#include "kernels/gather.h"
#include "kernels/pivot.h"
#include "kernels/probe.h"
#include "kernels/reduce.h"
#include "kernels/select.h"
#include "kernels/slots.h"
#include "kernels/summary.h"

typedef struct tow_kernel_set {
    const tow_cast_kernels *cast;
    const tow_convert_kernels *convert;
    const tow_delimit_kernels *delimit;
    const tow_elementwise_kernels *elementwise;
    const tow_gather_kernels *gather;
    const tow_pivot_kernels *pivot;
    const tow_probe_kernels *probe;
    const tow_reduce_kernels *reduce;
    const tow_select_kernels *select;
    const tow_slot_kernels *slots;
    const tow_summary_kernels *summary;
} tow_kernel_set;

/* The kernels for the instruction set in use. Every set gives the same bits, and keeps the same
 * state, so the choice may change at any moment. */
const tow_kernel_set *tow_kernels(void);

#endif

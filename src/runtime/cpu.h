/* Which instruction set the kernels use. */
#ifndef TOW_RUNTIME_CPU_H
#define TOW_RUNTIME_CPU_H

#include <stdbool.h>

typedef enum tow_isa {
    TOW_ISA_BASELINE, /* Portable C: SSE2 on x86-64, and the only level elsewhere. */
    TOW_ISA_AVX2,     /* x86-64-v3 */
    TOW_ISA_AVX512,   /* x86-64-v4 */
    TOW_ISA_COUNT,
} tow_isa;

/* "baseline", "avx2" or "avx512". */
const char *tow_isa_name(tow_isa isa);

/* Whether both the processor and the operating system support `isa`. */
bool tow_isa_supported(tow_isa isa);

/* AVX2 where it is supported, else the baseline. AVX-512 has not been measured to win, so it runs
 * only on request. */
tow_isa tow_isa_default(void);

/* The level in use: the default until it is set. Any thread may call either function. */
tow_isa tow_isa_get(void);

/* Changes nothing, and returns false, if `isa` is not supported. */
bool tow_isa_set(tow_isa isa);

#endif

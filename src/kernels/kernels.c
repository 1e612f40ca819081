#include "kernels/kernels.h"

#include "runtime/cpu.h"

#define DEFINE_SET(isa)                                                                            \
    extern const tow_cast_kernels tow_cast_##isa;                                                  \
    extern const tow_convert_kernels tow_convert_##isa;                                            \
    extern const tow_delimit_kernels tow_delimit_##isa;                                            \
    extern const tow_elementwise_kernels tow_elementwise_##isa;                                    \
    extern const tow_gather_kernels tow_gather_##isa;                                              \
    extern const tow_pivot_kernels tow_pivot_##isa;                                                \
    extern const tow_probe_kernels tow_probe_##isa;                                                \
    extern const tow_reduce_kernels tow_reduce_##isa;                                              \
    extern const tow_select_kernels tow_select_##isa;                                              \
    extern const tow_slot_kernels tow_slots_##isa;                                                 \
    extern const tow_summary_kernels tow_summary_##isa;                                            \
    static const tow_kernel_set isa = {                                                            \
        &tow_cast_##isa,   &tow_convert_##isa, &tow_delimit_##isa, &tow_elementwise_##isa,         \
        &tow_gather_##isa, &tow_pivot_##isa,   &tow_probe_##isa,   &tow_reduce_##isa,              \
        &tow_select_##isa, &tow_slots_##isa,   &tow_summary_##isa}

DEFINE_SET(baseline);
#ifdef __x86_64__
DEFINE_SET(avx2);
DEFINE_SET(avx512);
#endif

const tow_kernel_set *tow_kernels(void) {
    static const tow_kernel_set *const sets[TOW_ISA_COUNT] = {
        [TOW_ISA_BASELINE] = &baseline,
#ifdef __x86_64__
        [TOW_ISA_AVX2] = &avx2,
        [TOW_ISA_AVX512] = &avx512,
#endif
    };
    return sets[tow_isa_get()];
}

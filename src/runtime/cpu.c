#include "runtime/cpu.h"

static _Atomic tow_isa chosen = TOW_ISA_COUNT; /* TOW_ISA_COUNT until one is set. */

const char *tow_isa_name(tow_isa isa) {
    static const char *const names[TOW_ISA_COUNT] = {"baseline", "avx2", "avx512"};
    return names[isa];
}

bool tow_isa_supported(tow_isa isa) {
#ifdef __x86_64__
    /* The builtin also checks that the system saves the wider registers. Older compilers cannot
     * name the levels, or the few other features in them, which come with these. */
    const bool v3 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
    if (isa == TOW_ISA_AVX2) return v3;
    if (isa == TOW_ISA_AVX512)
        return v3 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl");
#endif
    return isa == TOW_ISA_BASELINE;
}

tow_isa tow_isa_default(void) {
    return tow_isa_supported(TOW_ISA_AVX2) ? TOW_ISA_AVX2 : TOW_ISA_BASELINE;
}

tow_isa tow_isa_get(void) {
    const tow_isa isa = chosen;
    return isa == TOW_ISA_COUNT ? tow_isa_default() : isa;
}

bool tow_isa_set(tow_isa isa) {
    if (!tow_isa_supported(isa)) return false;
    chosen = isa;
    return true;
}

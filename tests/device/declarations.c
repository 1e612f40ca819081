/* Compiles only if each of our declarations says what NVIDIA's headers say. Under OURS it compiles
 * our stand-ins for their types instead, and both ways it prints the sizes of those. */
#include <stdio.h>

#ifndef OURS
#include <cuda.h>
#include <nvrtc.h>
#endif

#include "device/cuda/api.h"

#define TEXT(symbol) #symbol

/* NOLINTBEGIN(bugprone-macro-parentheses): some arguments are types. */
#define CHECK_VALUE(name, value) _Static_assert((name) == (value), #name " has another value");
#define CHECK_TYPE(name, suffix, result, parameters)                                               \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), result parameters),              \
                   #name " has another type");
/* NOLINTEND(bugprone-macro-parentheses) */

#ifdef OURS
#define SHOW_SYMBOL(name, suffix, result, parameters) puts(#name #suffix);
#else
#define SHOW_SYMBOL(name, suffix, result, parameters) puts(TEXT(name));
TOW_CUDA_CONSTANTS(CHECK_VALUE)
TOW_CUDA_FUNCTIONS(CHECK_TYPE)
TOW_NVRTC_FUNCTIONS(CHECK_TYPE)
#endif

#define SHOW_TYPE(type)                                                                            \
    printf("%s has %zu bytes, and is %s\n", #type, sizeof(type),                                   \
           _Generic((type)0,                                                                       \
               int: "signed",                                                                      \
               unsigned: "unsigned",                                                               \
               unsigned long long: "unsigned",                                                     \
               default: "a pointer"))

int main(void) {
    TOW_CUDA_FUNCTIONS(SHOW_SYMBOL)
    TOW_NVRTC_FUNCTIONS(SHOW_SYMBOL)
    SHOW_TYPE(CUcontext);
    SHOW_TYPE(CUdevice);
    SHOW_TYPE(CUdevice_attribute);
    SHOW_TYPE(CUdeviceptr);
    SHOW_TYPE(CUevent);
    SHOW_TYPE(CUfunction);
    SHOW_TYPE(CUmodule);
    SHOW_TYPE(CUpointer_attribute);
    SHOW_TYPE(CUresult);
    SHOW_TYPE(CUstream);
    SHOW_TYPE(nvrtcProgram);
    SHOW_TYPE(nvrtcResult);
#ifdef OURS
    puts("streams 1 2");
#else
    printf("streams %zu %zu\n", (size_t)CU_STREAM_LEGACY, (size_t)CU_STREAM_PER_THREAD);
#endif
    return 0;
}

/* What towpath uses of NVIDIA's driver and of NVRTC, declared from their documentation so that the
 * build needs neither. tests/device/declarations.c includes their own headers first, and checks
 * every line against those. */
#ifndef TOW_DEVICE_CUDA_API_H
#define TOW_DEVICE_CUDA_API_H

#include <stddef.h>

#ifndef CUDA_VERSION
typedef unsigned CUresult, CUdevice_attribute, CUpointer_attribute, nvrtcResult;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUevent_st *CUevent;
typedef struct CUfunc_st *CUfunction;
typedef struct CUmod_st *CUmodule;
typedef struct CUstream_st *CUstream;
typedef struct tow_nvrtc_program *nvrtcProgram;
#endif

/* X(name, value). Ours have the prefix TOW_. */
#define TOW_CUDA_CONSTANTS(X)                                                                      \
    X(CUDA_SUCCESS, 0)                                                                             \
    X(CUDA_ERROR_OUT_OF_MEMORY, 2)                                                                 \
    X(CUDA_ERROR_INVALID_CONTEXT, 201)                                                             \
    X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                                                \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                            \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                            \
    X(CU_EVENT_DISABLE_TIMING, 2)                                                                  \
    X(CU_MEM_ATTACH_GLOBAL, 1)                                                                     \
    X(CU_MEMHOSTALLOC_PORTABLE, 1)                                                                 \
    X(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)                                                      \
    X(CU_STREAM_NON_BLOCKING, 1)                                                                   \
    X(NVRTC_SUCCESS, 0)

/* X(name, suffix, result, parameters). The suffix makes the symbol that cuda.h's macro of that name
 * stands for. The bare symbol is then an older function, with 32-bit sizes or other rules. */
/* clang-format off */
#define TOW_CUDA_FUNCTIONS(X)                                                                      \
    X(cuInit, , CUresult, (unsigned))                                                              \
    X(cuDriverGetVersion, , CUresult, (int *))                                                     \
    X(cuGetErrorString, , CUresult, (CUresult, const char **))                                     \
    X(cuDeviceGetCount, , CUresult, (int *))                                                       \
    X(cuDeviceGet, , CUresult, (CUdevice *, int))                                                  \
    X(cuDeviceGetName, , CUresult, (char *, int, CUdevice))                                        \
    X(cuDeviceGetAttribute, , CUresult, (int *, CUdevice_attribute, CUdevice))                     \
    X(cuDevicePrimaryCtxRetain, , CUresult, (CUcontext *, CUdevice))                               \
    X(cuCtxPushCurrent, _v2, CUresult, (CUcontext))                                                \
    X(cuCtxPopCurrent, _v2, CUresult, (CUcontext *))                                               \
    X(cuCtxSynchronize, , CUresult, (void))                                                        \
    X(cuMemGetInfo, _v2, CUresult, (size_t *, size_t *))                                           \
    X(cuMemAlloc, _v2, CUresult, (CUdeviceptr *, size_t))                                          \
    X(cuMemAllocManaged, , CUresult, (CUdeviceptr *, size_t, unsigned))                            \
    X(cuMemHostAlloc, , CUresult, (void **, size_t, unsigned))                                     \
    X(cuMemFree, _v2, CUresult, (CUdeviceptr))                                                     \
    X(cuMemFreeHost, , CUresult, (void *))                                                         \
    X(cuMemcpyAsync, , CUresult, (CUdeviceptr, CUdeviceptr, size_t, CUstream))                     \
    X(cuMemsetD8Async, , CUresult, (CUdeviceptr, unsigned char, size_t, CUstream))                 \
    X(cuPointerGetAttribute, , CUresult, (void *, CUpointer_attribute, CUdeviceptr))               \
    X(cuModuleLoadData, , CUresult, (CUmodule *, const void *))                                    \
    X(cuModuleGetFunction, , CUresult, (CUfunction *, CUmodule, const char *))                     \
    X(cuModuleUnload, , CUresult, (CUmodule))                                                      \
    X(cuLaunchKernel, , CUresult, (CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned,   \
                                   unsigned, unsigned, CUstream, void **, void **))                \
    X(cuStreamCreate, , CUresult, (CUstream *, unsigned))                                          \
    X(cuStreamSynchronize, , CUresult, (CUstream))                                                 \
    X(cuStreamWaitEvent, , CUresult, (CUstream, CUevent, unsigned))                                \
    X(cuEventCreate, , CUresult, (CUevent *, unsigned))                                            \
    X(cuEventRecord, , CUresult, (CUevent, CUstream))                                              \
    X(cuEventDestroy, _v2, CUresult, (CUevent))

#define TOW_NVRTC_FUNCTIONS(X)                                                                     \
    X(nvrtcVersion, , nvrtcResult, (int *, int *))                                                 \
    X(nvrtcGetErrorString, , const char *, (nvrtcResult))                                          \
    X(nvrtcGetNumSupportedArchs, , nvrtcResult, (int *))                                           \
    X(nvrtcGetSupportedArchs, , nvrtcResult, (int *))                                              \
    X(nvrtcCreateProgram, , nvrtcResult, (nvrtcProgram *, const char *, const char *, int,         \
                                          const char *const *, const char *const *))               \
    X(nvrtcCompileProgram, , nvrtcResult, (nvrtcProgram, int, const char *const *))                \
    X(nvrtcGetProgramLogSize, , nvrtcResult, (nvrtcProgram, size_t *))                             \
    X(nvrtcGetProgramLog, , nvrtcResult, (nvrtcProgram, char *))                                   \
    X(nvrtcGetCUBINSize, , nvrtcResult, (nvrtcProgram, size_t *))                                  \
    X(nvrtcGetCUBIN, , nvrtcResult, (nvrtcProgram, char *))                                        \
    X(nvrtcGetPTXSize, , nvrtcResult, (nvrtcProgram, size_t *))                                    \
    X(nvrtcGetPTX, , nvrtcResult, (nvrtcProgram, char *))                                          \
    X(nvrtcDestroyProgram, , nvrtcResult, (nvrtcProgram *))
/* clang-format on */

#define TOW_CUDA_CONSTANT(name, value) TOW_##name = (value),
enum { TOW_CUDA_CONSTANTS(TOW_CUDA_CONSTANT) };

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declaration. */
#define TOW_CUDA_POINTER(name, suffix, result, parameters) result(*name) parameters;

typedef struct tow_cuda_api {
    TOW_CUDA_FUNCTIONS(TOW_CUDA_POINTER)
} tow_cuda_api;

typedef struct tow_nvrtc_api {
    TOW_NVRTC_FUNCTIONS(TOW_CUDA_POINTER)
} tow_nvrtc_api;

#endif

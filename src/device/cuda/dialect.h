/* device/dialect.h on a GPU. */
#ifndef TOW_DEVICE_CUDA_DIALECT_H
#define TOW_DEVICE_CUDA_DIALECT_H
#ifdef __CUDACC_RTC__

#include "device/cuda/libc.h"

#define TOW_KERNEL(name, type)                                                                     \
    typedef type tow_arguments_##name;                                                             \
    static __forceinline__ void tow_body_##name(const type *arguments)

/* The compiler adds this for the one kernel that it wants, with its arguments' size on the host. */
#define TOW_ENTRY(entry, name, bytes)                                                              \
    static_assert(sizeof(tow_arguments_##name) == (bytes),                                         \
                  "the host lays out the arguments otherwise");                                    \
    extern "C" __global__ void entry(const __grid_constant__ tow_arguments_##name arguments) {     \
        tow_body_##name(&arguments);                                                               \
    }

#ifdef TOW_CHOSEN
/* As a constant expression, it spares the compiler the cases that are not chosen. */
static constexpr __forceinline__ int32_t tow_choice(int index) {
    const int32_t choices[] = {TOW_CHOSEN};
    return choices[index];
}
#define TOW_INLINE static __forceinline__
#define TOW_ROUTINE static __forceinline__
#else
/* A test leaves the choices open, so that one compilation covers the code of them all. */
__constant__ int32_t tow_open_choices[TOW_CHOICES];
#define tow_choice(index) (+tow_open_choices[index])
#define TOW_INLINE static inline
#define TOW_ROUTINE static __noinline__
#endif

#define TOW_LOAD(pointer) (*(pointer))
#define TOW_STORE(pointer, ...) ((void)(*(pointer) = (__VA_ARGS__)))
#define TOW_SHARED(type, name, count) __shared__ type name[count]
#define TOW_UNROLL _Pragma("unroll")

#define tow_thread_index() ((int32_t)threadIdx.x)
#define tow_thread_count() ((int32_t)blockDim.x)
#define tow_block_index() ((int64_t)blockIdx.x)
#define tow_block_count() ((int64_t)gridDim.x)

#define tow_multiply_high(a, b) __umul64hi(a, b)

static __forceinline__ float tow_f16_widen(uint16_t half) {
    float number;
    asm("cvt.f32.f16 %0, %1;" : "=f"(number) : "h"(half));
    return number;
}

static __forceinline__ uint16_t tow_f16_round(float number) {
    uint16_t half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(number));
    return half;
}

#define tow_barrier() __syncthreads()

#define tow_warp_read(value, lane) __shfl_sync(UINT32_MAX, (uint64_t)(value), lane)
#define tow_warp_read32(value, lane) __shfl_sync(UINT32_MAX, (uint32_t)(value), lane)
#define tow_warp_vote(holds) __ballot_sync(UINT32_MAX, (bool)(holds))
#define tow_warp_barrier() __syncwarp()

#define tow_atomic_add(item, value) atomicAdd(item, (uint64_t)(value))
#define tow_atomic_max(item, value) atomicMax(item, (uint64_t)(value))
#define tow_atomic_or(item, value) atomicOr(item, (uint64_t)(value))
#define tow_atomic_swap(item, value) atomicExch(item, (uint64_t)(value))
#define tow_atomic_swap_if(item, old, value) atomicCAS(item, (uint64_t)(old), (uint64_t)(value))
#define tow_atomic_load(item) (+*(const volatile uint64_t *)(item))
#define tow_atomic_add32(item, value) atomicAdd(item, (uint32_t)(value))

#endif
#endif

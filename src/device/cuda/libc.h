/* NVRTC has no standard headers, so this stands for them all. The functions of <math.h>, memcpy
 * and memset are built in. */
#ifndef TOW_DEVICE_CUDA_LIBC_H
#define TOW_DEVICE_CUDA_LIBC_H
#ifdef __CUDACC_RTC__

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long long uint64_t;
typedef unsigned long long uintptr_t;

#define INT8_MAX 0x7f
#define INT16_MAX 0x7fff
#define INT32_MAX 0x7fffffff
#define INT64_MAX 0x7fffffffffffffffLL
#define INT8_MIN (-INT8_MAX - 1)
#define INT16_MIN (-INT16_MAX - 1)
#define INT32_MIN (-INT32_MAX - 1)
#define INT64_MIN (-INT64_MAX - 1)
#define UINT8_MAX 0xff
#define UINT16_MAX 0xffff
#define UINT32_MAX 0xffffffffU
#define UINT64_MAX 0xffffffffffffffffULL
#define INT64_C(number) number##LL
#define UINT32_C(number) number##U
#define UINT64_C(number) number##ULL

#define FLT_EPSILON 0x1p-23F
#define FLT_MIN 0x1p-126F
#define FLT_MAX 0x1.fffffep127F
#define DBL_EPSILON 0x1p-52
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)
#define M_LN2 0.693147180559945309417
#define M_LN10 2.302585092994045684018
#define M_PI 3.141592653589793238463
#define M_PI_2 1.570796326794896619231
#define M_PI_4 0.785398163397448309616

/* In C these take doubles, where C++ would choose by the arguments. */
#define acos(a) acos((double)(a))
#define acosh(a) acosh((double)(a))
#define asin(a) asin((double)(a))
#define asinh(a) asinh((double)(a))
#define atan(a) atan((double)(a))
#define atanh(a) atanh((double)(a))
#define cbrt(a) cbrt((double)(a))
#define ceil(a) ceil((double)(a))
#define cos(a) cos((double)(a))
#define cosh(a) cosh((double)(a))
#define exp(a) exp((double)(a))
#define exp2(a) exp2((double)(a))
#define expm1(a) expm1((double)(a))
#define fabs(a) fabs((double)(a))
#define floor(a) floor((double)(a))
#define log(a) log((double)(a))
#define log10(a) log10((double)(a))
#define log1p(a) log1p((double)(a))
#define log2(a) log2((double)(a))
#define nearbyint(a) nearbyint((double)(a))
#define rint(a) rint((double)(a))
#define round(a) round((double)(a))
#define sin(a) sin((double)(a))
#define sinh(a) sinh((double)(a))
#define sqrt(a) sqrt((double)(a))
#define tan(a) tan((double)(a))
#define tanh(a) tanh((double)(a))
#define trunc(a) trunc((double)(a))
#define atan2(a, b) atan2((double)(a), (double)(b))
#define copysign(a, b) copysign((double)(a), (double)(b))
#define fmax(a, b) fmax((double)(a), (double)(b))
#define fmin(a, b) fmin((double)(a), (double)(b))
#define fmod(a, b) fmod((double)(a), (double)(b))
#define hypot(a, b) hypot((double)(a), (double)(b))
#define nextafter(a, b) nextafter((double)(a), (double)(b))
#define pow(a, b) pow((double)(a), (double)(b))
#define ldexp(a, power) ldexp((double)(a), power)

#define restrict __restrict__
#define _Alignas alignas
#define _Static_assert static_assert

#define __builtin_clzll __clzll
#define __builtin_ctzll(bits) (__ffsll(bits) - 1)
#define __builtin_popcount __popc

static inline bool __builtin_add_overflow(int64_t a, int64_t b, int64_t *sum) {
    *sum = (int64_t)((uint64_t)a + (uint64_t)b);
    return ((a ^ *sum) & (b ^ *sum)) < 0;
}

static inline bool __builtin_mul_overflow(int64_t a, int64_t b, int64_t *product) {
    *product = (int64_t)((uint64_t)a * (uint64_t)b);
    return __mul64hi(a, b) != *product >> 63;
}

#endif
#endif

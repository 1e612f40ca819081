/* Each function of function_table.h on single numbers: tow_add_f64, tow_less_u8, tow_exp_c64 and so
 * on. The CPU's loops and the device's kernels both call these, so they are written in what C and
 * CUDA's C++ have in common. Floats of 16 bits are worked out as f32. */
#ifndef TOW_KERNELS_SCALAR_H
#define TOW_KERNELS_SCALAR_H

#ifdef __CUDACC__
#define TOW_SCALAR static __device__ inline
#define TOW_RAISE(flag) ((void)0) /* A device has no floating-point flags. */
#else
#include <fenv.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define TOW_SCALAR static inline
#define TOW_RAISE(flag) ((void)feraiseexcept(flag))
#endif

#include "kernels/variant.h"

/* True unless it is 0. Results are 0 or 1. */
typedef uint8_t tow_truth;

typedef struct tow_c64 {
    float re, im;
} tow_c64;

typedef struct tow_c128 {
    double re, im;
} tow_c128;

#define TOW_PI 3.14159265358979323846
#define TOW_LN2 0.69314718055994530942
#define TOW_LN10 2.30258509299404568402

#include "kernels/scalar_truth_tmpl.h"

#define SUFFIX i8
#define T int8_t
#define U uint32_t
#include "kernels/scalar_integer_tmpl.h"
#define SUFFIX i16
#define T int16_t
#include "kernels/scalar_integer_tmpl.h"
#define SUFFIX i32
#define T int32_t
#include "kernels/scalar_integer_tmpl.h"
#define SUFFIX u8
#define T uint8_t
#include "kernels/scalar_integer_tmpl.h"
#define SUFFIX u16
#define T uint16_t
#include "kernels/scalar_integer_tmpl.h"
#define SUFFIX u32
#define T uint32_t
#include "kernels/scalar_integer_tmpl.h"
#undef U
#define U uint64_t
#define SUFFIX i64
#define T int64_t
#include "kernels/scalar_integer_tmpl.h"
#define SUFFIX u64
#define T uint64_t
#include "kernels/scalar_integer_tmpl.h"
#undef U

#define SUFFIX f32
#define T float
#define MATH(name) name##f
#include "kernels/scalar_real_tmpl.h"
#define SUFFIX f64
#define T double
#define MATH(name) name
#include "kernels/scalar_real_tmpl.h"

#include "kernels/scalar_analytic_tmpl.h"

#define SUFFIX c64
#define T tow_c64
#define PART float
#include "kernels/scalar_complex_tmpl.h"
#define SUFFIX c128
#define T tow_c128
#define PART double
#include "kernels/scalar_complex_tmpl.h"

#endif

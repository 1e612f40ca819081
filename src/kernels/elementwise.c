#include "kernels/elementwise.h"

#include <string.h>

#include "kernels/pairwise.h"
#include "kernels/scalar.h"

enum { LANE_BYTES = 256 };

#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif
#define ROLLED _Pragma("GCC unroll 1")

/* NumPy's sum of complex numbers is its sum of floats, with alternate lanes for the two parts. */
#define SUFFIX c64
#define T tow_c64
#include "kernels/pairwise_complex_tmpl.h"
#define SUFFIX c128
#define T tow_c128
#include "kernels/pairwise_complex_tmpl.h"

/* What a row of the table becomes: functions that pass its scalar definition to a form's loop. */
#define WHEN(column, ...) TOW_IF_DEFINED(column, __VA_ARGS__)
#define DEFINE_MAP(name, form)                                                                     \
    static void FN(map_##name)(void *out, const void *const *inputs, int64_t count) {              \
        FN(form)(FN(tow_##name), out, inputs, count);                                              \
    }
#define DEFINE_FOLDING(name)                                                                       \
    DEFINE_MAP(name, BINARY)                                                                       \
    static void FN(fold_##name)(void *total, const void *values, int64_t count) {                  \
        *(T *)total = FN(fold)(FN(tow_##name), values, count);                                     \
    }                                                                                              \
    static void FN(scan_##name)(void *total, void *out, const void *values, int64_t count) {       \
        *(T *)total = FN(scan)(FN(tow_##name), *(T *)total, out, values, count);                   \
    }
#define LIST_FOLDING(name) .fold = FN(fold_##name), .scan = FN(scan_##name)
#define DEFINE_UNARY(name) DEFINE_MAP(name, UNARY)
#define DEFINE_TEST(name) DEFINE_MAP(name, TEST)
#define DEFINE_MEASURE(name) DEFINE_MAP(name, MEASURE)
#define DEFINE_BINARY(name) DEFINE_MAP(name, BINARY)
#define DEFINE_COMPARISON(name) DEFINE_MAP(name, COMPARISON)
#define DEFINE_TERNARY(name) DEFINE_MAP(name, TERNARY)
#define DEFINE_CHOICE(name) DEFINE_MAP(name, CHOICE)
#define LIST_UNARY(name)
#define LIST_TEST(name)
#define LIST_MEASURE(name)
#define LIST_BINARY(name)
#define LIST_COMPARISON(name)
#define LIST_TERNARY(name)
#define LIST_CHOICE(name)

#define COLUMN(b, i, f, c) b
#define SUFFIX truth
#define T tow_truth
#include "kernels/elementwise_tmpl.h"

#undef COLUMN
#define COLUMN(b, i, f, c) i
#define SUFFIX i8
#define T int8_t
#include "kernels/elementwise_tmpl.h"
#define SUFFIX i16
#define T int16_t
#include "kernels/elementwise_tmpl.h"
#define SUFFIX i32
#define T int32_t
#include "kernels/elementwise_tmpl.h"
#define SUFFIX i64
#define T int64_t
#include "kernels/elementwise_tmpl.h"
#define SUFFIX u8
#define T uint8_t
#include "kernels/elementwise_tmpl.h"
#define SUFFIX u16
#define T uint16_t
#include "kernels/elementwise_tmpl.h"
#define SUFFIX u32
#define T uint32_t
#include "kernels/elementwise_tmpl.h"
#define SUFFIX u64
#define T uint64_t
#include "kernels/elementwise_tmpl.h"

#undef COLUMN
#define COLUMN(b, i, f, c) f
#define SUFFIX f32
#define T float
#define PAIRWISE_SUM tow_pairwise_sum_f32
#include "kernels/elementwise_tmpl.h"
#define SUFFIX f64
#define T double
#define PAIRWISE_SUM tow_pairwise_sum_f64
#include "kernels/elementwise_tmpl.h"

#undef COLUMN
#define COLUMN(b, i, f, c) c
#define SUFFIX c64
#define T tow_c64
#define PART float
#define PAIRWISE_SUM pairwise_sum_c64
#include "kernels/elementwise_tmpl.h"
#define SUFFIX c128
#define T tow_c128
#define PART double
#define PAIRWISE_SUM pairwise_sum_c128
#include "kernels/elementwise_tmpl.h"

/* NOLINTNEXTLINE(misc-use-internal-linkage): kernels.c declares it. */
const tow_elementwise_kernels TOW_VARIANT(tow_elementwise) = {
    .loops =
        {
            [TOW_BOOL] = loops_truth,
            [TOW_I8] = loops_i8,
            [TOW_I16] = loops_i16,
            [TOW_I32] = loops_i32,
            [TOW_I64] = loops_i64,
            [TOW_U8] = loops_u8,
            [TOW_U16] = loops_u16,
            [TOW_U32] = loops_u32,
            [TOW_U64] = loops_u64,
            [TOW_F32] = loops_f32,
            [TOW_F64] = loops_f64,
            [TOW_C64] = loops_c64,
            [TOW_C128] = loops_c128,
        },
};

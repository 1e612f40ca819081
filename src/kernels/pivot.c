#include "kernels/pivot.h"

#include "kernels/variant.h"

#define T int8_t
#define SUFFIX i8
#include "kernels/pivot_tmpl.h"

#define T int16_t
#define SUFFIX i16
#include "kernels/pivot_tmpl.h"

#define T int32_t
#define SUFFIX i32
#include "kernels/pivot_tmpl.h"

#define T int64_t
#define SUFFIX i64
#include "kernels/pivot_tmpl.h"

#define T uint8_t
#define SUFFIX u8
#include "kernels/pivot_tmpl.h"

#define T uint16_t
#define SUFFIX u16
#include "kernels/pivot_tmpl.h"

#define T uint32_t
#define SUFFIX u32
#include "kernels/pivot_tmpl.h"

#define T uint64_t
#define SUFFIX u64
#include "kernels/pivot_tmpl.h"

#define T float
#define SUFFIX f32
#include "kernels/pivot_tmpl.h"

#define T double
#define SUFFIX f64
#include "kernels/pivot_tmpl.h"

/* NOLINTNEXTLINE(misc-use-internal-linkage): kernels.c declares it. */
const tow_pivot_kernels TOW_VARIANT(tow_pivot) = {{
    [TOW_I8] = &loops_i8,
    [TOW_I16] = &loops_i16,
    [TOW_I32] = &loops_i32,
    [TOW_I64] = &loops_i64,
    [TOW_U8] = &loops_u8,
    [TOW_U16] = &loops_u16,
    [TOW_U32] = &loops_u32,
    [TOW_U64] = &loops_u64,
    [TOW_F32] = &loops_f32,
    [TOW_F64] = &loops_f64,
}};

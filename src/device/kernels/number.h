/* One number of any dtype, in a kernel. Every dtype here follows from the launch's choices, so
 * NVRTC keeps only the member that is used, in a register, and only one case of each switch. */
#ifndef TOW_DEVICE_KERNELS_NUMBER_H
#define TOW_DEVICE_KERNELS_NUMBER_H

#include "base/dtype.h"
#include "device/dialect.h"
#include "kernels/function.h"
#include "kernels/scalar.h"

/* The first choices of a kernel that computes: a tow_function, and the dtype of its loop. */
enum { TOW_CHOSEN_FUNCTION, TOW_CHOSEN_LOOP, TOW_OWN_CHOICES };

/* A *form* says how an array's items are read and written: it is their dtype, and perhaps one of
 * these. */
enum {
    TOW_FORM_DTYPE = 0xf,
    TOW_FORM_UNALIGNED = 0x10, /* Some item is not at a multiple of its width. */
    TOW_FORM_CONSTANT = 0x20,  /* The one number is among the kernel's arguments. */
};

typedef struct tow_words {
    _Alignas(TOW_WIDEST_ITEM) uint64_t low;
    uint64_t high;
} tow_words;

/* The members have the suffixes of kernels/scalar.h. A float of 16 bits is held in `u16`. */
typedef union tow_number {
    tow_words words;
    tow_truth truth;
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
    tow_c64 c64;
    tow_c128 c128;
} tow_number;

TOW_INLINE tow_number tow_number_of(uint64_t low, uint64_t high) {
    const tow_number number = {{low, high}};
    return number;
}

TOW_INLINE tow_dtype tow_form_dtype(int32_t form) {
    return (tow_dtype)(form & TOW_FORM_DTYPE);
}

TOW_INLINE tow_dtype tow_chosen_loop(void) {
    return (tow_dtype)tow_choice(TOW_CHOSEN_LOOP);
}

TOW_ROUTINE tow_number tow_number_load(const char *item, int32_t form);
TOW_ROUTINE void tow_number_store(char *item, int32_t form, tow_number number);

/* The first `width` bytes of the number that a lane of the warp gave. */
TOW_ROUTINE tow_number tow_number_of_lane(tow_number number, int64_t width, int lane);

/* As kernels/cast.h describes. */
TOW_ROUTINE tow_number tow_number_cast(tow_number number, tow_dtype from, tow_dtype to);

/* The chosen function, of as many of the inputs as it takes. */
TOW_ROUTINE tow_number tow_number_apply(tow_number a, tow_number b, tow_number c);

/* The same, for a function of two inputs. */
TOW_ROUTINE tow_number tow_number_combine(tow_number a, tow_number b);

#ifdef __CUDACC_RTC__
#include "device/kernels/number.c"
#endif

#endif

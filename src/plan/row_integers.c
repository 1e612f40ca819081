/* Python's arithmetic on integers. A result that 64 bits cannot hold is a fault. */
#include "plan/row_step.h"

static inline bool from_bool(const tow_row_step *s, int64_t i) {
    s->out->i[i] = s->a->b[i];
    return true;
}
TOW_ON_EVERY_ROW(from_bool)

/* With the option, it faults beyond where doubles hold every integer. */
static inline bool to_float(const tow_row_step *s, int64_t i) {
    const int64_t value = s->a->i[i];
    s->out->f[i] = (double)value;
    return !s->option | ((uint64_t)value + (UINT64_C(1) << 53) <= UINT64_C(1) << 54);
}
TOW_ON_EVERY_ROW(to_float)

static inline bool add(const tow_row_step *s, int64_t i) {
    return tow_add(s->a->i[i], s->b->i[i], &s->out->i[i]);
}
TOW_ON_EVERY_ROW(add)

static inline bool subtract(const tow_row_step *s, int64_t i) {
    return !__builtin_sub_overflow(s->a->i[i], s->b->i[i], &s->out->i[i]);
}
TOW_ON_EVERY_ROW(subtract)

static inline bool multiply(const tow_row_step *s, int64_t i) {
    return tow_multiply(s->a->i[i], s->b->i[i], &s->out->i[i]);
}
TOW_ON_EVERY_ROW(multiply)

/* Rounds down, so the remainder has the divisor's sign. */
static inline bool divide(int64_t a, int64_t b, int64_t *quotient, int64_t *remainder) {
    if (b == 0 || (b == -1 && a == INT64_MIN)) return false;
    const bool is_narrow = (uint64_t)(a | b) <= UINT32_MAX; /* Which divides faster. */
    const int64_t whole = is_narrow ? (uint32_t)a / (uint32_t)b : a / b, rest = a - whole * b;
    const bool went_up = (rest != 0) & ((rest ^ b) < 0);
    *quotient = whole - went_up;
    *remainder = rest + (b & -(int64_t)went_up);
    return true;
}

static inline bool floor_divide(const tow_row_step *s, int64_t i) {
    int64_t remainder;
    return divide(s->a->i[i], s->b->i[i], &s->out->i[i], &remainder);
}
TOW_ON_EVERY_ROW(floor_divide)

static inline bool modulo(const tow_row_step *s, int64_t i) {
    int64_t quotient;
    return divide(s->a->i[i], s->b->i[i], &quotient, &s->out->i[i]);
}
TOW_ON_EVERY_ROW(modulo)

static inline bool power(const tow_row_step *s, int64_t i) {
    int64_t base = s->a->i[i], exponent = s->b->i[i], result = 1;
    for (; exponent > 0; exponent /= 2) {
        if (exponent % 2 && !tow_multiply(result, base, &result)) return false;
        if (exponent > 1 && !tow_multiply(base, base, &base)) return false;
    }
    s->out->i[i] = result;
    return exponent == 0;
}
TOW_ON_ACTIVE_ROWS(power)

/* Divides by two to the power of the option. */
static inline bool shift_down(const tow_row_step *s, int64_t i) {
    s->out->i[i] = s->a->i[i] >> (s->option & 63);
    return true;
}
TOW_ON_EVERY_ROW(shift_down)

/* Bit 2a + b of the option is each bit of the result. */
static inline bool bitwise(const tow_row_step *s, int64_t i) {
    const int64_t a = s->a->i[i], b = s->b->i[i], bits = s->option;
    s->out->i[i] = (a & b & -(bits >> 3 & 1)) | (a & ~b & -(bits >> 2 & 1)) |
                   (~a & b & -(bits >> 1 & 1)) | (~a & ~b & -(bits & 1));
    return true;
}
TOW_ON_EVERY_ROW(bitwise)

static inline bool less(const tow_row_step *s, int64_t i) {
    s->out->b[i] = s->a->i[i] < s->b->i[i];
    return true;
}
TOW_ON_EVERY_ROW(less)

static inline bool at_most(const tow_row_step *s, int64_t i) {
    s->out->b[i] = s->a->i[i] <= s->b->i[i];
    return true;
}
TOW_ON_EVERY_ROW(at_most)

static inline bool equal(const tow_row_step *s, int64_t i) {
    s->out->b[i] = s->a->i[i] == s->b->i[i];
    return true;
}
TOW_ON_EVERY_ROW(equal)

const tow_row_operation tow_row_integers[] = {
    {"b_to_i", "ib", .run = from_bool_rows},
    {"i_to_f", "fi", .run = to_float_rows},
    {"add_i", "iii", .run = add_rows},
    {"subtract_i", "iii", .run = subtract_rows},
    {"multiply_i", "iii", .run = multiply_rows},
    {"floor_divide_i", "iii", .run = floor_divide_rows},
    {"modulo_i", "iii", .run = modulo_rows},
    {"power_i", "iii", .run = power_rows},
    {"shift_down_i", "ii", .run = shift_down_rows},
    {"bitwise_i", "iii", .run = bitwise_rows},
    {"less_i", "bii", .run = less_rows},
    {"at_most_i", "bii", .run = at_most_rows},
    {"equal_i", "bii", .run = equal_rows},
    {0},
};

/* Where a quantile lies among sorted numbers, and its value when that is between two of them. */
#ifndef TOW_OPS_QUANTILE_RULE_H
#define TOW_OPS_QUANTILE_RULE_H

#include <stdint.h>

typedef enum tow_between {
    TOW_BETWEEN_LINEAR,
    TOW_BETWEEN_LOWER,
    TOW_BETWEEN_HIGHER,
    TOW_BETWEEN_NEAREST, /* A tie goes to the even rank. */
    TOW_BETWEEN_MIDPOINT,
    TOW_BETWEEN_COUNT,
} tow_between;

typedef struct tow_quantile_rule {
    double share; /* From 0 to 1. */
    tow_between between;
} tow_quantile_rule;

typedef struct tow_quantile_place {
    int64_t rank;
    double fraction; /* Of the way to the next rank. If it is not 0, there is a next. */
} tow_quantile_place;

/* `count` is at least 1. */
static inline tow_quantile_place tow_quantile_locate(tow_quantile_rule rule, int64_t count) {
    const double place = rule.share * (double)(count - 1);
    const int64_t rank = (int64_t)place;
    return (tow_quantile_place){rank, place - (double)rank};
}

/* Of at least one number. After a rank is settled, this finds the next among those that follow. */
static inline double tow_least_of(const double *values, int64_t count) {
    double least = values[0];
    for (int64_t i = 1; i < count; i++) least = values[i] < least ? values[i] : least;
    return least;
}

/* For a place whose fraction is not 0. */
static inline double tow_quantile_between(tow_quantile_rule rule, tow_quantile_place place,
                                          double low, double high) {
    switch (rule.between) {
    case TOW_BETWEEN_LINEAR: return low + (high - low) * place.fraction;
    case TOW_BETWEEN_LOWER: return low;
    case TOW_BETWEEN_HIGHER: return high;
    case TOW_BETWEEN_NEAREST:
        return place.fraction > 0.5 || (place.fraction == 0.5 && place.rank % 2) ? high : low;
    default: return (low + high) / 2;
    }
}

#endif

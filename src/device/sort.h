/* Sorting and `unique`, for arrays on a card. They may have any dtype and strides. The order is
 * NumPy's: -0.0 ties with 0.0, NaN is past every number, and complex numbers go by their real part.
 *
 * Results are new arrays in C order, for the caller to free. An array of more than TOW_MAX_ROWS
 * items gives TOW_DECLINED. */
#ifndef TOW_DEVICE_SORT_H
#define TOW_DEVICE_SORT_H

#include "device/work.h"

typedef struct tow_sort_options {
    int axis;        /* One of the array's, and not negative. */
    bool descending; /* NaN then comes first. Items that tie keep their order either way. */
    bool places;     /* Give each item's place in its line, as int64, and not the item. */
} tow_sort_options;

TOW_CHECKED tow_status tow_work_sort(tow_work *work, const tow_array *array,
                                     tow_sort_options options, tow_array **out);

/* In the order in which numpy.unique gives them. All but the first are int64. */
typedef enum tow_unique_part {
    TOW_UNIQUE_VALUES,  /* In order. Of items that are equal, the one that sorts first. */
    TOW_UNIQUE_INDICES, /* Where those are in the flattened array. */
    TOW_UNIQUE_INVERSE, /* Which of them each item equals, in the array's shape. */
    TOW_UNIQUE_COUNTS,
    TOW_UNIQUE_PARTS,
} tow_unique_part;

/* Makes the parts that are `wanted`, and leaves the rest NULL, as it leaves all after a failure. */
TOW_CHECKED tow_status tow_work_unique(tow_work *work, const tow_array *array, bool equal_nan,
                                       const bool wanted[TOW_UNIQUE_PARTS],
                                       tow_array *parts[TOW_UNIQUE_PARTS]);

#endif

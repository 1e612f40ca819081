/* Copies a strided array. */
#ifndef TOW_OPS_COPY_H
#define TOW_OPS_COPY_H

#include "array/array.h"
#include "ops/call.h"

/* Declines to drop imaginary parts. */
TOW_CHECKED tow_status tow_check_cast(tow_dtype from, tow_dtype to, tow_error *error);

/* Casts `from`, which broadcasts to the shape of `to` and does not overlap it. */
TOW_CHECKED tow_status tow_copy_into(tow_call *call, const tow_array *to, const tow_array *from,
                                     bool swapped);

/* As tow_array_copy. `swapped` says that the source is in the other byte order. */
TOW_CHECKED tow_status tow_copy(tow_call *call, const tow_array *source, bool swapped,
                                tow_dtype dtype, tow_array **out);

#endif

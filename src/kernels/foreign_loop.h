/* A leaf loop that belongs to another library. */
#ifndef TOW_KERNELS_FOREIGN_LOOP_H
#define TOW_KERNELS_FOREIGN_LOOP_H

#include <stdint.h>

/* As the inner loop of one of NumPy's ufuncs: the inputs and then the outputs, with a stride in
 * bytes for each. It runs on any thread. */
typedef void tow_foreign_loop(char **operands, const intptr_t *count, const intptr_t *strides,
                              void *data);

#endif

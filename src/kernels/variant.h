/* Every kernel file is compiled once for each instruction set, with TOW_VARIANT_NAME set to its
 * name. The functions are static, and only each file's table carries the suffix. */
#ifndef TOW_KERNELS_VARIANT_H
#define TOW_KERNELS_VARIANT_H

#define TOW_PASTE(a, b) a##_##b
#define TOW_SUFFIXED(a, b) TOW_PASTE(a, b)
#define TOW_VARIANT(name) TOW_SUFFIXED(name, TOW_VARIANT_NAME)

/* For a function that is compiled anew in each caller, for its constants and its registers. */
#define SPECIALISED static inline __attribute__((always_inline))

/* A template's includer defines SUFFIX. */
#define FN(name) TOW_SUFFIXED(name, SUFFIX)

#endif

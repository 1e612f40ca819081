/* `DType`, and the other ways to spell one. */
#ifndef TOW_BINDING_DTYPES_H
#define TOW_BINDING_DTYPES_H

#include "binding.h"

#include "base/dtype.h"

/* Borrowed, and never freed. */
PyObject *tow_py_dtype(tow_dtype dtype);

/* Takes a DType, a name, one of Python's number types, or NumPy's or PyTorch's dtype. None gives
 * TOW_ANY_DTYPE. False with TypeError set for anything else. */
bool tow_py_dtype_parse(PyObject *object, tow_dtype *dtype);

/* An item as a typestr or a buffer's format describes it. */
typedef struct tow_item_type {
    tow_dtype dtype; /* TOW_ANY_DTYPE if it is no number that an array can hold. */
    int64_t width;
    bool swapped;
    bool has_objects;
} tow_item_type;

/* For the array interfaces' "<f4". The width is 0 if the text is malformed. */
tow_item_type tow_py_typestr_parse(const char *typestr);

/* For the buffer protocol's "<f", which is no more than a kind until `width` settles it. */
tow_item_type tow_py_format_parse(const char *format, int64_t width);

/* Neither has a spelling for TOW_BF16. */
PyObject *tow_py_typestr(tow_dtype dtype);
const char *tow_py_format(tow_dtype dtype);

#endif

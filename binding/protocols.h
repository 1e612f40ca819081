/* The protocols by which arrays come and go. Each has a file, with both directions. */
#ifndef TOW_BINDING_PROTOCOLS_H
#define TOW_BINDING_PROTOCOLS_H

#include "binding.h"

#include "array/run.h"
#include "asarray.h"
#include "dtypes.h"

/* One import. A reader shares where it can, and leaves the rest of the request to its caller. */
typedef struct tow_py_reading {
    tow_py_request request;
    bool as_bytes; /* Items may be of any type, since only their bytes are wanted. */
    /* The reader's findings. */
    bool answered; /* The producer did its part, so no other protocol would mend a failure. */
    bool swapped;
    bool copied;
} tow_py_reading;

/* Gives an Array, or NULL. With no exception set, that means that the protocol is not offered. */
typedef PyObject *tow_py_reader(PyObject *object, tow_py_reading *reading);

tow_py_reader tow_py_read_ndarray;
tow_py_reader tow_py_read_buffer;
tow_py_reader tow_py_read_dlpack;
tow_py_reader tow_py_read_capsule; /* DLPack's, which it uses up. */
tow_py_reader tow_py_read_cuda_interface;
tow_py_reader tow_py_read_array_interface;
tow_py_reader tow_py_read_arrow;
tow_py_reader tow_py_read_nested; /* Python's numbers, and sequences. */

/* Whether it is a Python number, list, tuple or range, for which no other protocol need be tried.
 */
bool tow_py_is_nested(PyObject *object);

/* TOW_ANY_DTYPE unless it is a Python number. NumPy's float64 and complex128 are subclasses. */
tow_dtype tow_py_dtype_of_number(PyObject *object);

/* Writes one of those as the run's first item. An integer that does not fit raises. */
bool tow_py_write_number(tow_run to, PyObject *number);

/* For a reader that has a typestr or a format: gives `description` that type, and makes the Array.
 * `spelling` is for the message. */
PyObject *tow_py_describe_items(tow_array description, tow_item_type type, const char *spelling,
                                PyObject *base, tow_py_reading *reading);

/* These take any view. */
int tow_py_export_buffer(PyObject *self, Py_buffer *view, int flags);
PyObject *tow_py_export_array_interface(PyObject *self, void *closure);
PyObject *tow_py_export_cuda_interface(PyObject *self, void *closure);

/* These take an Array. */
PyObject *tow_py_export_ndarray(PyObject *self, PyObject *const *args, Py_ssize_t count,
                                PyObject *keywords);
PyObject *tow_py_export_dlpack(PyObject *self, PyObject *const *args, Py_ssize_t count,
                               PyObject *keywords);
PyObject *tow_py_export_dlpack_device(PyObject *self, PyObject *none);
PyObject *tow_py_export_arrow_schema(PyObject *self, PyObject *none);
PyObject *tow_py_export_arrow(PyObject *self, PyObject *args, PyObject *keywords);
PyObject *tow_py_export_arrow_device(PyObject *self, PyObject *args, PyObject *keywords);

#endif

#include "transfer.h"

#include "array.h"
#include "compute/compute.h"
#include "device/transfer.h"
#include "devices.h"
#include "errors.h"
#include "invocation.h"
#include "ops/copy.h"

static tow_status cast_from_host(tow_call *call, const tow_array *source, bool swapped,
                                 tow_dtype dtype, DLDevice device, tow_array **out) {
    if (device.device_type == kDLCPU) return tow_copy(call, source, swapped, dtype, out);
    tow_array *cast;
    TOW_TRY(tow_copy(call, source, swapped, dtype, &cast));
    const tow_status status = tow_transfer(call, cast, device, out);
    tow_array_free(cast);
    return status;
}

static tow_status cast_from_card(tow_call *call, const tow_array *source, tow_dtype dtype,
                                 DLDevice device, tow_array **out) {
    tow_array *cast;
    TOW_TRY(tow_compute_copy(call, source, dtype, false, &cast));
    if (tow_device_equal(cast->device, device)) return tow_array_deliver(TOW_OK, cast, out);
    const tow_status status = tow_transfer(call, cast, device, out);
    tow_array_free(cast);
    return status;
}

static tow_status copy_to(tow_call *call, const tow_array *source, bool swapped, tow_dtype dtype,
                          DLDevice device, tow_array **out) {
    if (!swapped && (dtype == TOW_ANY_DTYPE || dtype == source->dtype))
        return tow_transfer(call, source, device, out);
    if (tow_device_is_host(source->device))
        return cast_from_host(call, source, swapped, dtype, device, out);
    if (!swapped) return cast_from_card(call, source, dtype, device, out);
    tow_array *on_host;
    TOW_TRY(tow_transfer(call, source, TOW_CPU, &on_host));
    const tow_status status = cast_from_host(call, on_host, swapped, dtype, device, out);
    tow_array_free(on_host);
    return status;
}

PyObject *tow_py_copy_to(PyObject *view, bool swapped, tow_dtype dtype, DLDevice device) {
    const tow_array *const source = tow_py_array_of(view);
    const tow_card *card;
    tow_error error;
    if (!tow_device_is_host(source->device) &&
        tow_card_open(source->device, &card, &error) != TOW_OK)
        return TOW_PY_REFUSE(
            "a copy is needed, but towpath cannot read the device '%s', so make it "
            "in the array's own library: %s",
            tow_device_name(source->device).text, error.message);
    tow_invocation invocation;
    tow_array *copy = NULL;
    tow_py_begin(&invocation);
    const tow_status status = copy_to(&invocation.call, source, swapped, dtype, device, &copy);
    return tow_py_end(&invocation, status) ? tow_py_array_new(copy, NULL) : NULL;
}

bool tow_py_parse_destination(PyObject *args, PyObject *keywords, DLDevice *device) {
    PyObject *name, *stream = Py_None;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O|$O:to_device",
                                     (char *[]){"", "stream", NULL}, &name, &stream))
        return false;
    if (stream == Py_None) return tow_py_device_parse(name, device);
    PyErr_Format(PyExc_ValueError,
                 "towpath works on the default stream, so stream must be None, not %R", stream);
    return false;
}

PyObject *tow_py_array_to_device(PyObject *self, PyObject *args, PyObject *keywords) {
    DLDevice device;
    if (!tow_py_parse_destination(args, keywords, &device)) return NULL;
    if (tow_device_equal(tow_py_array_of(self)->device, device)) return Py_NewRef(self);
    return tow_py_copy_to(self, false, TOW_ANY_DTYPE, device);
}

PyObject *tow_py_array_on_host(PyObject *self) {
    if (tow_device_is_host(tow_py_array_of(self)->device)) return Py_NewRef(self);
    return tow_py_copy_to(self, false, TOW_ANY_DTYPE, TOW_CPU);
}

/* The names of devices: "cpu", "cuda", "cuda:1" and so on. The first of a kind has no number. */
#ifndef TOW_BINDING_DEVICES_H
#define TOW_BINDING_DEVICES_H

#include "binding.h"

#include "base/device.h"

PyObject *tow_py_device_name(DLDevice device);

/* False with an exception set, if `name` is no device's. */
bool tow_py_device_parse(PyObject *name, DLDevice *device);

#endif

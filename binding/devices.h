/* Devices by their names, and the default one. */
#ifndef TOW_BINDING_DEVICES_H
#define TOW_BINDING_DEVICES_H

#include "binding.h"

#include "base/device.h"
#include "device/offload/offload.h"

PyObject *tow_py_device_name(DLDevice device);

/* False with an exception set, if `name` is no device's. */
bool tow_py_device_parse(PyObject *name, DLDevice *device);

/* Where new arrays go: what `install` chose, or else TOWPATH_DEVICE, or else the CPU. False with an
 * exception set, if the variable names no device that can be used. */
bool tow_py_device_default(DLDevice *device);

/* A converter for PyArg_ParseTuple, from a device's name and a threshold to a tow_offload. */
int tow_py_parse_offload(PyObject *pair, void *offload);

#endif

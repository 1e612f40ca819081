"""A small array library with nothing but what the conformance suite asks of a namespace.

A test copies this file under a name of its own, and adds a line that sets FAULTS. Most faults
strike one type only, so that one run can tell them apart.
"""

import atexit
import ctypes
import os
import time

import numpy as np

FAULTS = set()

__version__ = "1.2.3"
_DTYPES = ["bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "float32", "float64"]
globals().update({name: np.dtype(name) for name in _DTYPES})

_kept = []


def _strikes(fault, data, dtype):
    return fault in FAULTS and data.dtype == dtype


def _unowned(data):
    """The same memory, without the reference that keeps it alive."""
    return np.asarray(type("Pointer", (), {"__array_interface__": data.__array_interface__})())


def _delete_early(x):
    """Calls the deleter of a new export, and leaves its capsule to call it again."""
    capsule = x.__dlpack__(max_version=(1, 0))
    get = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    tensor = get(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")
    deleter = ctypes.c_void_p.from_address(tensor + 16).value
    ctypes.CFUNCTYPE(None, ctypes.c_void_p)(deleter)(tensor)


class Array:
    def __init__(self, data, device=None):
        self._data, self._device = data, device

    def __getitem__(self, key):
        return Array(self._data[key], self._device)

    def __dlpack_device__(self):
        return self._data.__dlpack_device__()

    def __dlpack__(self, *, stream=None, max_version=None, dl_device=None, copy=None):
        data = self._data
        if _strikes("export drops strides", data, "uint8") and data.strides == (2,):
            data = np.lib.stride_tricks.as_strided(data, strides=(1,))
        if _strikes("export crashes", data, "uint16") and data.ndim == 0:
            os.abort()
        if _strikes("export leaks", data, "float32"):
            _kept.append(data)
        if _strikes("export frees early", data, "float32") and data.size:
            data = _unowned(data)
        if "export ignores copy" in FAULTS:
            copy = None
        if _strikes("export hides its copy", data, "int64"):
            data = data.copy()
        if "export is always versioned" in FAULTS:
            max_version = (1, 0)
        if "export mistakes the error" in FAULTS and dl_device not in (None, (1, 0)):
            raise RuntimeError("no such device")
        if "second device is wrong" in FAULTS and self._device == "second":
            data = np.zeros_like(data)
        return data.__dlpack__(
            stream=stream, max_version=max_version, dl_device=dl_device, copy=copy
        )


def asarray(values, dtype=None, device=None):
    return Array(np.array(values, dtype), device)


def from_dlpack(x, *, device=None, copy=None):
    if "import refuses everything" in FAULTS:
        raise BufferError("<script>\x1b[31m")
    data = np.from_dlpack(x, copy=None if "import ignores copy" in FAULTS else copy)
    is_scalar = data.ndim == 0
    if _strikes("import is wrong", data, "int8"):
        data = data.view("uint8")
    if _strikes("import leaks", data, "int16"):
        _kept.append(data)
    if _strikes("import hoards", data, "float32"):
        _kept.append(x)
    if _strikes("import frees early", data, "int32") and data.size:
        data = _unowned(data)
    if _strikes("import frees twice", data, "uint32") and is_scalar:
        _delete_early(x)
    if _strikes("import crashes", data, "float16") and is_scalar:
        ctypes.string_at(0)
    if _strikes("import hangs", data, "complex64") and is_scalar:
        time.sleep(3600)
    if _strikes("import dooms the exit", data, "complex128") and is_scalar:
        atexit.register(os.abort)
    if _strikes("import stalls the exit", data, "uint64") and is_scalar:
        atexit.register(time.sleep, 3600)
    return Array(data)

"""DLPack by ctypes: a producer that can say anything, and a look inside a capsule."""

import ctypes as c

import numpy as np

READ_ONLY, IS_COPIED = 1, 2
Deleter = c.CFUNCTYPE(None, c.c_void_p)


class Tensor(c.Structure):
    _fields_ = [
        ("data", c.c_void_p),
        ("device_type", c.c_int32),
        ("device_id", c.c_int32),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    ]


class Legacy(c.Structure):
    _fields_ = [("tensor", Tensor), ("context", c.c_void_p), ("deleter", Deleter)]


class Versioned(c.Structure):
    _fields_ = [
        ("major", c.c_uint32),
        ("minor", c.c_uint32),
        ("context", c.c_void_p),
        ("deleter", Deleter),
        ("flags", c.c_uint64),
        ("tensor", Tensor),
    ]


def _api(name, result, *arguments):
    return c.PYFUNCTYPE(result, *arguments)((name, c.pythonapi))


new_capsule = _api("PyCapsule_New", c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)
capsule_name = _api("PyCapsule_GetName", c.c_char_p, c.py_object)
_pointer = _api("PyCapsule_GetPointer", c.c_void_p, c.py_object, c.c_char_p)
_rename = _api("PyCapsule_SetName", c.c_int, c.py_object, c.c_char_p)


def contents(capsule):
    """Valid while the capsule lives."""
    name = capsule_name(capsule)
    managed = (Versioned if name.endswith(b"versioned") else Legacy).from_address(
        _pointer(capsule, name)
    )
    managed.capsule = capsule
    return managed


def consume(capsule):
    """Takes the tensor over, as a consumer does. Returns its deleter's address, and its own."""
    managed = contents(capsule)
    _rename(
        capsule, b"used_dltensor_versioned" if isinstance(managed, Versioned) else b"used_dltensor"
    )
    return c.cast(managed.deleter, c.c_void_p).value, c.addressof(managed)


def _integers(values):
    return None if values is None else (c.c_int64 * len(values))(*values)


class Producer:
    """Offers twelve int32s as described, and notes how it was asked and how often freed."""

    def __init__(
        self, shape=(3, 4), strides=None, *, version=(1, 0), flags=0, deleter=True, **fields
    ):
        self.values = np.arange(12, dtype=np.int32)
        self.deletions, self.requests = 0, []
        described = {
            "data": self.values.ctypes.data,
            "device_type": 1,
            "ndim": len(shape or ()),
            "bits": 32,
            "lanes": 1,
        }
        tensor = Tensor(shape=_integers(shape), strides=_integers(strides), **described | fields)
        callback = Deleter(self._delete) if deleter else Deleter()
        self.managed = (
            Versioned(*version, None, callback, flags, tensor)
            if version
            else Legacy(tensor, None, callback)
        )

    def _delete(self, _):
        self.deletions += 1

    def __dlpack__(self, **request):
        self.requests.append(request)
        name = b"dltensor_versioned" if isinstance(self.managed, Versioned) else b"dltensor"
        return new_capsule(c.addressof(self.managed), name, None)

    def __dlpack_device__(self):
        return self.managed.tensor.device_type, self.managed.tensor.device_id

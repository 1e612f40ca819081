"""Arrow's C structures in ctypes, to look inside capsules and to make what no library would."""

import ctypes
from ctypes import CFUNCTYPE, POINTER, Structure, c_char_p, c_int32, c_int64, c_void_p, py_object

CUDA = 2


class ArrowSchema(Structure):
    pass


class ArrowArray(Structure):
    pass


ArrowSchema._fields_ = [
    ("format", c_char_p),
    ("name", c_char_p),
    ("metadata", c_char_p),
    ("flags", c_int64),
    ("n_children", c_int64),
    ("children", POINTER(POINTER(ArrowSchema))),
    ("dictionary", POINTER(ArrowSchema)),
    ("release", c_void_p),
    ("private_data", c_void_p),
]
ArrowArray._fields_ = [
    ("length", c_int64),
    ("null_count", c_int64),
    ("offset", c_int64),
    ("n_buffers", c_int64),
    ("n_children", c_int64),
    ("buffers", POINTER(c_void_p)),
    ("children", POINTER(POINTER(ArrowArray))),
    ("dictionary", POINTER(ArrowArray)),
    ("release", c_void_p),
    ("private_data", c_void_p),
]


class ArrowDeviceArray(Structure):
    _fields_ = (
        ("array", ArrowArray),
        ("device_id", c_int64),
        ("device_type", c_int32),
        ("sync_event", c_void_p),
        ("reserved", c_int64 * 3),
    )


NAMES = {
    ArrowSchema: b"arrow_schema",
    ArrowArray: b"arrow_array",
    ArrowDeviceArray: b"arrow_device_array",
}
_new_capsule = ctypes.PYFUNCTYPE(py_object, c_void_p, c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def inside(capsule, kind):
    """The structure in a capsule, which it keeps alive."""
    structure = kind.from_address(_capsule_pointer(capsule, NAMES[kind]))
    structure.capsule = capsule
    return structure


def offering(**methods):
    """An object with only those of Arrow's methods: `stream=f` gives it `__arrow_c_stream__`."""
    members = {f"__arrow_c_{name}__": staticmethod(method) for name, method in methods.items()}
    return type("Offering", (), members)()


def _pointers(kind, items):
    return (POINTER(kind) * len(items))(*map(ctypes.pointer, items))


_made = []  # Never freed, since a consumer may call back at any time.


class Handmade:
    """One level of an array and its schema, which counts how often each is released.

    A buffer is None, an address, or bytes. Other keywords set the array's fields.
    """

    def __init__(self, format, length, buffers, *children, name="c", **fields):
        _made.append(self)
        self.releases = {ArrowSchema: 0, ArrowArray: 0}
        self.memory = [b if b is None or isinstance(b, int) else bytes(b) for b in buffers]
        self.children = children
        self.callbacks = {kind: self._counter(kind) for kind in self.releases}
        self.schema = ArrowSchema(
            format=format.encode(),
            name=name.encode(),
            flags=2,
            n_children=len(children),
            children=_pointers(ArrowSchema, [child.schema for child in children]),
            release=ctypes.cast(self.callbacks[ArrowSchema], c_void_p),
        )
        self.array = ArrowArray(
            length=length,
            n_buffers=len(buffers),
            n_children=len(children),
            buffers=(c_void_p * len(buffers))(*(ctypes.cast(b, c_void_p) for b in self.memory)),
            children=_pointers(ArrowArray, [child.array for child in children]),
            release=ctypes.cast(self.callbacks[ArrowArray], c_void_p),
            **{"null_count": -1, **fields},
        )

    def _counter(self, kind):
        def release(pointer):
            self.releases[kind] += 1
            pointer.contents.release = None

        return CFUNCTYPE(None, POINTER(kind))(release)

    def _capsules(self, array):
        return tuple(
            _new_capsule(ctypes.addressof(part), NAMES[type(part)], None)
            for part in (self.schema, array)
        )

    def __arrow_c_array__(self, requested_schema=None):
        return self._capsules(self.array)

    def on_device(self, device_type, device_id, sync_event=None):
        """The same array, offered only by the device method."""
        self.placed = ArrowDeviceArray(self.array, device_id, device_type, sync_event)
        return offering(device_array=lambda: self._capsules(self.placed))

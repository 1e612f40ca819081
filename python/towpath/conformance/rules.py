"""The rules that a library can break, each with the place where it is stated."""

from typing import NamedTuple


class Violation(AssertionError):
    """A breach of `rule`, which is the part of a rule's name after the slash."""

    def __init__(self, rule: str, message: str) -> None:
        super().__init__(message)
        self.rule = rule


class Rule(NamedTuple):
    text: str
    source: str


_HEADER = "dlpack.h"
_DLPACK = "DLPack, Python specification"
_EXPORT = "Array API standard, __dlpack__"
_IMPORT = "Array API standard, from_dlpack"
_BUFFER = "Python/C API, Buffer Protocol"
_ARROW = "Arrow C data interface"
_CAPSULE = "Arrow PyCapsule interface"
_CUDA = "CUDA Array Interface, version 3"
_SUITE = "this suite"

_NO_CRASH = "Data that cannot be exchanged is refused by an exception, and the process lives on."
_NO_HANG = Rule("An exchange of six values comes to an end.", _SUITE)

RULES = {
    "dlpack/values": Rule("The new array holds the data of the old one.", _IMPORT),
    "dlpack/structure": Rule(
        "The capsule's name and the tensor's fields describe the array.", f"{_DLPACK}; {_HEADER}"
    ),
    "dlpack/accept": Rule(
        "The protocol's plainest call works, and so does each form that it defines as equivalent.",
        f"{_DLPACK}; {_HEADER}",
    ),
    "dlpack/copy": Rule("copy=True always copies, and copy=False never does.", _IMPORT),
    "dlpack/copied-flag": Rule("IS_COPIED is set if, and only if, the producer copied.", _EXPORT),
    "dlpack/read-only": Rule("The READ_ONLY flag marks a tensor that is read-only.", _HEADER),
    "dlpack/version": Rule(
        "A caller that names no version gets a dltensor. Another major version is not read.",
        f"{_DLPACK}; {_HEADER}",
    ),
    "dlpack/device": Rule(
        "Data is on the device that was asked for, or else on the one where it was.", _IMPORT
    ),
    "dlpack/error": Rule(
        "An unsupported dl_device raises BufferError, and from_dlpack passes such an error on.",
        f"{_EXPORT} and from_dlpack",
    ),
    "dlpack/lifetime": Rule(
        "The data lives until the deleter is called, and is not used afterwards.", _DLPACK
    ),
    "dlpack/leak": Rule(
        "The consumer calls the deleter, or else the capsule does, and it lets go of the data.",
        _DLPACK,
    ),
    "dlpack/once": Rule("The deleter is called once only.", _DLPACK),
    "dlpack/crash": Rule(_NO_CRASH, f"{_EXPORT} and from_dlpack"),
    "dlpack/hang": _NO_HANG,
    "buffer/values": Rule("Format, shape and strides say what the items are.", _BUFFER),
    "buffer/structure": Rule("The fields of a Py_buffer are correct, and agree.", _BUFFER),
    "buffer/request": Rule(
        "An exporter gives the contiguity and the writability that is asked for, or fails.", _BUFFER
    ),
    "buffer/copy": Rule(
        "copy=True always copies, and copy=False never does.", "Array API standard, asarray"
    ),
    "buffer/read-only": Rule("The readonly field marks a buffer that is read-only.", _BUFFER),
    "buffer/lifetime": Rule(
        "The memory lives until PyBuffer_Release, and is not used afterwards.", _BUFFER
    ),
    "buffer/leak": Rule("A buffer that is no longer used is released.", _BUFFER),
    "buffer/once": Rule("Each buffer is released once only.", _BUFFER),
    "buffer/crash": Rule(_NO_CRASH, _BUFFER),
    "buffer/hang": _NO_HANG,
    "cuda/values": Rule("The entries say what the items are, once their stream has run.", _CUDA),
    "cuda/structure": Rule(
        "The entries are correct. The stream is never 0, and an empty array's pointer is.", _CUDA
    ),
    "cuda/lifetime": Rule("The consumer keeps the exporting object alive.", _CUDA),
    "cuda/leak": Rule("An exporting object that is no longer used is let go.", _SUITE),
    "cuda/once": Rule("It is let go once only.", _SUITE),
    "cuda/crash": Rule(_NO_CRASH, _SUITE),
    "cuda/hang": _NO_HANG,
    "arrow/values": Rule("Format, offset, bitmap and buffers say what the values are.", _ARROW),
    "arrow/structure": Rule(
        "The capsules' names and the structures' fields are correct, and release marks its own.",
        f"{_CAPSULE}; {_ARROW}",
    ),
    "arrow/accept": Rule(
        "null_count may be -1, and a buffer of no bytes may be NULL.", f"{_ARROW}, ArrowArray"
    ),
    "arrow/error": Rule(
        "A callback that returns other than 0 reports an error, not the end of the stream.",
        "Arrow C stream interface",
    ),
    "arrow/lifetime": Rule(
        "The data lives until release is called, and is not used afterwards.", _ARROW
    ),
    "arrow/leak": Rule(
        "The consumer calls release, or else the capsule does, and it lets go of the data.",
        f"{_CAPSULE}; {_ARROW}",
    ),
    "arrow/once": Rule("A structure that is moved is marked, so it is released once only.", _ARROW),
    "arrow/crash": Rule(_NO_CRASH, _SUITE),
    "arrow/hang": _NO_HANG,
}

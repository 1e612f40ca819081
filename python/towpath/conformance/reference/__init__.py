"""The reference producers and consumers, as a reproduction names them.

The C module owns the structures and their lifetimes. These modules choose what goes in them, and
decode what comes out. They need no NumPy.
"""

from contextlib import suppress
from typing import Any, NamedTuple

from towpath.conformance.reference.arrow import Column, Table, from_array, from_stream
from towpath.conformance.reference.buffer import Buffer, from_buffer
from towpath.conformance.reference.dlpack import Tensor, from_dlpack, request_capsule
from towpath.conformance.reference.on_device import (
    DeviceColumn,
    DeviceInterface,
    DeviceTensor,
    from_device_array,
    from_device_dlpack,
    from_interface,
)

__all__ = [
    "Buffer",
    "Column",
    "DeviceColumn",
    "DeviceInterface",
    "DeviceTensor",
    "Table",
    "Tensor",
    "from_array",
    "from_buffer",
    "from_device_array",
    "from_device_dlpack",
    "from_dlpack",
    "from_interface",
    "from_stream",
    "ignore",
]


class Sides(NamedTuple):
    producer: type
    consumer: type


SIDES = {
    "dlpack": Sides(Tensor, from_dlpack),
    "buffer": Sides(Buffer, from_buffer),
    "arrow-array": Sides(Column, from_array),
    "arrow-stream": Sides(Table, from_stream),
    "dlpack-device": Sides(DeviceTensor, from_device_dlpack),
    "cuda-interface": Sides(DeviceInterface, from_interface),
    "arrow-device": Sides(DeviceColumn, from_device_array),
}


def ignore(protocol: str, x: Any) -> None:
    """Asks `x` for the protocol's capsules, and consumes none."""
    if protocol == "arrow-array":
        x.__arrow_c_array__()
    elif protocol == "arrow-stream":
        x.__arrow_c_stream__()
    else:
        request_capsule(x)
        with suppress(BufferError):
            request_capsule(x, max_version=None)

"""The engine's views of memory, and the one for an ndarray. Nothing here needs pandas."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from towpath.compat.declines import Kind, decline

Array: TypeAlias = NDArray[Any]

NAT = np.iinfo(np.int64).min


class Numbers(NamedTuple):
    values: Array
    # None, a mask, or an int. An int makes NaN null among floats, and what is below it among ints.
    nulls: Array | int | None


class Text(NamedTuple):
    offsets: Array
    bytes: object
    validity: object | None
    first_bit: int


Column: TypeAlias = tuple[Numbers, ...] | tuple[Text, ...]


def numbers(data: Array, mask: Array | None = None) -> tuple[Numbers]:
    """With a mask, the mask alone says what is null."""
    kind = data.dtype.kind
    if kind not in "biufmM" or not data.dtype.isnative or data.itemsize > 8:
        decline(Kind.DTYPE, f"values of dtype {data.dtype}")
    own_nulls = None
    if kind in "mM":
        data, own_nulls = data.view(np.int64), NAT + 1
    elif kind == "f":
        data, own_nulls = data.astype(np.float32) if data.itemsize == 2 else data, 0
    return (Numbers(data, own_nulls if mask is None else mask),)

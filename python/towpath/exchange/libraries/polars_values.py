"""What Polars would do in silence to some Arrow data, and no schema shows. pyarrow looks for it."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from towpath._engine import ExchangeError, allow_copy
from towpath.exchange.library import Copy

_MOST_SECONDS = (2**63 - 1) // 1000  # Its coarsest unit is the millisecond.
_DAY = {"s": 86_400, "ms": 86_400 * 10**3, "us": 86_400 * 10**6, "ns": 86_400 * 10**9}


def _leaves(array: Any) -> Iterator[Any]:
    """The items that are in use, at the bottom of any nesting."""
    kind = array.type
    if isinstance(array, pa.ExtensionArray):
        parts = [array.storage]
    elif pa.types.is_dictionary(kind):
        parts = [array.dictionary]
    elif pa.types.is_struct(kind):
        parts = array.flatten()
    elif pa.types.is_map(kind):
        parts = [array.cast(pa.list_(kind.field(0)))]
    elif pa.types.is_nested(kind):
        parts = [array.flatten()]
    else:
        parts = []
        yield array
    for part in parts:
        yield from _leaves(part)


def _lies_within(leaf: Any, lowest: int, highest: int) -> bool:
    ends = pc.min_max(leaf.view(pa.int32() if leaf.type.bit_width == 32 else pa.int64()))
    return all(lowest <= end <= highest for end in ends.as_py().values() if end is not None)


def _check_leaf(leaf: Any, what: str, copy: Copy) -> None:
    kind, types = leaf.type, pa.types
    if types.is_time(kind) and not _lies_within(leaf, 0, _DAY[kind.unit] - 1):
        raise ExchangeError(
            f"Polars would make nulls of the times in {what} that are not within one day, such "
            "as 24:00: cast them to durations first"
        )
    in_seconds = (types.is_timestamp(kind) or types.is_duration(kind)) and kind.unit == "s"
    if in_seconds and not _lies_within(leaf, -_MOST_SECONDS, _MOST_SECONDS):
        raise ExchangeError(
            f"the seconds in {what} would overflow as Polars' milliseconds: cast them to int64"
        )
    has_width = types.is_decimal(kind) or (types.is_primitive(kind) and kind.bit_width >= 8)
    if has_width and len(leaf) and leaf.buffers()[1].address % kind.byte_width:
        allow_copy(copy, f"the items of {what} are not aligned, which Polars cannot take")


def check_column(column: object, what: str, copy: Copy) -> None:
    for chunk in pa.chunked_array(column).chunks:
        for leaf in _leaves(chunk):
            _check_leaf(leaf, what, copy)

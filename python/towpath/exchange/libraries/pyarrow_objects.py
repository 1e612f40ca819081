"""pyarrow takes one type for a column of Python objects, and makes the rest fit it without a word.

These checks refuse the objects that it would change.
"""

import datetime
from collections.abc import Iterable
from itertools import chain, compress
from typing import Any

import numpy as np
import pyarrow as pa

from towpath._engine import ExchangeError

# The classes of one family convert alike, as pandas' Timestamp and datetime do.
_FAMILIES = (str, (bytes, bytearray, memoryview), datetime.datetime, datetime.timedelta)


def check_objects(objects: Iterable[Any], column: Any, what: str) -> None:
    """`column` is what pyarrow has made of the objects."""
    if not pa.types.is_string(column.type):  # Bytes among text would have made it binary.
        _check(objects, column, what)


def _check(objects: Iterable[Any], column: Any, what: str) -> None:
    kind = column.type
    if not _may_change_objects(kind):
        return
    is_valid = column.is_valid()
    present = list(compress(objects, np.asarray(is_valid)))
    if pa.types.is_list(kind):
        _check(chain.from_iterable(present), _items_of(column), what)
    elif pa.types.is_struct(kind):
        for field, child in zip(kind, column.filter(is_valid).flatten(), strict=True):
            _check((row.get(field.name) for row in present), child, what)
    elif present and (problem := _problem_of(present, kind)):
        raise ExchangeError(f"{what} {problem}: cast its objects to one dtype first")


def _items_of(lists: Any) -> Any:
    chunks = lists.chunks if isinstance(lists, pa.ChunkedArray) else [lists]
    return pa.chunked_array([chunk.flatten() for chunk in chunks], lists.type.value_type)


def _may_change_objects(kind: Any) -> bool:
    if pa.types.is_list(kind) or pa.types.is_struct(kind):
        return any(_may_change_objects(kind.field(i).type) for i in range(kind.num_fields))
    return bool(pa.types.is_temporal(kind) or kind in (pa.binary(), pa.string()))


def _problem_of(objects: list[Any], kind: Any) -> str | None:
    classes = set(map(type, objects))
    if len(classes) > 1 and not _are_one_family(classes):
        return f"mixes {' and '.join(sorted(each.__name__ for each in classes))}"
    if _loses_a_zone(objects, kind):
        return "has zones that Arrow's type would not keep"
    if getattr(kind, "unit", None) == "us" and _has_nanoseconds(objects, classes):
        return "has nanoseconds that Arrow would drop"
    return None


def _are_one_family(classes: set[type]) -> bool:
    return any(all(issubclass(each, family) for each in classes) for family in _FAMILIES)


def _loses_a_zone(times: list[Any], kind: Any) -> bool:
    is_naive = getattr(kind, "tz", None) is None
    return hasattr(times[0], "tzinfo") and any((time.tzinfo is None) != is_naive for time in times)


def _has_nanoseconds(times: list[Any], classes: set[type]) -> bool:
    return any(
        any(getattr(time, name, 0) for time in times)
        for name in ("nanosecond", "nanoseconds")  # Of pandas' Timestamp and Timedelta.
        if any(hasattr(each, name) for each in classes)
    )

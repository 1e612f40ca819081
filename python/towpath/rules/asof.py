"""Which right row each left row of a `merge_asof` gets."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from towpath import _engine
from towpath.compat import arrays, asof, columns
from towpath.compat.arrays import Array, Values
from towpath.rules import engine
from towpath.rules.engine import Codes, Negatives, Trend
from towpath.rules.rule import Kind, decline, replaces


class _Side(NamedTuple):
    keys: Array
    groups: Array

    def mirrored(self) -> "_Side":
        return _Side(~self.keys[::-1], self.groups[::-1].copy())


@replaces(
    "pandas.core.reshape.merge:_AsOfMerge._get_join_indexers", rows=("self.left", "self.right")
)
def match_rows(self: Any) -> tuple[Array, Array]:
    ours, theirs = asof.sides_of(self)
    if ours.on.dtype != theirs.on.dtype or len(ours.by) != len(theirs.by):
        decline(Kind.ARGUMENT, "keys that do not pair up")
    left_keys, right_keys = _rising(ours.on), _rising(theirs.on)
    tolerance = _tolerance(self.tolerance, ours.on)
    rows = len(left_keys)
    groups = _number_groups(ours.by, theirs.by, rows + len(right_keys))
    codes = groups.values.astype(np.uint32)
    left, right = _Side(left_keys, codes[:rows]), _Side(right_keys, codes[rows:])

    def search(left: _Side, right: _Side) -> Array:
        matches = np.empty(rows, np.intp)
        _engine.asof(left, right, groups.size, not self.allow_exact_matches, tolerance, matches)
        return matches

    if self.direction == "backward":
        return np.arange(rows), search(left, right)
    mirrored = search(left.mirrored(), right.mirrored())[::-1]
    later = np.where(mirrored < 0, -1, len(right_keys) - 1 - mirrored)
    if self.direction == "forward":
        return np.arange(rows), later
    earlier = search(left, right)
    before, after = (engine.take(right_keys, each, Negatives.WRAP) for each in (earlier, later))
    is_closer = (later < 0) | (left_keys - before <= after - left_keys)
    return np.arange(rows), np.where((earlier >= 0) & is_closer, earlier, later)


def _rising(values: Values) -> Array:
    data, _ = arrays.numpy_parts(values)
    is_time = type(values) in arrays.TIMES_IN_TICKS
    if data is None or not (is_time or values.dtype == np.int64) or not len(data):
        decline(Kind.DTYPE, f"keys of dtype {values.dtype}, or an empty side")
    keys = np.require(data.view(np.int64), requirements=("C", "A"))
    if engine.trend(columns.numbers(keys))[0] is not Trend.RISING:
        decline(Kind.DATA, "keys that are not sorted")
    if keys[0] <= -(2**62) or keys[-1] >= 2**62:
        decline(Kind.DATA, "keys that are missing, or whose differences may overflow")
    return keys


def _tolerance(tolerance: Any, keys: Values) -> int:
    if tolerance is None:
        return 2**63 - 1
    if type(keys) is not np.ndarray:
        ticks = pd.Timedelta(tolerance).as_unit(keys.unit).to_timedelta64()
        tolerance = ticks.astype(np.int64)
    if type(tolerance) not in (int, np.int64) or not 0 <= tolerance < 2**63:
        decline(Kind.ARGUMENT, "a tolerance that is not a plain integer or duration")
    return int(tolerance)


def _number_groups(left: list[Values], right: list[Values], rows: int) -> Codes:
    """For the left rows and then the right ones. Nulls match each other."""
    if not left:
        return Codes(np.zeros(rows, np.int8), 1)
    keys = [
        engine.factorize(_end_to_end(*pair), keep_nulls=True)[0]
        for pair in zip(left, right, strict=True)
    ]
    if len(keys) == 1:
        return keys[0]
    return engine.factorize(columns.codes(engine.combine(keys).values))[0]


def _end_to_end(left: Values, right: Values) -> columns.Column:
    if type(left) is not type(right) or left.dtype != right.dtype or left.dtype == np.float16:
        decline(Kind.DTYPE, f"groups of dtypes {left.dtype} and {right.dtype}")
    if arrays.is_arrow_text(left):
        return columns.texts(left, right)
    (first, mask), (second, _) = arrays.numpy_parts(left), arrays.numpy_parts(right)
    if first is None or second is None or mask is not None:
        decline(Kind.DTYPE, f"groups of dtype {left.dtype}")
    if type(left) is pd.Categorical and not left.categories.equals(right.categories):
        decline(Kind.DATA, "categories in different orders")
    return columns.column(np.concatenate([first, second]))

"""Which rows a `merge` or a `join` pairs. pandas then builds the result, through `taking`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from towpath.compat import arrays, columns, frames
from towpath.compat.arrays import Array, Values
from towpath.compat.columns import Column, column
from towpath.rules import engine
from towpath.rules.engine import Negatives, Trend
from towpath.rules.rule import decline, pass_on, replaces
from towpath.rules.taking import gather

_MERGE = "pandas.core.reshape.merge"
_HOWS = ("inner", "left", "right", "outer")
_FLAT_INDEXES = (pd.Index, pd.RangeIndex, pd.DatetimeIndex, pd.TimedeltaIndex)

Rows = Array | None  # None is every row, in order.


def _key_pair(left: Values, right: Values) -> tuple[Column, Column]:
    """Two columns whose keys are equal, and ordered, as stock's merge finds them."""
    if type(left) is pd.Categorical or type(right) is pd.Categorical:
        return _categorical_pair(left, right)
    left_kind, right_kind = left.dtype.kind, right.dtype.kind
    if left_kind in "mM" or type(left) in arrays.TIMES:
        if _time_scale(left) != _time_scale(right):
            decline("times of different kinds or units")
        # A merge reads times as integers, so NaT sorts first.
        return columns.nulls_as_lowest(column(left)), columns.nulls_as_lowest(column(right))
    if left_kind != right_kind:
        if {left_kind, right_kind} - set("iuf") or not type(left) is type(right) is np.ndarray:
            decline(f"keys of dtypes {left.dtype} and {right.dtype}")
        common = np.promote_types(left.dtype, right.dtype)
        if common.kind == "f" and "f" not in (left_kind, right_kind):
            decline("signed and unsigned 64-bit keys")
        left, right = left.astype(common, copy=False), right.astype(common, copy=False)
    elif (
        left_kind == "f"
        and (type(left) is not type(right) or np.float16 in (left.dtype, right.dtype))
    ) or type(right) in arrays.TIMES:
        decline(f"keys of dtypes {left.dtype} and {right.dtype}")
    return column(left), column(right)


def _time_scale(times: Values) -> object:
    """Equal for arrays whose integers mean the same. Every zone counts from the same instant."""
    dtype = times.dtype
    return ("zoned", dtype.unit) if isinstance(dtype, pd.DatetimeTZDtype) else dtype


def _categorical_pair(left: Values, right: Values) -> tuple[Column, Column]:
    if type(left) is type(right) and left.dtype == right.dtype:
        codes = right.codes
        if not left.categories.equals(right.categories):
            recoding = left.categories.get_indexer(right.categories)
            codes = _recode(codes, recoding.astype(codes.dtype))
        # Here a merge reads the codes as integers, so null sorts first.
        return columns.numbers(left.codes), columns.numbers(codes)

    # Otherwise it compares the values as objects, which is plain only for strings.
    sides = [arrays.values_of(getattr(side, "categories", side)) for side in (left, right)]
    if not all(map(arrays.is_arrow_text, sides)):
        decline(f"keys of dtypes {left.dtype} and {right.dtype}")
    ranks = engine.factorize((*column(sides[0]), *column(sides[1])), sort=True)[0].values  # type: ignore[arg-type]
    first, second = (
        columns.codes(_recode(side.codes, own) if type(side) is pd.Categorical else own)
        for side, own in zip((left, right), np.split(ranks, [len(sides[0])]), strict=True)
    )
    return first, second


def _recode(codes: Array, recoding: Array) -> Array:
    """-1 stays, by wrapping round to one more entry."""
    extended = np.append(recoding, recoding.dtype.type(-1))
    return engine.take(extended, engine.as_rows(codes), Negatives.WRAP)


def _pair_rows(
    left_keys: Sequence[Values], right_keys: Sequence[Values], how: str, sort: bool
) -> tuple[Rows, Rows]:
    if how not in _HOWS or (how == "outer" and not sort) or len(left_keys) != len(right_keys):
        decline(f"how={how!r} with sort={sort}")
    if not len(left_keys[0]) or not len(right_keys[0]):
        decline("an empty side")
    pairs = [
        _key_pair(arrays.values_of(left, ranges=True), arrays.values_of(right, ranges=True))
        for left, right in zip(left_keys, right_keys, strict=True)
    ]
    left, right = zip(*pairs, strict=True)
    left_rows, right_rows = engine.join(left, right, how, sort=sort)
    if (
        frames.INNER_JOIN_ASSUMES_ONE_TO_ONE
        and how == "inner"
        and not sort
        and left_rows is not None
        and len(left_rows) == len(left_keys[0])
        and not frames.is_range_indexer(left_rows, len(left_rows))
    ):
        decline("an inner join that this pandas reorders")
    return left_rows, right_rows


def _listed(rows: Rows, length: int) -> Array:
    return np.arange(length, dtype=np.intp) if rows is None else rows


@replaces(f"{_MERGE}:get_join_indexers", rows=("left_keys[0]", "right_keys[0]"))
def merge_rows(
    left_keys: Sequence[Values],
    right_keys: Sequence[Values],
    sort: bool = False,
    how: str = "inner",
) -> tuple[Rows, Rows]:
    if len(left_keys) == 1 and _stock_can_merge(left_keys[0], right_keys[0]):
        decline("sparse keys that are sorted already, which stock merges in one pass")
    left_rows, right_rows = _pair_rows(left_keys, right_keys, how, sort)
    return _unless_all(left_rows, len(left_keys[0])), _unless_all(right_rows, len(right_keys[0]))


def _unless_all(rows: Rows, length: int) -> Rows:
    return None if rows is None or frames.is_range_indexer(rows, length) else rows


def _stock_can_merge(left: Values, right: Values) -> bool:
    """Whether stock's linear merge applies, and ours would need a large hash table."""
    if (
        left.dtype.kind not in "iufmM"
        or left.dtype != right.dtype
        or not len(left)
        or not len(right)
    ):
        return False
    repeats = []
    for side in (left, right):
        view = column(arrays.values_of(side, ranges=True))
        trend, has_ties = engine.trend(view)
        data = view[0][0]
        if trend is not Trend.RISING or len(side) < max(len(left), len(right)) // 16:
            return False
        if data.dtype.kind != "f" and int(data[-1]) - int(data[0]) <= 4 * len(data):
            return False
        repeats.append(has_ties)
    return not all(repeats)


@replaces(f"{_MERGE}:get_join_indexers_non_unique", rows=("left", "right"))
def join_rows(
    left: Values, right: Values, sort: bool = False, how: str = "inner"
) -> tuple[Array, Array]:
    left_rows, right_rows = _pair_rows([left], [right], how, sort)
    return _listed(left_rows, len(left)), _listed(right_rows, len(right))


@replaces(f"{_MERGE}:_left_join_on_index", rows=("left_ax", "right_ax"))
def join_on_index(
    left_ax: pd.Index, right_ax: pd.Index, join_keys: Sequence[Values], sort: bool = False
) -> tuple[pd.Index, Rows, Array]:
    if isinstance(right_ax, pd.MultiIndex):
        right_keys = _level_values(right_ax)
    else:
        right_keys = [arrays.values_of(right_ax, ranges=True)]
    left_rows, right_rows = _pair_rows(join_keys, right_keys, "left", sort)
    assert right_rows is not None
    if sort or len(right_rows) != len(left_ax):
        return left_ax.take(left_rows), left_rows, right_rows
    return left_ax, None, right_rows


def _level_values(index: pd.MultiIndex) -> list[Values]:
    """Stock has rules of its own for nulls in a MultiIndex."""
    if any(level.hasnans for level in index.levels) or any((c < 0).any() for c in index.codes):
        decline("nulls in a MultiIndex")
    return [
        gather(arrays.values_of(level, ranges=True), engine.as_rows(codes))
        for level, codes in zip(index.levels, index.codes, strict=True)
    ]


def _index_column(index: pd.Index) -> Column:
    if type(index) not in _FLAT_INDEXES or index.dtype == object:
        decline(f"an index of dtype {index.dtype}")
    return column(arrays.values_of(index, ranges=True))


@replaces("pandas.core.indexes.base:Index.join", rows=("self", "other"), without=("level",))
def join_indexes(
    self: pd.Index,
    other: pd.Index,
    *,
    how: str = "left",
    return_indexers: bool = False,
    sort: bool = False,
) -> Any:
    """Learns whether the labels are unique without the hash table that stock builds for that."""
    if not isinstance(other, pd.Index) or not return_indexers or self.dtype != other.dtype:
        pass_on()
    for index in (self, other):
        if frames.known_uniqueness(index) is None and not isinstance(index, pd.RangeIndex):
            distinct = engine.first_rows(_index_column(index), keep_nulls=True)
            frames.remember_uniqueness(index, len(distinct) == len(index))
    pass_on()


@replaces(
    "pandas.core.indexes.base:Index._get_indexer",
    rows="target",
    without=("method", "limit", "tolerance"),
)
def find_labels(self: pd.Index, target: pd.Index) -> Array:
    """`self` is unique. Stock keeps its hash table, which pays off for many short lookups."""
    if len(target) < len(self) // 4 or self.dtype != target.dtype or not len(self):
        decline("few labels to find, or labels of another dtype")
    found = engine.join([_index_column(target)], [_index_column(self)], "left", sort=False)
    if found[0] is not None or found[1] is None:
        decline("labels that repeat")
    return found[1]

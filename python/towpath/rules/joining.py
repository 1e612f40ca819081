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
from towpath.rules.multi_index import are_few
from towpath.rules.rule import Kind, decline, pass_on, replaces
from towpath.rules.taking import gather

_MERGE = "pandas.core.reshape.merge"
_HOWS = ("inner", "left", "right", "outer")
_FLAT_INDEXES = (pd.Index, pd.RangeIndex, pd.DatetimeIndex, pd.TimedeltaIndex)
_GLANCE = 1024  # Rows enough to see that keys are out of order.

Rows = Array | None  # None is every row, in order.


def _key_pair(left: Values, right: Values) -> tuple[Column, Column]:
    """Two columns whose keys are equal, and ordered, as stock's merge finds them."""
    if type(left) is pd.Categorical or type(right) is pd.Categorical:
        return _categorical_pair(left, right)
    kinds = {left.dtype.kind, right.dtype.kind}
    if kinds & set("mM") or type(left) in arrays.TIMES or type(right) in arrays.TIMES:
        if _time_scale(left) != _time_scale(right):
            decline(Kind.DTYPE, "times of different kinds or units")
        # A merge reads times as integers, so NaT sorts first.
        return columns.nulls_as_lowest(column(left)), columns.nulls_as_lowest(column(right))
    if np.float16 in (left.dtype, right.dtype):
        decline(Kind.DTYPE, "float16 keys, which stock refuses")
    if len(kinds) == 1 and (kinds != {"f"} or type(left) is type(right)):
        return column(left), column(right)

    if not (kinds <= set("iuf") and type(left) is type(right) is np.ndarray):
        decline(Kind.DTYPE, f"keys of dtypes {left.dtype} and {right.dtype}")
    common = np.promote_types(left.dtype, right.dtype)
    if common.kind not in kinds:
        decline(Kind.DTYPE, "signed and unsigned 64-bit keys")
    return column(left.astype(common, copy=False)), column(right.astype(common, copy=False))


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
        decline(Kind.DTYPE, f"keys of dtypes {left.dtype} and {right.dtype}")
    ranks = engine.factorize(columns.texts(*sides), sort=True)[0].values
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
        decline(Kind.ARGUMENT, f"how={how!r} with sort={sort}")
    if not len(left_keys[0]) or not len(right_keys[0]):
        decline(Kind.SIZE, "an empty side")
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
        decline(Kind.VERSION, "an inner join that this pandas reorders")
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
    if len(left_keys) == 1 and _is_for_stocks_merge(left_keys[0], right_keys[0]):
        decline(Kind.DATA, "keys that are sorted already, which stock merges in one pass")
    left_rows, right_rows = _pair_rows(left_keys, right_keys, how, sort)
    return _unless_all(left_rows, len(left_keys[0])), _unless_all(right_rows, len(right_keys[0]))


def _unless_all(rows: Rows, length: int) -> Rows:
    return None if rows is None or frames.is_range_indexer(rows, length) else rows


def _is_for_stocks_merge(left: Values, right: Values) -> bool:
    """Stock joins two sorted keys as indexes. That can be faster, or give another order."""
    if not len(left) or not len(right):
        return False
    if type(left) is pd.Categorical or type(right) is pd.Categorical:
        # They count as sorted by their codes, and then a change of categories loses `sort`.
        is_recoded = type(left) is not type(right) or not (
            left.dtype == right.dtype and left.categories.equals(right.categories)
        )
        return is_recoded and _start_sorted(left, right)
    if left.dtype == object or right.dtype == object:
        # A lone None counts as sorted, and is then no null but an object that cannot be compared.
        is_lone_null = (len(side) == 1 and pd.isna(side[0]) is True for side in (left, right))
        return any(is_lone_null) and _start_sorted(left, right)
    return left.dtype == right.dtype and _look_sorted_and_sparse(left, right)


def _start_sorted(*sides: Values) -> bool:
    return all(pd.Index(side[:_GLANCE]).is_monotonic_increasing for side in sides)


def _look_sorted_and_sparse(left: Values, right: Values) -> bool:
    """Whether a linear merge is likely to apply, where the engine would need a large hash table.

    A sample is enough, because stock checks for itself, and comes to `join_rows` if it does not.
    """
    shorter, longer = sorted((len(left), len(right)))
    if left.dtype.kind not in "iufmM" or shorter < longer // 16:
        return False
    for side in (left, right):
        values = arrays.values_of(side, ranges=True)
        sample = column(values[:: max(len(values) // _GLANCE, 1)])
        data = sample[0][0]
        if data.dtype.kind != "f" and int(data[-1]) - int(data[0]) <= 4 * len(values):
            return False
        if engine.trend(sample)[0] is not Trend.RISING:
            return False
    return True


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
        # The levels lead, so that their order of categories is the one to sort by.
        levels = _level_values(right_ax, join_keys)
        right_rows, left_rows = _pair_rows(levels, join_keys, "right", sort)
    else:
        left_rows, right_rows = _pair_rows(join_keys, [right_ax], "left", sort)
    assert right_rows is not None
    if sort or len(right_rows) != len(left_ax):
        left_rows = _listed(left_rows, len(left_ax))
        return left_ax.take(left_rows), left_rows, right_rows
    return left_ax, None, right_rows


def _level_values(index: pd.MultiIndex, keys: Sequence[Values]) -> list[Values]:
    """Stock joins on the codes: it has rules of its own for nulls, and for labels that round."""
    for level, codes, key in zip(index.levels, index.codes, keys, strict=False):
        if level.hasnans or codes.min(initial=0) < 0:
            decline(Kind.DATA, "nulls in a MultiIndex")
        if key.dtype.kind == "f" and level.dtype.kind != "f":
            decline(Kind.DTYPE, f"keys of dtypes {key.dtype} and {level.dtype}")
    return [
        gather(arrays.values_of(level, ranges=True), engine.as_rows(codes))
        for level, codes in zip(index.levels, index.codes, strict=True)
    ]


def _index_column(index: pd.Index) -> Column:
    if type(index) not in _FLAT_INDEXES:
        decline(Kind.DTYPE, f"an index of type {type(index).__name__}")
    labels = column(arrays.values_of(index, ranges=True))
    if index.dtype == object and columns.has_null_text(labels):
        decline(Kind.DATA, "nulls in an index of objects, which tells their kinds apart")
    return labels


@replaces("pandas.core.indexes.base:Index.join", rows=("self", "other"), without=("level",))
def join_indexes(
    self: pd.Index,
    other: pd.Index,
    *,
    how: str = "left",
    return_indexers: bool = False,
    sort: bool = False,
) -> Any:
    """Learns whether the labels are unique, for which stock would build a hash table.

    Stock still chooses the result's labels, and finds their rows through the rules around this one.
    """
    if type(self) not in _FLAT_INDEXES or type(other) not in _FLAT_INDEXES:
        pass_on()
    if self.dtype != other.dtype or self.is_(other) or _start_sorted(self, other):
        pass_on()
    for index, partner, side in ((self, other, "left"), (other, self, "right")):
        needs_table = how not in (side, "outer") and are_few(len(partner), index)
        if frames.known_uniqueness(index) is None and not needs_table:
            distinct = engine.first_rows(_index_column(index), keep_nulls=True)
            frames.remember_uniqueness(index, len(distinct) == len(index))
        if frames.known_uniqueness(index) is False:
            break  # Stock asks no further.
    pass_on()


@replaces("pandas.core.indexes.base:Index._join_via_get_indexer", rows=("self", "other"))
def join_unique_indexes(
    self: pd.Index, other: pd.Index, how: str, sort: bool
) -> tuple[pd.Index, Array, Array]:
    """An inner join in one lookup, where stock makes three."""
    if how != "inner" or sort or not type(self) is type(other) is pd.Index:
        pass_on()
    if self.dtype != other.dtype or not len(self) or not len(other) or self.equals(other):
        pass_on()
    kept, found = engine.join([_index_column(self)], [_index_column(other)], how, sort=False)
    kept = _listed(kept, len(self))
    return self.take(kept), kept, _listed(found, len(other))


@replaces(
    "pandas.core.indexes.base:Index._get_indexer",
    rows="target",
    without=("method", "limit", "tolerance"),
)
def find_labels(self: pd.Index, target: pd.Index) -> Array:
    if are_few(len(target), self) or self.dtype != target.dtype or not len(self):
        decline(Kind.SIZE, "few labels to find, or labels of another dtype")
    if type(self) is type(target) is pd.MultiIndex:
        wanted, known = _on_levels_of(self, target), _on_levels_of(self, self)
    else:
        wanted, known = [_index_column(target)], [_index_column(self)]
    kept, found = engine.join(wanted, known, "left", sort=False)
    if kept is not None or found is None:
        decline(Kind.DATA, "labels that repeat")
    return found


def _on_levels_of(index: pd.MultiIndex, labels: pd.MultiIndex) -> list[Column]:
    """The codes that `labels` would have in `index`, where -1 is one that its level lacks."""
    if [level.dtype for level in labels.levels] != [level.dtype for level in index.levels]:
        decline(Kind.DTYPE, "levels of other dtypes")
    keys: list[Column] = []
    for known, level, codes in zip(index.levels, labels.levels, labels.codes, strict=True):
        if level.hasnans or codes.min(initial=0) < 0:
            decline(Kind.DATA, "nulls in a MultiIndex")
        if isinstance(known, pd.IntervalIndex) or not known.is_unique:
            decline(Kind.DTYPE, "a level of intervals, or one whose labels repeat")
        is_own = labels is index
        keys.append(columns.numbers(codes if is_own else _recode(codes, known.get_indexer(level))))
    return keys

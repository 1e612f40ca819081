"""Group-by results that come from counting rows: `size`, `count`, `nunique`, `head` and `tail`.

And the rows that `filter` keeps.
"""

import sys
from typing import Any

import numpy as np
import pandas as pd

from towpath.compat import arrays, columns, grouping
from towpath.compat.arrays import Array, Values
from towpath.compat.columns import Column, column
from towpath.rules import engine
from towpath.rules.engine import Codes, Reduction
from towpath.rules.group_keys import GROUPER, GROUPER_ROWS, groups_of
from towpath.rules.rule import Kind, decline, replaces
from towpath.rules.scattering import marks_at

GROUPBY = "pandas.core.groupby.groupby:GroupBy"
ROWS = ("self._grouper.axis", "self._grouper.row_count")


@replaces(f"{GROUPER}.size", rows=GROUPER_ROWS)
def size(self: Any) -> pd.Series:
    counts = engine.aggregate(groups_of(self), Reduction.COUNT)
    return pd.Series(counts, index=self.result_index, copy=False)


@replaces(f"{GROUPER}.result_ilocs", rows=GROUPER_ROWS)
def rows_in_group_order(self: Any) -> Array:
    """What `apply`, `filter` and a loop over the groups split the data by."""
    return engine.group_rows(groups_of(self))[1].astype(np.intp)


@replaces(f"{GROUPER}._sorted_ids", rows=GROUPER_ROWS, counted=False)
def groups_in_group_order(self: Any) -> Array:
    groups = groups_of(self)
    return np.repeat(np.arange(groups.size), engine.aggregate(groups, Reduction.COUNT))


@replaces(f"{GROUPBY}.count", rows=ROWS)
def count(self: Any) -> Any:
    groups = groups_of(grouping.grouper_of(self))
    is_series = grouping.selected_without_keys(self).ndim == 1

    def count_block(values: Values) -> Values:
        if isinstance(values.dtype, pd.ArrowDtype | pd.SparseDtype):
            decline(Kind.DTYPE, f"values of dtype {values.dtype}")
        each = grouping.split_block(values)
        counts = np.empty((len(each), groups.size), np.int64)
        for one, out in zip(each, counts, strict=True):
            engine.aggregate(groups, Reduction.COUNT, nulls_of(one), out=out)
        if isinstance(values, arrays.MASKED):
            return pd.arrays.IntegerArray(counts[0], np.zeros(groups.size, np.bool_))
        return counts[0] if is_series else counts

    return grouping.reduce_blocks(self, count_block)


def nulls_of(values: Values) -> Column:
    """A column with the same nulls, for an array of any type."""
    is_plain = type(values) is np.ndarray and values.dtype.kind in "biufmM"
    if arrays.is_arrow_text(values) or is_plain:
        return column(values)
    nulls = np.asarray(pd.isna(values))
    return columns.numbers(nulls, nulls)


@replaces("pandas.core.groupby.generic:SeriesGroupBy.nunique", rows=ROWS)
def count_distinct(self: Any, dropna: bool = True) -> Any:
    groups = groups_of(grouping.grouper_of(self))
    codes, _ = engine.factorize(column(arrays.values_of(self.obj)), keep_nulls=not dropna)
    pairs = columns.codes(engine.combine([groups, codes]).values)
    once_each = engine.take(groups.values, engine.first_rows(pairs, keep_nulls=False))
    counts = engine.aggregate(Codes(once_each, groups.size), Reduction.COUNT)
    return grouping.label_groups(self, counts)


@replaces(f"{GROUPBY}.head", rows=ROWS)
def head(self: Any, n: int = 5) -> Any:
    return _slice_groups(self, 0, _row_count(n))


@replaces(f"{GROUPBY}.tail", rows=ROWS)
def tail(self: Any, n: int = 5) -> Any:
    return _slice_groups(self, -_row_count(n), sys.maxsize if n else 0)


def _row_count(n: Any) -> int:
    if type(n) not in (int, np.int64) or abs(int(n)) >= 2**62:
        decline(Kind.ARGUMENT, "an n that is not a plain integer")
    return int(n)


def _slice_groups(groupby: Any, start: int, stop: int) -> Any:
    kept = engine.group_slice(groups_of(grouping.grouper_of(groupby)), start, stop)
    return grouping.selected_with_keys(groupby)[kept]


@replaces(f"{GROUPBY}._apply_filter", rows=ROWS)
def keep_groups(self: Any, indices: list[Array], dropna: bool) -> Any:
    """Stock sorts the kept rows back into their order. Marking them does the same."""
    if not dropna or not indices:
        decline(Kind.ARGUMENT, "dropna=False, or no group to keep")
    data, rows = grouping.selected_with_keys(self), engine.as_rows(np.concatenate(indices))
    kept = engine.marked_rows(marks_at(Codes(rows, len(data))))
    if len(kept) != len(rows):
        decline(Kind.DATA, "a row in two groups")
    return data.take(kept, axis=0)

"""Pearson's correlation within groups, which stock computes by calling `corr` on each group."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from towpath.compat import arrays, frames, grouping
from towpath.compat.arrays import Array
from towpath.compat.columns import Column, numbers
from towpath.rules import engine, probe
from towpath.rules.engine import Codes, Reduction
from towpath.rules.group_keys import groups_of
from towpath.rules.group_rows import ROWS
from towpath.rules.rule import Kind, decline, replaces

_GENERIC = "pandas.core.groupby.generic"


def _as_floats(series: pd.Series) -> Array:
    """Or as NumPy numbers, which convert to the same floats."""
    values = arrays.values_of(series)
    if arrays.is_masked(values):
        values = values.to_numpy(dtype=np.float64, na_value=np.nan)
    if type(values) is not np.ndarray or values.dtype.kind not in "biuf":
        decline(Kind.DTYPE, f"values of dtype {series.dtype}")
    return values


def _check_options(method: object, min_periods: object) -> None:
    if not isinstance(method, str) or method != "pearson":
        decline(Kind.ARGUMENT, "a method other than Pearson's")
    if min_periods is not None and (type(min_periods) is not int or abs(min_periods) >= 2**53):
        decline(Kind.ARGUMENT, "a min_periods that is not an integer")


@replaces(f"{_GENERIC}:DataFrameGroupBy.corr", rows=ROWS, min_rows=1000)
def correlate_columns(
    self: Any, method: str = "pearson", min_periods: int | None = 1, numeric_only: bool = False
) -> pd.DataFrame:
    _check_options(method, min_periods)
    frame = grouping.selected_without_keys(self)
    if numeric_only:
        frame = frames.numeric_columns(frame)
    labels = frame.columns
    if type(self.obj) is not pd.DataFrame or not frame.flags.allows_duplicate_labels:
        decline(Kind.DTYPE, "a subclass, or a frame that forbids duplicate labels")
    is_plain = type(labels) in (pd.Index, pd.RangeIndex)
    if not is_plain or not labels.is_unique or labels.hasnans or labels.empty:
        decline(Kind.DATA, "column labels that are not plain and distinct")
    views = [numbers(_as_floats(series)) for _, series in frame.items()]
    grouper = grouping.grouper_of(self)
    groups = groups_of(grouper)
    if not groups.size or not grouping.has_plain_keys(grouper):
        decline(Kind.DATA, "no groups, or bins of time")
    if any(getattr(level.dtype, "char", "") in ("g", "G") for level in grouper.levels):
        decline(Kind.DTYPE, "long double keys, which stock cannot look up")
    probe.require_same_arithmetic("corr")

    matrices = _matrices(groups, views, 1 if min_periods is None else min_periods)
    label_codes = np.tile(np.arange(len(labels)), groups.size)
    if self.group_keys and self.as_index:
        index = _index_under_keys(grouper.result_index, labels, label_codes)
    else:
        # Appending infers a dtype, and two groups' labels infer the same one as all of them do.
        index = labels.append([labels] if groups.size > 1 else []).take(label_codes)
    result = pd.DataFrame(matrices.reshape(-1, len(labels)), index, labels, copy=False)
    return result.__finalize__(self.obj, method="groupby")


def _matrices(groups: Codes, views: Sequence[Column], min_periods: int) -> Array:
    def correlate(x: int, y: int) -> Array:
        return engine.aggregate(
            groups,
            Reduction.CORRELATION,
            views[x],
            views[y],
            option=min_periods,
            dtype=engine.CORRELATION,
        )

    matrices = np.empty((groups.size, len(views), len(views)))
    without_diagonal = set(range(len(views)))
    # The update is not symmetric in its bits, and stock has the later column as x.
    for y, x in itertools.combinations(range(len(views)), 2):
        pair = correlate(x, y)
        matrices[:, x, y] = matrices[:, y, x] = pair["xy"]
        if pair["rows"].sum() == len(groups.values):  # Neither column cost the other a row.
            matrices[:, x, x], matrices[:, y, y] = pair["xx"], pair["yy"]
            without_diagonal -= {x, y}
    for x in without_diagonal:
        matrices[:, x, x] = correlate(x, x)["xy"]
    return matrices


def _index_under_keys(keys: pd.Index, labels: pd.Index, label_codes: Array) -> pd.MultiIndex:
    if isinstance(keys, pd.MultiIndex):
        levels, codes = list(keys.levels), list(keys.codes)
        if any(level.hasnans for level in levels):
            _require_keys_found_again(keys)
    else:
        levels, codes = [keys], [np.arange(len(keys))]
    return pd.MultiIndex(
        levels=[*levels, labels],
        codes=[*(np.repeat(each, len(labels)) for each in codes), label_codes],
        names=[*keys.names, labels.name],
        verify_integrity=False,
    )


def _require_keys_found_again(keys: pd.MultiIndex) -> None:
    """Stock looks up each key as a Python object, and a null may come back as another type's."""
    for level, codes, objects in zip(keys.levels, keys.codes, zip(*keys, strict=True), strict=True):
        if not np.array_equal(level.get_indexer_for(pd.Index(objects)), codes):
            decline(Kind.DATA, "a null key that stock does not find again")


@replaces(f"{_GENERIC}:SeriesGroupBy.corr", rows=ROWS, min_rows=1000)
def correlate_with(
    self: Any, other: pd.Series, method: str = "pearson", min_periods: int | None = None
) -> Any:
    """The bits come from BLAS, so stock still computes each group, but need not align it first."""
    _check_options(method, min_periods)
    series = grouping.selected_without_keys(self)
    if type(series) is not pd.Series or type(other) is not pd.Series:
        decline(Kind.DTYPE, "something other than a plain Series")
    index = series.index
    if not (index.identical(other.index) and index.is_monotonic_increasing and index.is_unique):
        decline(Kind.DATA, "an index that is not shared, sorted and unique")
    xs, ys = (_as_floats(each).astype(np.float64, copy=False) for each in (series, other))
    grouper = grouping.grouper_of(self)
    if not grouping.has_plain_keys(grouper):
        decline(Kind.DATA, "bins of time")
    starts, rows = engine.group_rows(groups_of(grouper))
    results = [
        frames.nancorr(xs[group], ys[group], min_periods=min_periods) if len(group) else np.nan
        for group in (rows[begin:end] for begin, end in itertools.pairwise(starts))
    ]
    return grouping.wrap_applied(self, results)

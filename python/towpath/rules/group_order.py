"""Calls that follow the order of the values: `rank`, and `quantile` in groups."""

import functools
from typing import Any

import numpy as np
import pandas as pd

from towpath import _engine
from towpath.compat import arrays, group_scans, grouping
from towpath.compat.arrays import Array, Values
from towpath.compat.columns import column, numbers
from towpath.rules import engine, per_value, window_engine
from towpath.rules.engine import Codes
from towpath.rules.group_keys import drops_rows, groups_of
from towpath.rules.group_rows import GROUPBY, ROWS
from towpath.rules.rule import Kind, decline, replaces
from towpath.rules.scope import in_stock
from towpath.rules.summaries import has_negative_zero

_TIES = ("average", "min", "max", "first", "dense")  # In the engine's order.


def rank(
    groups: Codes, values: Values, ties: object, ascending: object, na_option: object, pct: object
) -> Array:
    """One block's ranks, in stock's memory order."""
    if type(ties) is not str or ties not in _TIES:
        decline(Kind.ARGUMENT, "an unknown way to rank ties")
    if not isinstance(ascending, bool) or not isinstance(pct, bool):
        decline(Kind.ARGUMENT, "an ascending or pct that is not a bool")
    is_plain = type(values) is np.ndarray and values.dtype.kind in "biuf"
    if not (is_plain or type(values) in arrays.TIMES_IN_TICKS) or not values.size:
        decline(Kind.DTYPE, f"the rank of dtype {values.dtype}, or of nothing")
    if na_option != "keep" and pd.isna(values).any():
        decline(Kind.DATA, "nulls that are to be ranked")
    if values.dtype.kind not in "bf" and drops_rows(groups):
        if not is_plain:
            decline(Kind.DATA, "rows in no group, among times")
        values = values.astype(np.float64)  # As stock does, though large integers may then tie.
    each = grouping.split_block(values)
    ranks = np.empty((len(each), len(groups.values)))
    for one, out in zip(each, ranks, strict=True):
        _engine.group_rank(groups, column(one), _TIES.index(ties), not ascending, pct, out)
    return ranks[0] if values.ndim == 1 else np.asfortranarray(ranks)


def _one_group(length: int) -> Codes:
    return Codes(np.zeros(length, np.int8), 1)


@replaces("pandas.core.algorithms:rank", rows="values")
def rank_all(
    values: Values,
    axis: int = 0,
    method: str = "average",
    na_option: str = "keep",
    ascending: bool = True,
    pct: bool = False,
    mask: Array | None = None,
) -> Array:
    if axis != 0 or not (mask is None or np.array_equal(mask, pd.isna(values))):
        decline(Kind.DTYPE, "nullable values, or ranks across columns")
    if values.ndim == 2 and method == "first" and not ascending:
        decline(Kind.ARGUMENT, "a frame's ties in falling order")
    if type(values) is np.ndarray and values.dtype.kind in "mM":
        values = pd.array(values) if values.ndim == 1 else decline(Kind.DTYPE, "a frame of times")
    ranks = rank(_one_group(len(values)), values.T, method, ascending, na_option, pct)
    return np.asfortranarray(ranks.T)


@replaces("pandas.core.arrays.arrow.array:ArrowExtensionArray._rank", rows="self._pa_array")
def rank_text(
    self: Values,
    *,
    axis: int = 0,
    method: str = "average",
    na_option: str = "keep",
    ascending: bool = True,
    pct: bool = False,
) -> Array:
    if not arrays.is_arrow_text(self) or self.dtype.na_value is not np.nan or axis != 0:
        decline(Kind.DTYPE, f"the rank of dtype {self.dtype}")
    with per_value.quiet_stock():  # Some versions of Arrow warn of the way that pandas calls them.
        pd.Series(self[:1]).rank()
    codes = engine.factorize(column(self), sort=True)[0].values
    order = np.where(codes < 0, np.nan, codes)
    return rank(_one_group(len(self)), order, method, ascending, na_option, pct)


@replaces(f"{GROUPBY}.quantile", rows=ROWS)
def quantile(
    self: Any, q: Any = 0.5, interpolation: str = "linear", numeric_only: bool = False
) -> Any:
    is_list = type(q) in (list, tuple) or (type(q) is np.ndarray and q.ndim == 1)
    shares = [window_engine.share(each) for each in (q if is_list else [q])]
    between = window_engine.between(interpolation)
    grouper = grouping.grouper_of(self)
    groups = groups_of(grouper)
    if not shares or not groups.size or not isinstance(numeric_only, bool):
        decline(Kind.ARGUMENT, "no quantiles, no groups, or a numeric_only that is not a bool")
    if not grouping.has_plain_keys(grouper):
        decline(Kind.DATA, "bins of time")
    if not self.dropna and drops_rows(groups):
        decline(Kind.DATA, "rows in no group, though nulls are kept")
    data = grouping.selected_without_keys(self)
    if type(data) not in (pd.Series, pd.DataFrame) or not data.flags.allows_duplicate_labels:
        decline(Kind.DTYPE, "a subclass, or data that forbids duplicate labels")
    if data.ndim == 1 and not _has_quantiles(arrays.values_of(data)):
        decline(Kind.DTYPE, f"a quantile of dtype {data.dtype}")
    if interpolation == "linear":
        _require_same_interpolation()

    def of_block(values: Values) -> Array:
        if not _has_quantiles(values):
            decline(Kind.DTYPE, f"a quantile of dtype {values.dtype}")
        each = grouping.split_block(values)
        result = np.empty((len(each), groups.size * len(shares)))
        for one, out in zip(each, result, strict=True):
            _engine.group_quantiles(groups, numbers(one), shares, between, out)
            if not out.all() and has_negative_zero(one):
                decline(Kind.DATA, "a quantile that may be either 0.0 or -0.0")
        if values.dtype.kind != "f" and interpolation not in ("linear", "midpoint"):
            if not (np.abs(result) < 2.0**63).all():
                decline(Kind.DATA, "a quantile of integers that is missing or too large")
            result = result.astype(np.int64)
        return result[0] if values.ndim == 1 else result

    labels = np.asarray(q, np.float64) if is_list else None
    return group_scans.quantiles_of_blocks(self, of_block, numeric_only, labels)


def _has_quantiles(values: Values) -> bool:
    return type(values) is np.ndarray and values.dtype.kind in "iuf" and values.dtype != np.float16


def _require_same_interpolation() -> None:
    if not _interpolates_alike():
        decline(Kind.VERSION, "a pandas whose grouped quantile rounds differently")


@functools.cache
def _interpolates_alike() -> bool:
    values = window_engine.probe_values()
    groups = Codes(np.arange(len(values)) % 64, 64)
    with in_stock():
        stock = pd.Series(values).groupby(groups.values).quantile(0.3)
    ours = np.empty(groups.size)
    _engine.group_quantiles(groups, numbers(values), [0.3], window_engine.between("linear"), ours)
    return np.array_equal(ours, stock)

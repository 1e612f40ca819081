"""`corr` and `cov` of a frame's columns, which are read where they lie."""

import functools
import math
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd

from towpath import _engine
from towpath.compat import arrays, frames, statistics
from towpath.compat.arrays import Array
from towpath.compat.columns import numbers
from towpath.rules import engine, window_engine
from towpath.rules.group_order import rank_all
from towpath.rules.rule import Kind, decline, replaces
from towpath.rules.scope import in_stock

_FRAME = "pandas.core.frame:DataFrame"
_FEW_COLUMNS, _LONG = 8, 20_000  # For Spearman's, which takes calls from Python for each pair.
# The engine pairs eight columns at once, and spends as long on fewer.
_FEWEST_COLUMNS, _FEWEST_WITH_NULLS = 3, 5


def _numbers_of(series: pd.Series) -> Array:
    values = arrays.values_of(series)
    if arrays.is_masked(values):
        values = values.to_numpy(np.float64, na_value=np.nan)
    if type(values) is not np.ndarray or values.dtype.kind not in "biuf":
        decline(Kind.DTYPE, f"the covariance of dtype {values.dtype}")
    return values


def _columns_of(data: pd.DataFrame) -> list[Array]:
    if data.empty:
        decline(Kind.SIZE, "no numbers")
    return [_numbers_of(series) for _, series in data.items()]


def _fewest_rows(min_periods: object) -> int:
    if type(min_periods) is not int or not 1 <= min_periods < 2**53:
        decline(Kind.ARGUMENT, "a min_periods that is not a positive int")
    return min_periods


def _pairs(columns: list[Array], min_periods: object, *, scaled: bool) -> Array:
    """Correlations if `scaled`, or else covariances."""
    least = 1 if min_periods is None else _fewest_rows(min_periods)
    sums = np.empty((len(columns), len(columns)), engine.CORRELATION)
    _engine.covary([numbers(values) for values in columns], sums)
    with np.errstate(all="ignore"):
        divisor = np.sqrt(sums["xx"] * sums["yy"]) if scaled else sums["rows"] - 1
        result: Array = sums["xy"] / divisor
    missing = (sums["rows"] < least) | (divisor == 0)
    if not np.isfinite(sums.view(np.float64)).all():
        decline(Kind.DATA, "a statistic that is not finite")
    result[missing] = np.nan
    return result.clip(-1, 1) if scaled else result


def _ranks_among(ranks: Array, kept: Array) -> Array:
    """Average ranks, once the other rows are gone."""
    places = ranks[kept].astype(np.intp)  # Those of unequal values lie at least 1 apart.
    counts = np.bincount(places)
    among: Array = (np.cumsum(counts) - (counts - 1) / 2).take(places)
    return among


def _sum_in_turn(x: Array, y: Array) -> float:
    if len(x) ** 3 < 2**53:  # Every sum is then exact, in any order.
        return 0 + float(np.einsum("i,i", x, y))
    products = x * y
    return 0 + float(np.cumsum(products, out=products)[-1])


def _centred(ranks: Array) -> tuple[Array, float]:
    """The distances from the mean, and the sum of their squares."""
    distances = ranks - (len(ranks) + 1) / 2
    return distances, _sum_in_turn(distances, distances)


def _pairs_of_ranks(columns: list[Array], min_periods: object) -> Array:
    least = _fewest_rows(min_periods)
    if any(np.isinf(values).any() for values in columns):
        decline(Kind.DATA, "Spearman's correlation of infinities")
    ranks = [rank_all(values.astype(np.float64, copy=False)) for values in columns]
    valid = [~np.isnan(each) for each in ranks]
    whole = functools.cache(lambda i: _centred(ranks[i]))
    result = np.full((len(ranks), len(ranks)), np.nan)
    for pair in combinations_with_replacement(range(len(ranks)), 2):
        kept = valid[pair[0]] & valid[pair[1]]
        if (rows := np.count_nonzero(kept)) < least:
            continue
        (x, xx), (y, yy) = (
            whole(i) if rows == len(kept) else _centred(_ranks_among(ranks[i], kept)) for i in pair
        )
        if xx and yy:
            result[pair] = result[pair[::-1]] = _sum_in_turn(x, y) / math.sqrt(xx * yy)
    return result


def _square(frame: pd.DataFrame, labels: pd.Index, results: Array, method: str) -> pd.DataFrame:
    square = statistics.new_frame(frame, results, labels.copy(), labels)
    return square.__finalize__(frame, method=method)


@replaces(f"{_FRAME}.corr", rows="self.size")
def correlate(
    self: pd.DataFrame, method: object = "pearson", min_periods: int = 1, numeric_only: bool = False
) -> pd.DataFrame:
    if method not in ("pearson", "spearman"):
        decline(Kind.ARGUMENT, "a correlation other than Pearson's or Spearman's")
    data = frames.numeric_columns(self) if numeric_only else self
    rows, count = data.shape
    if method == "spearman":
        if count > _FEW_COLUMNS and rows < _LONG:
            decline(Kind.SIZE, "Spearman's correlation of many short columns")
    elif count < _FEWEST_COLUMNS or (count < _FEWEST_WITH_NULLS and statistics.has_nulls(data)):
        decline(Kind.SIZE, "too few columns")
    _require_same_arithmetic()
    columns = _columns_of(data)
    if method == "pearson":
        return _square(self, data.columns, _pairs(columns, min_periods, scaled=True), "corr")
    return _square(self, data.columns, _pairs_of_ranks(columns, min_periods), "corr")


@replaces(f"{_FRAME}.cov", rows="self.size")
def covary(
    self: pd.DataFrame, min_periods: int | None = None, ddof: int = 1, numeric_only: bool = False
) -> pd.DataFrame:
    """With nulls, stock pays no heed to `ddof`."""
    data = frames.numeric_columns(self) if numeric_only else self
    if data.shape[1] < _FEWEST_WITH_NULLS:
        decline(Kind.SIZE, "too few columns")
    if not statistics.has_nulls(data):
        decline(Kind.OPERATION, "a covariance without nulls, which is NumPy's product of matrices")
    if any(dtype.kind in "mM" for dtype in self.dtypes):
        decline(Kind.DTYPE, "the covariance of times")
    _require_same_arithmetic()
    return _square(self, data.columns, _pairs(_columns_of(data), min_periods, scaled=False), "cov")


def _require_same_arithmetic() -> None:
    if not _agrees():
        decline(Kind.VERSION, "a pandas whose covariance rounds differently")


@functools.cache
def _agrees() -> bool:
    values = window_engine.probe_values()
    columns = [np.roll(values, shift) for shift in range(6)]
    with in_stock():
        stock = pd.DataFrame(dict(enumerate(columns))).corr()
    return np.array_equal(_pairs(columns, 1, scaled=True), stock)

"""The built-in reductions of a group-by, which list, dict and named `agg` also end in.

pandas hands over one block at a time: a 1-D array, or a 2-D one with a row for each column. The
result of a 2-D block keeps stock's memory order, on which the bits of a later sum depend.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from towpath.compat import arrays, columns, frames, grouping
from towpath.compat.arrays import Array, Values
from towpath.compat.columns import NAT, Column, Numbers, column
from towpath.rules import checking, engine, group_order, group_scans, probe
from towpath.rules.engine import Codes, Reduction
from towpath.rules.group_keys import GROUPER, GROUPER_ROWS, groups_of
from towpath.rules.rule import Kind, decline, replaces
from towpath.rules.taking import gather

_CHOICES = {
    "first": Reduction.FIRST_ROW,
    "last": Reduction.LAST_ROW,
    "min": Reduction.LOWEST_ROW,
    "max": Reduction.HIGHEST_ROW,
    "idxmin": Reduction.LOWEST_ROW,
    "idxmax": Reduction.HIGHEST_ROW,
}
# For integers, float32 and float64.
_ARITHMETIC = {
    "sum": (Reduction.SUM_INT, Reduction.SUM_F32, Reduction.SUM_F64),
    "prod": (Reduction.PRODUCT_INT, Reduction.PRODUCT_F32, Reduction.PRODUCT_F64),
    "mean": (Reduction.MEAN_INT, Reduction.MEAN_F32, Reduction.MEAN_F64),
    "var": (Reduction.VARIANCE_F64, Reduction.VARIANCE_F32, Reduction.VARIANCE_F64),
    "std": (Reduction.VARIANCE_F64,) * 3,
}
_ON_TIMES = {
    pd.arrays.PeriodArray: ("mean", "median"),
    pd.arrays.DatetimeArray: ("mean", "median", "std"),
    pd.arrays.TimedeltaArray: ("mean", "median", "std", "sum"),
}
_CHECK = checking.with_fallback(grouping.extremes_of_objects)


@replaces(f"{GROUPER}._cython_operation", rows=GROUPER_ROWS, check=_CHECK)
def aggregate(
    self: Any,
    values: Values,
    how: str,
    axis: int,
    min_count: int = -1,
    *,
    skipna: bool = True,
    ddof: int = 1,
    ties_method: str = "average",
    ascending: bool = True,
    na_option: str = "keep",
    pct: bool = False,
) -> Values:
    if how not in (*_CHOICES, *_ARITHMETIC, "median", "any", "all", "rank", *group_scans.RUNNING):
        decline(Kind.OPERATION, f"no fast path for {how}")
    if skipna is not True:
        decline(Kind.ARGUMENT, "skipna=False")
    if not all(type(number) is int and abs(number) < 2**31 for number in (min_count, ddof)):
        decline(Kind.ARGUMENT, "a min_count or ddof that is not a small integer")
    if (values.ndim, axis) not in ((1, 0), (1, 1), (2, 1)):
        decline(Kind.DATA, "rows that are not along the last axis")
    if how == "rank":
        return group_order.rank(groups_of(self), values, ties_method, ascending, na_option, pct)
    if how in group_scans.RUNNING:
        return group_scans.accumulate(groups_of(self), values, how)
    if _is_wide_and_row_major(values):
        decline(Kind.DATA, "a wide block whose rows lie together, which stock reads in one pass")
    block = _Block(groups_of(self), values, how, min_count)
    if _stock_reduces_segments(self, block):
        if min_count > 1 or not _has_one_row_each(block.groups):
            decline(Kind.DATA, "sorted groups, which stock reduces a segment at a time")
        return values.astype(_dtype_of_segments(values.dtype, how), order="C")
    if how in _CHOICES:
        return _choose(block)
    return _test(block) if how in ("any", "all") else _calculate(block, ddof)


@replaces(f"{GROUPER}._cython_operation", rows=GROUPER_ROWS, check=_CHECK)
def aggregate_before_3_1(
    self: Any,
    kind: str,
    values: Values,
    how: str,
    axis: int,
    min_count: int = -1,
    *,
    skipna: bool = True,
    ddof: int = 1,
    ties_method: str = "average",
    ascending: bool = True,
    na_option: str = "keep",
    pct: bool = False,
) -> Values:
    ranking: Any = {"ties_method": ties_method, "ascending": ascending, "na_option": na_option}
    return aggregate(
        self, values, how, axis, min_count, skipna=skipna, ddof=ddof, pct=pct, **ranking
    )


@dataclass
class _Block:
    groups: Codes
    values: Values
    how: str
    min_count: int

    def __post_init__(self) -> None:
        self.columns = [column(array) for array in grouping.split_block(self.values)]
        if not self.columns:
            decline(Kind.SIZE, "no columns")

    def new_result(self, dtype: Any) -> Array:
        """A row for each column, in stock's memory order."""
        return np.empty((self.groups.size, len(self.columns)), dtype).T

    def reduce(self, reduction: Reduction, dtype: Any = np.int64, option: int = 0) -> Array:
        result = self.new_result(dtype)
        for view, out in zip(self.columns, result, strict=True):
            engine.aggregate(self.groups, reduction, view, option=option, out=out)
        return result

    def has_fewer(self, count: int) -> Array:
        """Marks the groups with fewer than `count` values that are not null."""
        return self.reduce(Reduction.COUNT) < count

    def shaped(self, result: Array) -> Array:
        return result[0] if self.values.ndim == 1 else result


def _is_wide_and_row_major(values: Values) -> bool:
    data, _ = arrays.numpy_parts(values)
    if data is None or data.ndim != 2 or min(data.shape) <= 8:
        return False
    return abs(data.strides[1]) > abs(data.strides[0])


def _stock_reduces_segments(grouper: Any, block: _Block) -> bool:
    """That path sums pairwise, and has dtypes and a memory order of its own."""
    values = block.values
    if block.how not in grouping.SEGMENTED_WHEN_SORTED or type(values) is not np.ndarray:
        return False
    if values.dtype.kind not in "biuf" or not grouper.is_monotonic:
        return False
    return values.dtype.kind != "f" or not np.isnan(values).any()


def _has_one_row_each(groups: Codes) -> bool:
    """For groups that are in order."""
    if groups.size != len(groups.values) or groups.values[:1].tolist() != [0]:
        return False
    return not engine.trend(columns.numbers(groups.values))[1]


def _dtype_of_segments(dtype: np.dtype[Any], how: str) -> np.dtype[Any]:
    if how == "mean":
        return np.dtype(np.float64)
    return np.dtype(np.int64) if dtype.kind == "b" and how in ("sum", "prod") else dtype


def _choose(block: _Block) -> Values:
    """Finds a row for each group, and takes its value."""
    values, how = block.values, block.how
    if how not in ("first", "last"):
        if isinstance(values, pd.Categorical) and not values.ordered:
            decline(Kind.DTYPE, "the extreme of unordered categories")
        if columns.is_text(block.columns[0]):
            if how in ("min", "max"):
                _require_plain_extremes(block)
            block.columns = [_ranks(view) for view in block.columns]
    rows = block.reduce(_CHOICES[how])
    if how.startswith("idx"):
        return block.shaped(rows)
    if block.min_count > 1:
        rows[block.has_fewer(block.min_count)] = -1
    if type(values) is not np.ndarray and values.ndim == 1:
        return gather(values, rows[0], fill=True)
    if values.ndim == 1 and values.dtype == object and how in ("min", "max"):
        # Stock goes by way of a new Series, which infers the string dtype.
        return arrays.values_of(pd.Series(gather(values, rows[0]), copy=False))
    return _take_rows(block, rows)


def _take_rows(block: _Block, rows: Array) -> Values:
    """For a block that is backed by NumPy. A row of -1 is null, and makes integers floats."""
    values = block.values
    data, _ = arrays.numpy_parts(values)
    assert data is not None
    missing = rows < 0
    is_short = bool(missing.any())
    result = block.new_result(np.float64 if is_short and values.dtype.kind in "biu" else data.dtype)
    if data.size:
        for source, chosen, out in zip(np.atleast_2d(data), rows, result, strict=True):
            out[:] = gather(source, np.ascontiguousarray(chosen))
    if is_short:
        result[missing] = _null_for(values, result.dtype)
    return arrays.from_numpy(values, block.shaped(result))


def _require_plain_extremes(block: _Block) -> None:
    """Stock may call each group's own `min`, which has other ideas of nulls and `min_count`."""
    if block.min_count > 1:
        decline(Kind.ARGUMENT, "the extreme of strings with a min_count")
    if block.values.dtype == object:
        counts = block.reduce(Reduction.COUNT)
        if not counts.size or not counts.all() or pd.isna(block.values).any():
            decline(Kind.DTYPE, "the extreme of objects with nulls, or with an empty group")


def _ranks(text: Column) -> Column:
    return columns.codes(engine.factorize(text, sort=True)[0].values)


def _null_for(values: Values, dtype: np.dtype[Any]) -> object:
    if type(values) in arrays.TIMES or dtype.kind in "mM":
        return np.array(NAT).view(dtype)
    return None if dtype.kind == "O" else np.nan


def _test(block: _Block) -> Values:
    values = block.values
    if values.dtype.kind not in "biufm":
        decline(Kind.DTYPE, f"{block.how} of dtype {values.dtype}")
    true = block.reduce(Reduction.COUNT_NONZERO)
    result = block.shaped(true > 0 if block.how == "any" else true == block.reduce(Reduction.COUNT))
    if arrays.is_masked(values):
        return arrays.from_masked(values, result, np.zeros(len(result), np.bool_))
    return result


def _calculate(block: _Block, ddof: int) -> Values:
    values, how = block.values, block.how
    data, mask = arrays.numpy_parts(values)
    on_times = how in _ON_TIMES.get(type(values), ())
    if data is None or not (on_times or values.dtype.kind in "biuf"):
        decline(Kind.DTYPE, f"{how} of dtype {values.dtype}")
    if how not in ("sum", "prod") and block.min_count != -1:
        decline(Kind.ARGUMENT, "a min_count")
    if how == "std" and ddof > 1 and mask is not None and data.dtype == np.float32:
        # Whether the result is narrowed to Float32 depends on what stock leaves under the mask.
        decline(Kind.DTYPE, "the std of Float32 with ddof above 1")
    if how != "median":
        probe.require_same_arithmetic("var" if how == "std" else how)
    if on_times:
        return _calculate_times(block, data, ddof)

    result = _compute(block, data.dtype, ddof)
    if how in ("sum", "prod"):
        too_few = block.has_fewer(block.min_count) if block.min_count > 0 else None
        dtype = np.dtype(np.int64) if data.dtype == np.bool_ else data.dtype
    else:  # The result is NaN for a group that is too small, and a mask must say which those are.
        fewest = ddof + 1 if how in ("var", "std") else 1
        too_few = block.has_fewer(fewest) if mask is not None and np.isnan(result).any() else None
        dtype = data.dtype if data.dtype.kind == "f" else np.dtype(np.float64)
    if too_few is not None and too_few.any():
        if mask is None and result.dtype.kind != "f":
            result = result.astype(np.float64)
        result[too_few] = np.nan if mask is None else 0
    result = block.shaped(_narrowed(result, dtype))
    if mask is None:
        return result
    nulls = np.zeros(len(result), np.bool_) if too_few is None else too_few[0]
    if how == "median":
        nulls |= np.isnan(result)
    return arrays.from_masked(values, result, nulls)


def _narrowed(result: Array, dtype: np.dtype[Any]) -> Array:
    """In `dtype`, if that holds the values. Stock compares integers as floats, which is slower."""
    if dtype.kind not in "iu" or result.dtype.kind != dtype.kind or result.dtype == dtype:
        by_stock: Array = frames.maybe_downcast_to_dtype(result, dtype)
        return by_stock
    narrow = result.astype(dtype)
    return narrow if np.array_equal(narrow, result) else result


def _compute(block: _Block, dtype: np.dtype[Any], ddof: int) -> Array:
    """The result in the dtype that stock computes in."""
    how = block.how
    if how == "median":
        result = block.new_result(np.float64)
        for view, out in zip(block.columns, result, strict=True):
            engine.median(block.groups, view, out)
        return result
    reduction = _ARITHMETIC[how][0 if dtype.kind != "f" else 1 if dtype.itemsize < 8 else 2]
    if reduction in (Reduction.SUM_INT, Reduction.PRODUCT_INT):
        return block.reduce(reduction, np.int64 if dtype.kind == "i" else np.uint64)
    result = block.reduce(reduction, "f4" if reduction.name.endswith("F32") else "f8", ddof)
    if how == "std":
        with np.errstate(all="ignore"):
            np.sqrt(result, out=result)
    return result


def _calculate_times(block: _Block, data: Array, ddof: int) -> Values:
    if block.how == "sum":
        if (np.abs(block.reduce(Reduction.SUM_F64, np.float64)) > 2.0**62).any():
            decline(Kind.DATA, "a sum of durations that may overflow")
        result = block.reduce(Reduction.SUM_INT)
        if block.min_count > 0:
            result[block.has_fewer(block.min_count)] = NAT
    else:
        # Stock looks for NaT among floats, where its 512 neighbours round to it.
        block.columns = [(Numbers(view[0][0], NAT + 513),) for view in block.columns]
        result = _compute(block, np.dtype(np.float64), ddof)
        result = frames.maybe_downcast_to_dtype(result, np.dtype("M8[ns]"))
    if block.how == "std":
        return arrays.durations(block.shaped(result.view(data.dtype.str.replace("M", "m"))))
    return arrays.from_numpy(block.values, block.shaped(result.view(data.dtype)))

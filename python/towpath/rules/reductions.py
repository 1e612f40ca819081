"""Sums, means, spreads, extremes and counts of a Series, or of a frame's block along either axis.

The bits of a sum depend on the memory order of the array that NumPy is given: the block itself, or
the copy in C order that stock makes to blank its NaNs. A result that is not finite declines, since
NumPy may have warned on the way to it.
"""

from typing import Any

import numpy as np

from towpath.compat import statistics
from towpath.compat.arrays import Array
from towpath.rules.rule import MIN_ROWS_TO_COPY, Kind, decline, pass_on, replaces
from towpath.rules.summaries import Tally, has_negative_zero, is_pairwise, shows_nan, tally

NANOPS = "pandas.core.nanops"
_LONG_LINE = 2000  # Repays a call from Python.
_SHORT_LINE = 8  # Costs less to add than to tally.


def lines_of(values: Array, axis: int | None, skipna: object, mask: object, kinds: str) -> Array:
    """The numbers as a matrix, with a row for each result."""
    if type(values) is not np.ndarray or values.dtype.kind not in kinds:
        pass_on()
    if values.dtype.char in "eg" or not values.size or not values.dtype.isnative:
        decline(Kind.DTYPE, f"a statistic of dtype {values.dtype}, or of nothing")
    if skipna is not True or mask is not None:
        decline(Kind.ARGUMENT, "skipna=False, or nullable values")
    if np.geterr()["under"] != "ignore":
        decline(Kind.SETTING, "NumPy set to report underflow")
    if values.ndim == 1 and axis is None:
        return values[np.newaxis]
    if values.ndim != 2 or axis not in (0, 1):
        decline(Kind.ARGUMENT, "a statistic of both axes at once")
    return values if axis else values.T


def require_no_bottleneck() -> None:
    if statistics.uses_bottleneck():
        decline(Kind.SETTING, "bottleneck, which does the work in stock")


def finish(results: Array, missing: Array, axis: int | None) -> Any:
    """With NaN where a line has too few numbers, and as a scalar for a Series."""
    if not (np.isfinite(results) | missing).all():
        decline(Kind.DATA, "a statistic that is not finite")
    if axis is None and missing[0]:
        decline(Kind.SIZE, "too few numbers")
    if missing.any():
        results[missing] = np.nan
    return results[0] if axis is None else results


def _is_pairwise_in_copy(lines: Array, axis: int | None) -> bool:
    return axis != 0 or 1 in lines.shape


def _sums(lines: Array, axis: int | None) -> tuple[Array, Array]:
    in_place, in_copy = is_pairwise(lines), _is_pairwise_in_copy(lines, axis)
    if in_place == in_copy or not shows_nan(lines):
        sums, counts = tally(lines, Tally.SUM, in_place)
        if in_place == in_copy or counts.min() == lines.shape[1]:
            return sums, counts
    return tally(lines, Tally.SUM, in_copy)


@replaces(f"{NANOPS}:nansum", rows="values.size", min_rows=MIN_ROWS_TO_COPY)
def total(
    values: Array,
    *,
    axis: int | None = None,
    skipna: bool = True,
    min_count: int = 0,
    mask: Array | None = None,
) -> Any:
    lines = lines_of(values, axis, skipna, mask, "bf")
    if type(min_count) is not int:
        decline(Kind.ARGUMENT, "a min_count that is not an int")
    if lines.dtype.kind == "f":
        is_few_columns = 1 < lines.shape[1] < _SHORT_LINE and lines.strides[0] == lines.itemsize
        is_one_run = len(lines) == 1 and lines.flags.c_contiguous
        if (is_few_columns or (is_one_run and lines.itemsize == 4)) and not shows_nan(lines):
            decline(Kind.DTYPE, "a sum without nulls of float32, or across a few columns")
        sums, counts = _sums(lines, axis)
        return finish(sums, counts < min_count, axis)
    if min_count > 0 or not lines.flags.c_contiguous or len(lines) > 1 + lines.size // _LONG_LINE:
        decline(Kind.SIZE, "bools in short or scattered lines, or with a min_count")
    counts = np.array([np.count_nonzero(line) for line in lines], np.int64)
    return counts[0] if axis is None else counts


@replaces(f"{NANOPS}:nanmean", rows="values.size", min_rows=MIN_ROWS_TO_COPY)
def mean(
    values: Array, *, axis: int | None = None, skipna: bool = True, mask: Array | None = None
) -> Any:
    sums, counts = _sums(lines_of(values, axis, skipna, mask, "f"), axis)
    with np.errstate(all="ignore"):
        return finish(sums / counts.astype(sums.dtype), counts == 0, axis)


@replaces(f"{NANOPS}:nanvar", rows="values.size", min_rows=MIN_ROWS_TO_COPY)
def variance(
    values: Array,
    *,
    axis: int | None = None,
    skipna: bool = True,
    ddof: int = 1,
    mask: Array | None = None,
) -> Any:
    lines = lines_of(values, axis, skipna, mask, "iuf")
    require_no_bottleneck()
    if lines.dtype == np.float32 or type(ddof) is not int or not 0 <= ddof < 2**31:
        decline(Kind.DTYPE, "the variance of float32, or an unusual ddof")
    pairwise = _is_pairwise_in_copy(lines, axis) if lines.dtype.kind == "f" else is_pairwise(lines)
    lines = lines.astype(np.float64, copy=False)
    sums, counts = tally(lines, Tally.SUM, pairwise)
    if not np.isfinite(sums).all():
        decline(Kind.DATA, "a statistic that is not finite")
    squares, _ = tally(lines, Tally.SQUARES, pairwise, sums / np.maximum(counts, 1))
    return finish(squares / np.maximum(counts - ddof, 1), counts <= ddof, axis)


@replaces(f"{NANOPS}:nanstd", rows="values.size", min_rows=MIN_ROWS_TO_COPY)
def deviation(
    values: Array,
    *,
    axis: int | None = None,
    skipna: bool = True,
    ddof: int = 1,
    mask: Array | None = None,
) -> Any:
    return np.sqrt(variance(values, axis=axis, skipna=skipna, ddof=ddof, mask=mask))


def _replace_extreme(name: str, kind: Tally) -> None:
    @replaces(f"{NANOPS}:{name}", rows="values.size", min_rows=MIN_ROWS_TO_COPY)
    def extreme(
        values: Array, *, axis: int | None = None, skipna: bool = True, mask: Array | None = None
    ) -> Any:
        lines = lines_of(values, axis, skipna, mask, "f")
        require_no_bottleneck()
        found, counts = tally(lines, kind, is_pairwise(lines))
        if not found.all() and has_negative_zero(lines):
            decline(Kind.DATA, "an extreme that may be either 0.0 or -0.0")
        return finish(found, counts == 0, axis)


_replace_extreme("nanmin", Tally.LOWEST)
_replace_extreme("nanmax", Tally.HIGHEST)

"""NumPy's reductions: its own loops along an axis, and fused passes for `var` and the NaN kinds."""

from typing import Any

import numpy as np

from towpath import _engine
from towpath.compat.ndarrays import Array
from towpath.rules import summaries
from towpath.rules.numpy_inputs import (
    Axis,
    axes_of,
    lines_of,
    require_finite,
    require_flags,
    require_plain,
    shape_without,
    shaped,
    without_warnings,
)
from towpath.rules.numpy_loops import merging_of
from towpath.rules.rule import Kind, decline
from towpath.rules.scope import in_stock
from towpath.rules.summaries import Tally


@in_stock()
def reduce(ufunc: np.ufunc, a: Array, axis: Axis = None, keepdims: bool = False) -> Any:
    lines, shape = _lines(a, axis, keepdims, "biuf")
    if ufunc is np.add and a.dtype.kind == "b" and len(lines) == 1:
        return shaped(np.array([np.count_nonzero(lines)], np.intp), shape)
    if ufunc.resolve_dtypes((None, a.dtype, None), reduction=True)[0].char != a.dtype.char:
        decline(Kind.DTYPE, f"a reduction that casts values of dtype {a.dtype}")
    return shaped(_reduce_lines(ufunc, lines), shape)


@without_warnings()
def var(
    a: Array, axis: Axis = None, ddof: int = 0, keepdims: bool = False, *, skip_nan: bool = False
) -> Any:
    lines, shape = _lines(a, axis, keepdims, "f")
    if type(ddof) is not int or not 0 <= ddof < lines.shape[1]:
        decline(Kind.ARGUMENT, "an unusual ddof")
    if skip_nan:
        sums, counts = _sums_of_numbers(lines)
    else:
        sums, counts = _reduce_lines(np.add, lines), np.array(lines.shape[1], np.intp)
    if counts.min() <= ddof:
        decline(Kind.DATA, "too few numbers")
    centres = _divide(sums, counts).astype(np.float64)
    pairwise = summaries.is_pairwise(lines)
    squares, _ = summaries.tally(lines, Tally.SQUARES, pairwise, centres)
    return shaped(_divide(squares, counts - ddof), shape)


@without_warnings()
def nansum(a: Array, axis: Axis = None, keepdims: bool = False) -> Any:
    lines, shape = _lines(a, axis, keepdims, "f")
    return shaped(_sums_of_numbers(lines)[0], shape)


@without_warnings()
def nanmean(a: Array, axis: Axis = None, keepdims: bool = False) -> Any:
    lines, shape = _lines(a, axis, keepdims, "f")
    return shaped(_divide(*_sums_of_numbers(lines)), shape)


def _lines(a: Array, axis: Axis, keepdims: bool, kinds: str) -> tuple[Array, tuple[int, ...]]:
    require_plain(a, kinds)
    require_flags(keepdims)
    if not a.flags.forc and a.ndim > 1:
        decline(Kind.DATA, "an array with gaps")
    axes = axes_of(a, axis)
    lines = lines_of(a, axes)
    if a.dtype.kind == "f" and summaries.is_pairwise(lines):
        summaries.require_one_pairwise_sum(lines.shape[1])
    return lines, shape_without(a, axes, keepdims)


def _reduce_lines(ufunc: np.ufunc, lines: Array) -> Array:
    code, along = lines.dtype.char, summaries.is_pairwise(lines)
    if ufunc.identity is None:
        totals, lines = lines[:, 0].copy(), lines[:, 1:]
    else:
        totals = np.full(len(lines), ufunc.identity, lines.dtype)
    types = f"{code}{code}->{code}"
    number, merging = ufunc.types.index(types), merging_of(ufunc, types)
    if _engine.reduce_lines(ufunc, number, merging, lines, along, totals):
        decline(Kind.DATA, "a floating-point error, which stock reports")
    return totals


def _sums_of_numbers(lines: Array) -> tuple[Array, Array]:
    sums, counts = summaries.tally(lines, Tally.SUM, summaries.is_pairwise(lines))
    require_finite(sums)
    return sums, counts


def _divide(sums: Array, counts: Array) -> Array:
    """In float64, and then rounded to the sums' type."""
    require_finite(sums)
    quotients: Array = (sums / counts).astype(sums.dtype)
    return quotients

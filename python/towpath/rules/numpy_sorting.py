"""NumPy's `sort` and `argsort`.

Sorted numbers are the same however they were sorted, but for the signs of zeros and the bits of
NaNs. Short lines are given whole to NumPy's own function, so there even those are stock's.
"""

import math

import numpy as np

from towpath import _engine
from towpath.compat.ndarrays import Array, numbers
from towpath.rules import engine
from towpath.rules.engine import Trend
from towpath.rules.numpy_inputs import Axis, as_bits, axes_of, lines_of, require_plain, sample_rows
from towpath.rules.rule import MIN_ROWS_TO_COPY, Kind, decline
from towpath.rules.scope import in_stock
from towpath.rules.summaries import has_negative_zero

_RUN = 16
_FEATURES = np.show_config("dicts").get("SIMD Extensions", {})
_NARROWEST_FOR_VECTORS = 2 if "AVX512_ICL" in _FEATURES.get("found", ()) else 4


@in_stock()
def sort(a: Array, axis: int | None = -1, stable: bool = False) -> Array:
    a, axes = _along(a, axis)
    out = np.empty_like(a)
    lines, out_lines = lines_of(a, axes), lines_of(out, axes)
    if _are_short(lines):
        stable = stable and not _suit_vector_sort(lines)
        _engine.sort_lines(as_bits(lines), a.dtype.num, stable, False, as_bits(out_lines))
    elif len(lines) == 1:
        _sort_line(lines[0], stable, out_lines[0])
    else:
        for line, out_line in zip(lines, out_lines, strict=True):
            out_line[:] = _sort_line(line, stable, np.empty_like(line))
    return out


@in_stock()
def argsort(a: Array, axis: int | None = -1) -> Array:
    """The stable order."""
    a, axes = _along(a, axis)
    if a.ndim == 1:
        return _order(a)
    out = np.empty(a.shape, np.intp)
    lines, out_lines = lines_of(a, axes), lines_of(out, axes)
    if _are_short(lines):
        _engine.sort_lines(as_bits(lines), a.dtype.num, True, True, out_lines)
    else:
        for line, out_line in zip(lines, out_lines, strict=True):
            out_line[:] = _order(line)
    return out


@in_stock()
def argsort_distinct(a: Array, axis: int | None = -1) -> Array:
    """The order of the default sort, which for ties depends on the processor."""
    a, _ = _along(a, axis)
    if a.ndim > 1:
        decline(Kind.ARGUMENT, "an unstable sort along an axis")
    # Runs of neighbours show both ties that lie together and common ones.
    gap = max(math.isqrt(len(a)) // 2, _RUN)
    sample = a[: len(a) - len(a) % gap].reshape(-1, gap)[:, :_RUN].ravel()
    for values in sample, a:
        rows, has_ties = engine.sort_rows([numbers(values)], [True], nulls_first=False)
        if has_ties or np.count_nonzero(np.isnan(values[rows[-2:]])) > 1:
            decline(Kind.DATA, "ties in an unstable sort")
    return rows


def wants_radix(a: Array) -> bool:
    """Whether NumPy has no vector sort for it, so that its stable one, a radix sort, is quicker."""
    return a.itemsize < _NARROWEST_FOR_VECTORS


def require_one_pattern(nans: Array) -> None:
    if (as_bits(nans) != as_bits(nans)[0]).any():
        decline(Kind.DATA, "NaNs with different bits, whose order is open")


def require_one_zero(values: Array) -> None:
    if has_negative_zero(values):
        decline(Kind.DATA, "-0.0, whose place among the zeros is open")


def _along(a: Array, axis: Axis) -> tuple[Array, list[int]]:
    require_plain(a, "iufmM")
    if type(axis) is tuple:
        decline(Kind.ARGUMENT, "an axis that is not one of the array's")
    return (a.ravel(), [0]) if axis is None else (a, axes_of(a, axis))


def _are_short(lines: Array) -> bool:
    return len(lines) > 1 and lines.shape[1] < MIN_ROWS_TO_COPY


def _suit_vector_sort(lines: Array) -> bool:
    """Whether NumPy's default sort gives what its stable one does, and sooner."""
    if lines.dtype.kind not in "iuf" or lines.itemsize < 4:
        return False
    sample = lines[:: 1 + len(lines) // _RUN, :256]
    falls = sample[:, 1:] < sample[:, :-1]
    if not falls.size // 8 < np.count_nonzero(falls) < falls.size - falls.size // 8:
        return False  # Runs that are in order, which the stable sort only merges.
    return lines.dtype.kind != "f" or not (has_negative_zero(lines) or np.isnan(lines.max()))


def _require_work(values: Array) -> None:
    """Stock's stable sort is a radix sort of narrow integers, and a merge of runs for the rest."""
    if values.itemsize < 4:
        decline(Kind.DTYPE, "a stable sort of narrow integers, which is quick in stock")
    rows = sample_rows(len(values))[:-1]
    turns = np.count_nonzero(values[rows] > values[rows + 1])
    is_in_runs = len(rows) > 1000 and min(turns, len(rows) - turns) < len(rows) // 500
    if is_in_runs and engine.trend(numbers(values))[0] is Trend.UNORDERED:
        decline(Kind.DATA, "long runs that are in order, which stock merges")


def _order(values: Array) -> Array:
    _require_work(values)
    return engine.sort_rows([numbers(values)], [True], nulls_first=False)[0]


def _sort_line(values: Array, stable: bool, out: Array) -> Array:
    if stable:
        _require_work(values)
    else:
        require_one_zero(values)
    is_time = values.dtype.kind in "mM"
    plain = values.view(np.int64) if is_time else values
    if (trend := engine.trend(numbers(plain))[0]) is not Trend.UNORDERED:
        out[:] = values if trend is Trend.RISING else values[::-1]
    else:
        _engine.sort_values(numbers(plain), plain.dtype.num, wants_radix(values), as_bits(out))
    if is_time and np.isnat(out[0]):  # The lowest integer, which goes last.
        out[:] = np.roll(out, -np.count_nonzero(np.isnat(out)))
    if values.dtype.kind == "f":
        _settle_floats(values, stable, out)
    return out


def _settle_floats(values: Array, stable: bool, out: Array) -> None:
    """The engine leaves the NaNs last, and may have mixed up their bits and the zeros' signs."""
    zero = out.dtype.type(0)
    if stable:
        zeros = out[out.searchsorted(zero) : out.searchsorted(zero, "right")]
        if len(zeros):
            zeros[:] = values[values == 0]
        if np.isnan(out[-1]):
            out[out.searchsorted(out[-1]) :] = values[np.isnan(values)]
    elif np.isnan(out[-1]) and len(out) > 1:
        # A vector sort gives them all its own bits, but only if it has two items to sort.
        nans = out[out.searchsorted(out[-1]) :]
        nans[:] = np.sort(np.append(nans, zero))[1:]
        require_one_pattern(nans)

"""`median` and `quantile` of a Series, or of a frame's block. `describe` and `qcut` end here too.

The engine finds the two numbers around each quantile, and NumPy's own steps go between them.
"""

from typing import Any

import numpy as np

from towpath import _engine
from towpath.compat.arrays import Array
from towpath.rules.reductions import NANOPS, finish, lines_of, require_no_bottleneck
from towpath.rules.rule import Kind, decline, replaces
from towpath.rules.window_engine import has_negative_zero

_NEIGHBOURS = np.dtype([("place", "f8"), ("low", "f8"), ("high", "f8")])
_EXACT = 2**53  # A float64 holds every integer below this.
_SAMPLE_STEP = 2003  # A prime, which few patterns share.
_ROUNDINGS: dict[str, Any] = {"lower": np.floor, "higher": np.ceil, "nearest": np.around}


def _require_variety(lines: Array) -> None:
    sample = np.sort(lines[0, ::_SAMPLE_STEP])
    eighth = len(sample) // 8
    if len(lines) == 1 and eighth > 1 and sample[eighth] == sample[-1 - eighth]:
        decline(Kind.DATA, "mostly one value, which no bucket narrows down")


def _neighbours(lines: Array, shares: Array) -> tuple[Array, Array, Array]:
    """Each with a row for each line, and a column for each share."""
    order = np.argsort(shares)
    found = np.empty((len(lines), len(shares)), _NEIGHBOURS)
    _engine.find_neighbours(lines.astype(np.float64, copy=False), shares[order], found)
    if len(shares) > 1:
        found = found.take(np.argsort(order), axis=1)
    return found["place"], found["low"], found["high"]


@replaces(f"{NANOPS}:nanmedian", rows="values.size")
def median(
    values: Array, *, axis: int | None = None, skipna: bool = True, mask: Array | None = None
) -> Any:
    lines = lines_of(values, axis, skipna, mask, "iuf")
    require_no_bottleneck()
    _require_variety(lines)
    place, low, high = (part[:, 0] for part in _neighbours(lines, np.array([0.5])))
    dtype = lines.dtype if lines.dtype.kind == "f" else np.float64
    high = np.where(place == np.floor(place), low, high)
    with np.errstate(all="ignore"):  # NumPy's sum starts from 0, and so is never -0.0.
        medians = (0 + low.astype(dtype) + high.astype(dtype)) / 2
    return finish(medians, np.isnan(low), axis)


def _between(place: Array, low: Array, high: Array, interpolation: str) -> Array:
    if interpolation in _ROUNDINGS:
        return np.where(_ROUNDINGS[interpolation](place) > place, high, low)
    fraction: Array = place - np.floor(place)
    if interpolation == "midpoint":
        fraction = np.ceil(fraction) / 2
    with np.errstate(all="ignore"):
        gap = high - low
        result: Array = np.where(fraction < 0.5, low + gap * fraction, high - gap * (1 - fraction))
    return result


@replaces("pandas.core.array_algos.quantile:_nanquantile", rows="values.size")
def quantiles(
    values: Array, qs: Array, *, na_value: object, mask: Array, interpolation: str
) -> Array:
    lines = lines_of(values, 1, True, None, "iuf")
    if interpolation not in ("linear", "midpoint", *_ROUNDINGS):
        decline(Kind.ARGUMENT, "an unknown interpolation")
    is_flat = type(qs) is np.ndarray and qs.dtype == np.float64 and qs.ndim == 1 and len(qs)
    if not is_flat or not ((qs >= 0) & (qs <= 1)).all():
        decline(Kind.ARGUMENT, "quantiles that are not floats from 0 to 1")
    _require_variety(lines)
    has_nulls, is_float = mask.any(), values.dtype.kind == "f"
    # A nullable array has a mask of its own, and may hold NaN beside it.
    if not is_float and has_nulls:
        lines = np.where(mask, np.nan, lines)
    elif is_float and not np.array_equal(mask, np.isnan(values)):
        decline(Kind.DTYPE, "nullable floats")

    place, low, high = _neighbours(lines, qs)
    missing = np.isnan(low)
    if not is_float and not (np.maximum(-low, high) < _EXACT).all():
        decline(Kind.DATA, "a quantile of integers that is missing or too large")
    if not (low.all() and high.all()) and has_negative_zero(values):
        decline(Kind.DATA, "a quantile that may be either 0.0 or -0.0")
    result = _between(place, low.astype(values.dtype), high.astype(values.dtype), interpolation)
    result = finish(result, missing, axis=1).T
    if not has_nulls:
        return np.ascontiguousarray(result)
    narrowed: Array = result.astype(values.dtype)
    return narrowed if is_float or (result == narrowed).all() else result

"""The engine's ops on the lines of a matrix, with NumPy's arithmetic. Nothing here needs pandas."""

from enum import IntEnum
from typing import Any

import numpy as np

from towpath import _engine
from towpath.compat.ndarrays import Array
from towpath.rules.rule import Kind, decline

EXACT = 2**53  # A float64 holds every integer below this.

_TALLY = np.dtype([("value", "f8"), ("count", "i8")])
_NEIGHBOURS = np.dtype([("count", "i8"), ("place", "f8"), ("low", "f8"), ("high", "f8")])
_SAMPLE_STEP = 2003  # A prime, which few patterns share.
_SUMS_BY_BUFFER = np.lib.NumpyVersion(np.__version__) < "2.3.0"
_ROUNDINGS: dict[str, Any] = {"lower": np.floor, "higher": np.ceil, "nearest": np.around}
INTERPOLATIONS = ("linear", "midpoint", *_ROUNDINGS)


class Tally(IntEnum):
    SUM = 0
    SQUARES = 1
    LOWEST = 2
    HIGHEST = 3


def require_one_pairwise_sum(length: int) -> None:
    if _SUMS_BY_BUFFER and length > np.getbufsize():
        decline(Kind.VERSION, "a NumPy before 2.3, which sums a buffer at a time")


def tally(
    lines: Array, kind: Tally, pairwise: bool, centres: Array | None = None
) -> tuple[Array, Array]:
    """Each line's summary, and how many of its numbers are not NaN."""
    if pairwise and kind is Tally.SUM:
        require_one_pairwise_sum(lines.shape[1])
    out = np.empty(len(lines), _TALLY)
    _engine.summarize(lines, kind, pairwise, centres, out)
    return out["value"].astype(lines.dtype), out["count"]


def is_pairwise(lines: Array) -> bool:
    if len(lines) == 1 or lines.shape[1] == 1:
        return True
    apart, stride = lines.strides
    if min(apart, stride) <= 0 or apart == stride:
        decline(Kind.DATA, "a block whose rows are reversed or repeated")
    return bool(stride < apart)


def shows_nan(lines: Array) -> bool:
    """In a sample."""
    return bool(np.isnan(lines[:: 1 + len(lines) // 64, :1024]).any())


def has_negative_zero(values: Array) -> bool:
    """Which zero is a quantile then depends on how the values were sorted."""
    if values.dtype.kind != "f":
        return False
    bits = values.view(f"i{values.itemsize}")
    return bool(bits.min() == np.iinfo(bits.dtype).min)


def require_variety(lines: Array) -> None:
    sample = np.sort(lines[0, ::_SAMPLE_STEP])
    eighth = len(sample) // 8
    if len(lines) == 1 and eighth > 1 and sample[eighth] == sample[-1 - eighth]:
        decline(Kind.DATA, "mostly one value, which no bucket narrows down")


def neighbours(lines: Array, shares: Array) -> tuple[Array, Array, Array, Array]:
    """Counts, places, lows and highs, each with a row for each line and a column for each share."""
    order = np.argsort(shares)
    found = np.empty((len(lines), len(shares)), _NEIGHBOURS)
    _engine.find_neighbours(lines.astype(np.float64, copy=False), shares[order], found)
    if len(shares) > 1:
        found = found.take(np.argsort(order), axis=1)
    return found["count"], found["place"], found["low"], found["high"]


def medians(lines: Array) -> tuple[Array, Array]:
    """Of the numbers in each line that are not NaN, and how many those are."""
    counts, place, low, high = (part[:, 0] for part in neighbours(lines, np.array([0.5])))
    dtype = lines.dtype if lines.dtype.kind == "f" else np.float64
    high = np.where(place == np.floor(place), low, high)
    with np.errstate(all="ignore"):  # NumPy's sum starts from 0, and so is never -0.0.
        return (0 + low.astype(dtype) + high.astype(dtype)) / 2, counts


def between(place: Array, low: Array, high: Array, interpolation: str, weak: bool = False) -> Array:
    """If `weak`, the share was a Python float, which does not widen the numbers' type."""
    if interpolation in _ROUNDINGS:
        return np.where(_ROUNDINGS[interpolation](place) > place, high, low)
    fraction: Array = place - np.floor(place)
    if interpolation == "midpoint":
        fraction = np.ceil(fraction) / 2
    dtype = np.result_type(low, 1.0 if weak else fraction)
    with np.errstate(all="ignore"):
        gap = high - low
        rising, falling = gap * fraction.astype(dtype), gap * (1 - fraction).astype(dtype)
        result: Array = np.where(fraction < 0.5, low + rising, high - falling)
    return result

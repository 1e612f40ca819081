"""NumPy's `histogram`, `median` and `quantile`."""

from typing import Any

import numpy as np

from towpath import _engine
from towpath.compat.ndarrays import Array, numbers
from towpath.rules import numpy_reductions, summaries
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
from towpath.rules.rule import Kind, decline

_MOST_EVEN_BINS = 2**20
_NARROWS_SHARES = np.lib.NumpyVersion(np.__version__) < "2.4.1"


@without_warnings()
def histogram(
    a: Array, bins: Any = 10, range: Any = None, density: bool | None = None
) -> tuple[Array, Array]:
    require_plain(a, "iuf")
    require_flags(density is None or density)
    flat = a.ravel()
    edges = _even_edges(flat, bins, range) if type(bins) in (int, np.intp) else _given_edges(bins)
    bounds = np.array(edges, np.float64)
    if flat.dtype.kind != "f" or edges.dtype.kind != "f":
        _require_exact(bounds[np.isfinite(bounds)])
    counts = np.empty(len(edges) - 1, np.intp)
    _engine.count_bins(numbers(flat), bounds, counts)
    return counts / np.diff(edges).astype(float) / counts.sum() if density else counts, edges


def _given_edges(bins: Any) -> Array:
    is_listed = type(bins) in (list, tuple, range) and all(map(np.isscalar, bins))
    if type(bins) is not np.ndarray and not is_listed:
        decline(Kind.ARGUMENT, "bins that are neither a count nor a list of edges")
    edges = np.asarray(bins)
    require_plain(edges, "iuf")
    if edges.ndim != 1 or len(edges) < 2 or not (edges[:-1] <= edges[1:]).all():
        decline(Kind.ARGUMENT, "bins that do not rise")
    return edges


def _even_edges(flat: Array, count: int, limits: Any) -> Array:
    """Stock guesses each bin and corrects it by one, which is enough but for narrow ones."""
    if limits is None:
        ends = np.array([numpy_reductions.reduce(end, flat) for end in (np.minimum, np.maximum)])
    else:
        ends = flat[:1]
        types = set(map(type, limits)) if type(limits) in (tuple, list) else {object}
        if not types <= {int, float} and types not in ({np.float64}, {np.int64}, {flat.dtype.type}):
            decline(Kind.ARGUMENT, "a range that is not two numbers of one kind")
    if count > _MOST_EVEN_BINS:
        decline(Kind.SIZE, "over a million bins")
    try:
        edges = np.histogram_bin_edges(ends, count, limits)
    except (ValueError, TypeError, OverflowError):
        decline(Kind.ARGUMENT, "bins or a range that stock refuses")
    if np.diff(edges).min() < 16 * np.spacing(np.abs(edges).max()):
        decline(Kind.ARGUMENT, "bins that are only a few floats wide")
    return edges


@without_warnings()
def median(a: Array, axis: Axis = None, *, skip_nan: bool = False) -> Any:
    lines, shape = _lines(a, axis, skip_nan)
    medians, counts = summaries.medians(lines)
    _require_numbers(lines, counts, skip_nan)
    require_finite(medians)
    return shaped(medians, shape)


@without_warnings()
def quantile(
    a: Array, q: Any, axis: Axis = None, method: str = "linear", *, skip_nan: bool = False
) -> Any:
    """A `q` that is a Python float leaves float32 as it is."""
    is_listed = type(q) in (list, tuple) and all(type(share) in (int, float) for share in q)
    shares = np.asarray(q if is_listed or type(q) in (float, np.float64, np.ndarray) else ())
    is_flat = shares.dtype == np.float64 and shares.ndim < 2 and shares.size
    if not is_flat or not ((shares >= 0) & (shares <= 1)).all():
        decline(Kind.ARGUMENT, "quantiles that are not floats from 0 to 1")
    if type(method) is not str or method not in summaries.INTERPOLATIONS:
        decline(Kind.ARGUMENT, "a method other than linear, lower, higher, midpoint or nearest")
    lines, shape = _lines(a, axis, skip_nan)
    if _NARROWS_SHARES and isinstance(q, float) and a.dtype == np.float32:
        decline(Kind.VERSION, "a NumPy before 2.4.1, which rounds the quantile to float32")
    counts, place, low, high = (part.T for part in summaries.neighbours(lines, shares.ravel()))
    _require_numbers(lines, counts, skip_nan)
    if a.dtype.kind != "f":
        _require_exact(np.maximum(-low, high))
        if (high - low).max() > np.iinfo(a.dtype).max:
            decline(Kind.DATA, "neighbours whose difference overflows")
    elif not (low.all() and high.all()) and summaries.has_negative_zero(a):
        decline(Kind.DATA, "a quantile that may be either 0.0 or -0.0")
    low, high = low.astype(a.dtype), high.astype(a.dtype)
    results = summaries.between(place, low, high, method, weak=type(q) is float)
    require_finite(results)
    return shaped(results, shares.shape + shape)


def _lines(a: Array, axis: Axis, skip_nan: bool) -> tuple[Array, tuple[int, ...]]:
    require_plain(a, "iuf")
    axes = axes_of(a, axis)
    lines = lines_of(a, axes) if len(axes) < a.ndim or a.ndim == 1 else a.ravel("K")[np.newaxis]
    summaries.require_variety(lines)
    if not skip_nan and summaries.shows_nan(lines):
        decline(Kind.DATA, "NaN, whose bits stock picks")
    return lines, shape_without(a, axes)


def _require_numbers(lines: Array, counts: Array, skip_nan: bool) -> None:
    if counts.min() < (1 if skip_nan else lines.shape[1]):
        decline(Kind.DATA, "NaN, whose bits stock picks")


def _require_exact(values: Array) -> None:
    if (np.abs(values) >= summaries.EXACT).any():
        decline(Kind.DATA, "integers from 2**53 up")

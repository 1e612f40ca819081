"""The rules beneath NumPy's functions. Where versions differ, a target has a rule for each.

A private helper is replaced where there is one, since it sees arrays after `__array_function__`
and conversion. Otherwise the dispatcher goes beneath the public function, which keeps its identity.
"""

import functools
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from towpath import _engine
from towpath._engine import Declined
from towpath.compat.ndarrays import Array
from towpath.rules import engine, numpy_reductions, numpy_sets, numpy_sorting, numpy_statistics
from towpath.rules.numpy_inputs import Axis
from towpath.rules.rule import (
    MIN_ROWS,
    MIN_ROWS_TO_COPY,
    Kind,
    decline,
    pass_on,
    replaces,
    threshold,
)

# Stock reduces a million items in a few hundred microseconds, and a rule costs about thirty.
_MIN_ITEMS_TO_REDUCE = 1_000_000
# Below this stock's vector argsort works in the cache, and a search for ties does not pay.
_MIN_ITEMS_TO_GUESS = 1_000_000
_MIN_ITEMS_TO_SQUARE = 250_000
_MOST_TO_COMPARE = 3  # Stock compares floats with each of a few members, in loops that are split.
_FEWEST_TO_SPLIT = 256
_NO_VALUE: Any = vars(np)["_NoValue"]

_METHODS = "numpy._core._methods"
_SETS = "numpy.lib._arraysetops_impl"
_FUNCTIONS = "numpy.lib._function_base_impl"
_NAN_FUNCTIONS = "numpy.lib._nanfunctions_impl"

_beneath = functools.partial(replaces, rows="a", size=_engine.array_size, min_rows=MIN_ROWS_TO_COPY)


def _values(thing: Any) -> Any:
    """A Series or an Index as the array that NumPy would make of it. Anything else as it is."""
    pandas = sys.modules.get("pandas")
    is_column = type(thing) in (getattr(pandas, "Series", None), getattr(pandas, "Index", None))
    return thing.to_numpy() if is_column and isinstance(thing.dtype, np.dtype) else thing


def _size(thing: object) -> int | None:
    return _engine.array_size(thing if type(thing) is np.ndarray else _values(thing))


def _gains_nothing() -> None:
    """Passes on, unless the thresholds are at zero."""
    if threshold(1):
        pass_on()


def _require_threads() -> None:
    """For a rule that only shares out NumPy's own work."""
    if _engine.get_threads() == 1:
        _gains_nothing()


# Sorting


def _is_stable(kind: object, stable: object) -> bool:
    if kind is None and (stable is None or type(stable) is bool):
        return bool(stable)
    if stable is not None or type(kind) is not str:
        decline(Kind.ARGUMENT, "an unusual kind of sort")
    if kind not in ("stable", "mergesort", "quicksort"):
        decline(Kind.ARGUMENT, "an unusual kind of sort")
    return kind != "quicksort"


@_beneath("numpy:sort", name="numpy.sort", without=("order", "descending"))
@_beneath("numpy:sort", name="numpy.sort", without=("order",))
def sort(a: Array, axis: int | None = -1, kind: Any = None, *, stable: Any = None) -> Array:
    is_stable = _is_stable(kind, stable)
    if not is_stable and a.dtype.kind in "iuf" and not numpy_sorting.wants_radix(a):
        _require_threads()
    return numpy_sorting.sort(a, axis, is_stable)


@_beneath("numpy:argsort", name="numpy.argsort", without=("order", "descending"))
@_beneath("numpy:argsort", name="numpy.argsort", without=("order",))
def argsort(a: Array, axis: int | None = -1, kind: Any = None, *, stable: Any = None) -> Array:
    if _is_stable(kind, stable):
        return numpy_sorting.argsort(a, axis)
    if a.size < threshold(_MIN_ITEMS_TO_GUESS):
        pass_on()
    return numpy_sorting.argsort_distinct(a, axis)


def sort_in_place(a: Array, stable: bool) -> Array:
    return sort(a, stable=stable)


def reorder(a: Array, rows: Array | None) -> Array:
    if rows is None:
        return numpy_sorting.argsort(a)
    return engine.take(rows, numpy_sorting.argsort(engine.take(a, rows)))


# Sets


@_beneath(f"{_SETS}:_unique1d", name="numpy.unique", rows="ar", min_rows=MIN_ROWS)
def unique(
    ar: Array,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    *,
    equal_nan: bool = True,
    inverse_shape: Any = None,
    axis: int | None = None,
    sorted: bool = True,
) -> tuple[Array, ...]:
    if axis is not None or inverse_shape != ar.shape:
        decline(Kind.ARGUMENT, "the argument axis")
    if return_index or return_inverse or return_counts:
        found = numpy_sets.unique(ar, return_index, return_inverse, return_counts, equal_nan)
        return tuple(found)
    if sorted:
        return (numpy_sets.unique(ar, equal_nan=equal_nan),)
    return (numpy_sets.unique_unsorted(ar, equal_nan),)


@_beneath(f"{_SETS}:_unique1d", name="numpy.unique", rows="ar", min_rows=MIN_ROWS)
def unique_before_2_3(
    ar: Array,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    *,
    equal_nan: bool = True,
    inverse_shape: Any = None,
    axis: int | None = None,
) -> tuple[Array, ...]:
    flags = return_index, return_inverse, return_counts
    return unique(ar, *flags, equal_nan=equal_nan, inverse_shape=inverse_shape, axis=axis)


@_beneath(f"{_SETS}:_isin", name="numpy.isin", rows="ar1", without=("assume_unique", "kind"))
@_beneath(f"{_SETS}:_in1d", name="numpy.isin", rows="ar1", without=("assume_unique", "kind"))
def isin(ar1: Array, ar2: Any, invert: bool = False) -> Array:
    if type(ar2) in (list, tuple, range) and all(map(np.isscalar, ar2)):
        ar2 = np.asarray(ar2)
    if ar1.dtype.kind == "f" and type(ar2) is np.ndarray and ar2.size <= _MOST_TO_COMPARE:
        _gains_nothing()
    return numpy_sets.isin(ar1, _values(ar2), invert).ravel()


# Statistics


@_beneath("numpy:histogram", name="numpy.histogram", size=_size, without=("weights",))
def histogram(a: Any, bins: Any = 10, range: Any = None, density: Any = None) -> Any:
    return numpy_statistics.histogram(_values(a), bins, range, density)


@_beneath(f"{_FUNCTIONS}:_median", name="numpy.median", without=("out", "overwrite_input"))
def median(a: Array, axis: int | None = None) -> Any:
    return numpy_statistics.median(a, axis)


@_beneath(
    f"{_NAN_FUNCTIONS}:_nanmedian1d",
    name="numpy.nanmedian",
    rows="arr1d",
    without=("overwrite_input",),
)
def nanmedian(arr1d: Array) -> Any:
    return numpy_statistics.median(arr1d, skip_nan=True)


@_beneath(
    f"{_FUNCTIONS}:_quantile_ureduce_func",
    name="numpy.quantile",
    without=("out", "overwrite_input"),
)
def quantile(
    a: Array,
    q: Array,
    weights: Array | None,
    axis: int | None = None,
    method: str = "linear",
    weak_q: bool = False,
) -> Any:
    if weights is not None:
        decline(Kind.ARGUMENT, "the argument weights")
    return numpy_statistics.quantile(a, q.item() if weak_q else q, axis, method)


@_beneath(
    f"{_FUNCTIONS}:_quantile_ureduce_func",
    name="numpy.quantile",
    without=("out", "overwrite_input"),
)
def quantile_before_2_4_1(
    a: Array, q: Array, weights: Array | None, axis: int | None = None, method: str = "linear"
) -> Any:
    return quantile(a, q, weights, axis, method)


@_beneath(
    f"{_NAN_FUNCTIONS}:_nanquantile_1d",
    name="numpy.nanquantile",
    rows="arr1d",
    without=("overwrite_input", "weights"),
)
def nanquantile(arr1d: Array, q: Array, method: str = "linear", weak_q: bool = False) -> Any:
    shares = q.item() if weak_q else q
    return numpy_statistics.quantile(arr1d, shares, None, method, skip_nan=True)


# Reductions


def _reduce(ufunc: np.ufunc, a: Array, axis: Axis, dtype: Any, keepdims: bool) -> Any:
    """Where a whole array is passed on, its one long loop is still split."""
    is_logical = ufunc in (np.logical_or, np.logical_and)
    is_whole = axis is None or a.ndim < 2
    if is_whole and (is_logical or a.size < _FEWEST_TO_SPLIT):  # A search often ends at once.
        pass_on()
    if is_whole and a.dtype.kind != "b":
        _require_threads()
    try:
        is_own = dtype is a.dtype or dtype is a.dtype.type
        if dtype is not None and not (is_own and (is_logical or a.dtype.kind != "b")):
            decline(Kind.ARGUMENT, "a dtype other than the array's")
        return numpy_reductions.reduce(ufunc, a, axis, keepdims)
    except Declined:
        if is_whole:
            pass_on()
        raise


def _beneath_method(alias: str, ufunc: np.ufunc, method: str) -> None:
    @_beneath(f"{_METHODS}:{alias}", name=f"ndarray.{method}", min_rows=_MIN_ITEMS_TO_REDUCE)
    def reduce(
        a: Array,
        axis: Axis = 0,
        dtype: Any = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = _NO_VALUE,
        where: Any = True,
    ) -> Any:
        if out is not None or initial is not _NO_VALUE or where is not True:
            pass_on()
        return _reduce(ufunc, a, axis, dtype, keepdims)


def _beneath_reduction(name: str, ufunc: np.ufunc) -> None:
    """The three kinds differ only in their parameters."""

    def total(
        a: Array,
        axis: Axis = None,
        dtype: Any = None,
        out: Any = None,
        keepdims: Any = _NO_VALUE,
        initial: Any = _NO_VALUE,
        where: Any = _NO_VALUE,
    ) -> Any:
        if type(a) is not np.ndarray or out is not None or not initial is where is _NO_VALUE:
            pass_on()
        return _reduce(ufunc, a, axis, dtype, _keeps(keepdims))

    def extreme(
        a: Array,
        axis: Axis = None,
        out: Any = None,
        keepdims: Any = _NO_VALUE,
        initial: Any = _NO_VALUE,
        where: Any = _NO_VALUE,
    ) -> Any:
        return total(a, axis, None, out, keepdims, initial, where)

    def search(
        a: Array,
        axis: Axis = None,
        out: Any = None,
        keepdims: Any = _NO_VALUE,
        *,
        where: Any = _NO_VALUE,
    ) -> Any:
        return total(a, axis, None, out, keepdims, where=where)

    for rule in total, extreme, search:
        _beneath(f"numpy:{name}", name=f"numpy.{name}", min_rows=_MIN_ITEMS_TO_REDUCE)(rule)


for _method, _alias, _ufunc in (
    ("sum", "umr_sum", np.add),
    ("prod", "umr_prod", np.multiply),
    ("min", "umr_minimum", np.minimum),
    ("max", "umr_maximum", np.maximum),
    ("any", "umr_any", np.logical_or),
    ("all", "umr_all", np.logical_and),
):
    _beneath_method(_alias, _ufunc, _method)
    _beneath_reduction(_method, _ufunc)
_beneath_reduction("amin", np.minimum)
_beneath_reduction("amax", np.maximum)


def _keeps(keepdims: Any) -> Any:
    return keepdims is not _NO_VALUE and keepdims


@_beneath(
    f"{_METHODS}:_var",
    name="numpy.var",
    min_rows=_MIN_ITEMS_TO_SQUARE,
    without=("dtype", "out", "where", "mean"),
)
def var(a: Array, axis: Axis = None, ddof: int = 0, keepdims: bool = False) -> Any:
    return numpy_reductions.var(a, axis, ddof, keepdims)


def _skipping_nan(name: str, *without: str) -> Callable[..., Any]:
    without = "dtype", "out", "where", *without
    return _beneath(f"numpy:{name}", name=f"numpy.{name}", size=_size, without=without)


def _floats(a: Any) -> Any:
    """For other numbers stock only calls the function that does not skip NaN."""
    values = _values(a)
    return values if values.dtype.kind == "f" else pass_on()


@_skipping_nan("nansum", "initial")
def nansum(a: Any, axis: Axis = None, keepdims: Any = _NO_VALUE) -> Any:
    return numpy_reductions.nansum(_floats(a), axis, _keeps(keepdims))


@_skipping_nan("nanmean")
def nanmean(a: Any, axis: Axis = None, keepdims: Any = _NO_VALUE) -> Any:
    return numpy_reductions.nanmean(_floats(a), axis, _keeps(keepdims))


@_skipping_nan("nanvar", "mean", "correction")
def nanvar(a: Any, axis: Axis = None, ddof: int = 0, keepdims: Any = _NO_VALUE) -> Any:
    return numpy_reductions.var(_floats(a), axis, ddof, _keeps(keepdims), skip_nan=True)

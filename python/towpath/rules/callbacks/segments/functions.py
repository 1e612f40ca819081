"""The builtins, and the functions of NumPy, pandas and `math`, that a plan may call."""

import datetime as dt
import math
from collections.abc import Callable
from functools import cache, partial
from types import FunctionType
from typing import Any

import numpy as np
import pandas as pd

from towpath.rules.callbacks.segments import (
    listing,
    methods,
    operators,
    reductions,
    selection,
    sequences,
)
from towpath.rules.callbacks.segments.layout import Fold, same, uniform
from towpath.rules.callbacks.segments.values import (
    Frame,
    Labels,
    Listed,
    Record,
    Scalars,
    Value,
    Vector,
    are_exact,
    each,
    is_array,
    is_plain,
    is_scalar,
    kind_of,
    require_date,
    require_numbers,
    truth,
)
from towpath.rules.rule import Kind, decline

Function = Callable[..., Value]

_UFUNCS = (
    *(np.abs, np.fabs, np.sign, np.square, np.sqrt),
    *(np.exp, np.expm1, np.log, np.log1p, np.log2, np.log10),
    *(np.floor, np.ceil, np.sin, np.cos, np.tanh, np.isnan, np.isinf, np.isfinite),
    *(np.maximum, np.minimum),
)
_OF_SCALARS = (
    *(math.sqrt, math.exp, math.log, math.log1p, math.log10, math.floor, math.ceil, math.fabs),
    *(math.isnan, math.isinf, math.isfinite, bool, str),
)
# NumPy leaves these to a Series' own method.
_AS_METHODS = (
    *("sum", "prod", "mean", "min", "max", "argmin", "argmax", "any", "all"),
    *("cumsum", "cumprod"),
)


def _vector(value: Value) -> Vector:
    if not isinstance(value, Vector):
        decline(Kind.FUNCTION, "a function of arrays that is given something else")
    return value


def _array(value: Value) -> Vector:
    return _vector(value).unlabelled()


def _as_array(value: Value, /) -> Value:
    """A list of constant numbers is a constant array."""
    if type(value) in (list, tuple) and set(map(type, value)) <= {int, float}:
        value = np.array(value)
    return value if is_array(value) else _array(value)


def _as_method(name: str, owner: Value, *args: Value, **options: Value) -> Value:
    if "skipna" in options:
        decline(Kind.FUNCTION, "an argument that NumPy lacks")
    return methods.attribute(owner if is_array(owner) else _vector(owner), name).run(
        *args, **options
    )


def _around(a: Value, decimals: Value = 0) -> Value:
    require_numbers(a, kinds="if")
    is_numpy = isinstance(a, Vector) or (isinstance(a, Scalars) and not a.are_python)
    return methods.rounded(a, decimals) if is_numpy else each(np.round, a, decimals)


def _skipping(name: str, value: Value, **options: Value) -> Value:
    """NumPy's `nan` functions do as a Series does, except that they warn of too few values."""
    array = _array(value)
    series = array.view(array.segments, Labels())
    require_numbers(series, kinds="f")
    if name != "sum" and not (series.counts > options.get("ddof", 0)).all():
        decline(Kind.DATA, "a statistic of an empty array")
    return _as_method(name, series, **options)


def _range(value: Value) -> Value:
    array = _array(value)
    require_numbers(array, kinds="if")
    return operators.binary("-", reductions.highest(array), reductions.lowest(array))


def _percentile(a: Value, q: Value) -> Value:
    if type(q) not in (int, float):
        decline(Kind.ARGUMENT, "a quantile that is not a number from 0 to 1")
    return reductions.quantile(_array(a), q / 100)


def _quantile(a: Value, q: Value) -> Value:
    if type(q) is not float:  # NumPy picks an element then.
        decline(Kind.ARGUMENT, "a quantile that is not a number from 0 to 1")
    return reductions.quantile(_array(a), q)


def _present(value: Value) -> Value:
    return selection.without_nulls(_array(value))


def _steps(*args: Value, **options: Value) -> Value:
    are_counts = [isinstance(one, Scalars) and kind_of(one) == "i" for one in args]
    bounds = [
        same(x.values) if is_count else x for x, is_count in zip(args, are_counts, strict=True)
    ]
    return _constant(np.arange, *bounds, **options)


def _average(a: Value, *, weights: Value = None) -> Value:
    array = _array(a)
    if weights is None:
        return reductions.mean(array)
    flat = operators.flattened(weights := _as_array(weights), array)
    require_numbers(weights)
    scales = reductions.float_sum(array.packed, flat)
    if not scales.all():
        raise ZeroDivisionError
    floats = (array.like(one.astype(np.float64, copy=False)) for one in (array.flat, flat))
    products = operators.binary("*", *floats)
    return operators.binary("/", reductions.total(products), Scalars(scales))


@cache
def _has_openblas() -> bool:
    """Another BLAS may round by how its arguments are aligned."""
    return "openblas" in np.show_config("dicts")["Build Dependencies"]["blas"]["name"]


def dot(a: Value, b: Value) -> Value:
    """`np.vecdot` gives each row to the routine of `np.dot`, whose bits depend on strides."""
    a, b = _as_array(a), _as_array(b)
    vectors = [one for one in (a, b) if not is_array(one)]
    constants = [one for one in (a, b) if is_array(one)]
    if not vectors or "f" not in (kind_of(a), kind_of(b)) or not _has_openblas():
        decline(Kind.FUNCTION, "a dot product of constants or integers, or without OpenBLAS")
    if any(one.may_be_strided for one in vectors) or not all(
        x.flags.c_contiguous for x in constants
    ):
        decline(Kind.DATA, "a dot product with a strided array")
    lengths = vectors[0].segments.lengths
    operators.require_aligned(vectors[-1], vectors[0])
    same(lengths)
    rows = (one if is_array(one) else one.flat.reshape(len(lengths), -1) for one in (a, b))
    results = np.vecdot(*(one.astype(np.float64, copy=False) for one in rows))
    if not np.isfinite(results).all() or (lengths[0] == 1 and not results.all()):
        decline(Kind.VERSION, "a dot product whose sign depends on how NumPy was compiled")
    return Scalars(results)


def _differences(a: Value) -> Value:
    array = _array(a)
    require_numbers(array, kinds="if")
    return operators.binary(
        "-", selection.sliced(array, 1, None), selection.sliced(array, None, -1)
    )


def _choose(condition: Value, x: Value, y: Value, /) -> Value:
    require_numbers(_vector(condition), x, y)
    operands = [one.unlabelled() if isinstance(one, Vector) else one for one in (condition, x, y)]
    model, flats = operators.aligned(*operands)
    if any(np.asarray(one).dtype.kind == "i" and np.asarray(one).itemsize < 8 for one in flats):
        decline(Kind.DTYPE, "integers of different widths")
    return model.like(np.where(*flats))


def _clip(a: Value, a_min: Value, a_max: Value) -> Value:
    return _as_method("clip", a, a_min, a_max)


def _length(owner: Value, /) -> Value:
    if isinstance(owner, Listed):
        return listing.apply(len, owner)
    owner = owner.owner if isinstance(owner, selection.Index) else owner
    if isinstance(owner, Vector | Frame):
        return methods.length(owner)
    return len(owner) if type(owner) in (list, tuple) else each(len, owner)


def _extreme(builtin: Function, symbol: str, first: Value, /, *others: Value) -> Value:
    """The first of equals, which beside a NaN depends on the order."""
    if not others and type(first) in (list, tuple) and first:
        first, *others = first
    elif not others:
        vector = _vector(first)
        if not vector.segments.lengths.all() or (vector.counts < vector.segments.lengths).any():
            decline(
                Kind.FUNCTION, f"the builtin {builtin.__name__} of no values, or of missing ones"
            )
        found = reductions.lowest(vector) if builtin is min else reductions.highest(vector)
        return Scalars(found.values, bool(vector.labels) and kind_of(vector) in "bif")
    for other in others:
        if truth(operators.binary(symbol, other, first)):
            first = other
    return first


def _sum(value: Value, /) -> Value:
    """Adds one element after another. Those of a Series are Python's numbers."""
    vector = _vector(value)
    require_numbers(vector)
    if uniform(vector.segments.lengths == 0):
        return 0
    if kind_of(vector) != "f":
        if not reductions.sums_are_exact(vector.segments, vector.values) or not (
            vector.labels or vector.values.dtype in (bool, np.int64)
        ):
            decline(Kind.DATA, "a sum of integers that may overflow")
        return Scalars(reductions.total(vector).values, bool(vector.labels))
    if vector.labels and sum([1e100, 1.0, -1e100]):
        decline(Kind.VERSION, "the builtin sum of floats, which this Python compensates")
    running = sequences.running(Fold.SUM, vector.unlabelled())
    return Scalars(0.0 + selection.item(running, -1).values, bool(vector.labels))


def _truths(name: str, value: Value, /) -> Value:
    return Scalars(_as_method(name, _array(value)).values, are_python=True)


def _convert(builtin: type, value: Value, /) -> Value:
    if isinstance(value, Scalars) and kind_of(value) in "bif" and are_exact(value.values):
        if builtin is float:
            return Scalars(value.values.astype(np.float64, copy=False), are_python=True)
        if (np.abs(value.values) < 2**62).all():
            return Scalars(value.values.astype(np.int64), are_python=True)
    return each(builtin, value)


def _round(number: Value, ndigits: Value = None) -> Value:
    is_numpy = isinstance(number, Scalars) and kind_of(number) == "f" and not number.are_python
    if ndigits is not None and (is_numpy or (isinstance(number, Vector) and number.labels)):
        return methods.rounded(number, ndigits)
    return each(round, number, ndigits)


def _nulls(are_wanted: bool, value: Value, /) -> Value:
    if isinstance(value, Vector):
        return methods.nulls(are_wanted, value)
    if isinstance(value, Scalars):
        return Scalars(np.asarray(pd.isna(value.values)) == are_wanted, are_python=True)
    return each(pd.isna if are_wanted else pd.notna, value)


def _record(data: Value, index: Value = None) -> Value:
    if isinstance(data, Vector) and not data.labels and index is None:
        return _array(data).view(data.segments, Labels(are_places=True))
    if type(data) is dict and index is None:
        index, data = list(data), list(data.values())
    are_listed = type(data) in (list, tuple) and type(index) is list and len(data) == len(index) > 0
    if (
        not are_listed
        or not all(type(one) is str for one in index)
        or not all(map(is_scalar, data))
    ):
        decline(Kind.FUNCTION, "a Series of anything but scalars with text for labels")
    return Record(index, list(data))


def _constant(make: Function, *args: Value, **options: Value) -> Value:
    if not all(map(is_plain, (*args, *options.values()))):
        decline(Kind.FUNCTION, "a constant that is made from these arguments")
    if make is pd.Timestamp:
        require_date(args[0] if args else options.get("ts_input"))
    return make(*args, **options)


_FUNCTIONS: dict[object, Function] = {
    **{one: partial(operators.ufunc, one) for one in _UFUNCS},
    **{one: partial(each, one) for one in _OF_SCALARS},
    **{one: partial(listing.collect, one) for one in (list, tuple, set, frozenset, sorted)},
    **{getattr(np, name): partial(_as_method, name) for name in _AS_METHODS},
    **{
        getattr(np, f"nan{name}"): partial(_skipping, name)
        for name in ("sum", "mean", "median", "min", "max")
    },
    **{
        one: partial(_constant, one)
        for one in (pd.Timestamp, pd.Timedelta, dt.timedelta, np.timedelta64)
    },
    np.amin: partial(_as_method, "min"),
    np.amax: partial(_as_method, "max"),
    np.var: partial(_as_method, "var", ddof=0),
    np.std: partial(_as_method, "std", ddof=0),
    np.nanvar: partial(_skipping, "var", ddof=0),
    np.nanstd: partial(_skipping, "std", ddof=0),
    np.round: _around,
    np.ptp: _range,
    np.median: lambda a: reductions.median(_array(a)),
    np.percentile: _percentile,
    np.quantile: _quantile,
    np.average: _average,
    np.dot: dot,
    np.diff: _differences,
    np.where: _choose,
    np.clip: _clip,
    np.asarray: _as_array,
    np.array: _as_array,
    np.arange: _steps,
    np.nanpercentile: lambda a, q: _percentile(_present(a), q),
    np.nanquantile: lambda a, q: _quantile(_present(a), q),
    np.size: lambda a: methods.length(_vector(a)),
    pd.isna: partial(_nulls, True),
    pd.notna: partial(_nulls, False),
    pd.Series: _record,
    dict: lambda **items: items,
    len: _length,
    min: partial(_extreme, min, "<"),
    max: partial(_extreme, max, ">"),
    sum: _sum,
    any: partial(_truths, "any"),
    all: partial(_truths, "all"),
    abs: partial(operators.unary, "abs"),
    round: _round,
    float: partial(_convert, float),
    int: partial(_convert, int),
}


def _is_original(function: Any) -> bool:
    """The program may have replaced it before this module was imported."""
    if type(function) is FunctionType:
        module = function.__globals__.get("__name__")
    else:
        module = (function if isinstance(function, type) else type(function)).__module__
    return str(module).partition(".")[0] in ("builtins", "datetime", "numpy", "pandas", "towpath")


_BY_IDENTITY = {id(one): compiled for one, compiled in _FUNCTIONS.items() if _is_original(one)}


def compiled(function: object) -> Function:
    if id(function) in _BY_IDENTITY:
        return _BY_IDENTITY[id(function)]
    name = name_of(function)
    if getattr(pd.Series, name, None) is not function:
        decline(Kind.FUNCTION, f"a function that calls {name}")
    return lambda owner, *args, **options: _as_method(name, _series(owner), *args, **options)


def _series(value: Value) -> Vector:
    if not _vector(value).labels:
        decline(Kind.FUNCTION, "a function of arrays that is given something else")
    return _vector(value)


def name_of(function: object) -> str:
    """Runs none of the program's code."""
    has_own = type(function).__module__.partition(".")[0] in ("builtins", "numpy", "towpath")
    return str(getattr(function, "__name__", "") if has_own else "") or type(function).__name__

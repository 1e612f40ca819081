"""The attributes and methods that a compiled function may use."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from towpath.compat import arrays
from towpath.rules.callbacks.segments import (
    listing,
    moving,
    operators,
    ordering,
    reductions,
    selection,
    sequences,
)
from towpath.rules.callbacks.segments.layout import Fold, uniform
from towpath.rules.callbacks.segments.selection import Indexer
from towpath.rules.callbacks.segments.values import (
    NUMBERS,
    Frame,
    Method,
    Scalars,
    Value,
    Vector,
    each,
    integer,
    is_array,
    is_plain,
    is_scalar,
    kind_of,
    require_numbers,
    require_stock,
)
from towpath.rules.rule import Kind, decline

_FIELDS = ("days", "seconds", "year", "quarter", "month", "day", "hour", "minute", "second")
_DT_FIELDS = (*_FIELDS, "weekday", "dayofweek", "day_of_week")
_SCALAR_METHODS = ("total_seconds", "normalize", "date", "weekday", "item", "sum", "mean")
_ACCESSED = {
    "dt": ("total_seconds", "normalize"),
    "str": ("startswith", "endswith", "contains", "len", "lower", "upper", "strip"),
}
_CASTS = (int, float, bool, np.int64, np.float64, "int", "float", "bool", "int64", "float64")
_SYNONYMS = {"div": "/", "divide": "/", "multiply": "*", "subtract": "-", "pow": "**"}
# These take an axis and, as a Series' methods, `skipna`.
_ALONG_AN_AXIS = {"sum", "prod", "mean", "median", "var", "std", "sem", "min", "max", "any", "all"}


@dataclass
class Accessor:
    """`vector.dt` or `vector.str`."""

    name: str
    vector: Vector


def length(owner: Vector | Frame) -> Scalars:
    return Scalars(owner.segments.lengths, are_python=True)


def nulls(are_wanted: bool, vector: Vector) -> Vector:
    return vector.like(np.asarray(pd.isna(vector.flat)) == are_wanted)


def rounded(owner: Value, decimals: Value = 0) -> Value:
    decimals = integer(decimals)
    if isinstance(owner, Vector):
        require_numbers(owner, kinds="if")
        return owner.like((owner.series() if owner.labels else owner.flat).round(decimals))
    if isinstance(owner, Scalars) and kind_of(owner) == "f" and not owner.are_python:
        return Scalars(owner.values.round(decimals))
    require_numbers(owner)
    return each(operator.methodcaller("round", decimals), owner)


def _cast(vector: Vector, dtype: Value) -> Vector:
    if dtype is str and vector.labels:
        require_numbers(vector, kinds="bifO")
        return vector.like(vector.series().astype(str))
    require_numbers(vector)
    if type(dtype) not in (type, str) or dtype not in _CASTS:
        decline(Kind.FUNCTION, "a cast to anything but int, float, bool or str")
    return vector.like((vector.series() if vector.labels else vector.flat).astype(dtype))


def _is_in(vector: Vector, values: Value) -> Vector:
    types = (str,) if kind_of(vector) == "O" else (int, float) if kind_of(vector) in "if" else ()
    if type(values) not in (list, tuple, set, frozenset) or any(
        type(x) not in types for x in values
    ):
        decline(Kind.FUNCTION, "a test for anything but constant numbers or text")
    return vector.like(vector.series().isin(values))


def _between(vector: Vector, left: Value, right: Value) -> Value:
    sides = operators.binary(">=", vector, left), operators.binary("<=", vector, right)
    return operators.binary("&", *sides)


def _replace(vector: Vector, to_replace: Value, value: Value) -> Vector:
    olds = to_replace if type(to_replace) is list and kind_of(vector) == "f" else [to_replace]
    if not all(type(one) in (int, float) for one in (*olds, value)) or np.isnan(olds).any():
        decline(Kind.FUNCTION, "a replacement of anything but constant numbers")
    marks = np.zeros(len(vector.flat), bool)
    for old in olds:
        marks |= operators.binary("==", vector, old).flat
    return sequences.replace_where(vector, marks, value)


def _operator(symbol: str, vector: Vector, other: Value) -> Value:
    require_numbers(vector, other, kinds="if" if symbol not in operators.COMPARISONS else "bifMmO")
    return operators.binary(symbol, vector, other)


_OF_ARRAYS: dict[str, Callable[..., Value]] = {
    "sum": reductions.total,
    "prod": reductions.product,
    "mean": reductions.mean,
    "var": partial(reductions.variance, ddof=0),
    "std": partial(reductions.deviation, ddof=0),
    "min": reductions.lowest,
    "max": reductions.highest,
    "argmin": partial(reductions.place_of_extreme, Fold.LOWEST),
    "argmax": partial(reductions.place_of_extreme, Fold.HIGHEST),
    "any": reductions.any_true,
    "all": reductions.all_true,
    "cumsum": partial(sequences.running, Fold.SUM),
    "cumprod": partial(sequences.running, Fold.PRODUCT),
    "round": rounded,
    "astype": _cast,
    "copy": lambda vector: vector,
    "tolist": listing.to_list,
}
_OF_BOTH: dict[str, Callable[..., Value]] = {
    "head": selection.head,
    "tail": selection.tail,
    "nsmallest": partial(ordering.extremes, True),
    "nlargest": partial(ordering.extremes, False),
}
_OF_SERIES: dict[str, Callable[..., Value]] = {
    **_OF_BOTH,
    **_OF_ARRAYS,
    **{name: partial(_operator, symbol) for symbol, name in operators.COMPARISONS.items()},
    **{name: partial(_operator, symbol) for symbol, name in operators.ARITHMETIC.items()},
    **{shape: partial(moving.start, shape) for shape in moving.STATISTICS},
    **{name: partial(_operator, symbol) for name, symbol in _SYNONYMS.items()},
    "var": partial(reductions.variance, ddof=1),
    "std": partial(reductions.deviation, ddof=1),
    "sem": reductions.standard_error,
    "median": reductions.median,
    "quantile": reductions.quantile,
    "count": reductions.count,
    "nunique": reductions.count_distinct,
    "idxmin": partial(selection.label_of_extreme, Fold.LOWEST),
    "idxmax": partial(selection.label_of_extreme, Fold.HIGHEST),
    "cummin": partial(sequences.running, Fold.LOWEST),
    "cummax": partial(sequences.running, Fold.HIGHEST),
    "shift": sequences.shift,
    "diff": sequences.difference,
    "pct_change": sequences.change,
    "ffill": partial(sequences.fill_along, False),
    "bfill": partial(sequences.fill_along, True),
    "interpolate": sequences.interpolate,
    "rank": sequences.rank,
    "fillna": sequences.fill_nulls,
    "where": partial(sequences.where, True),
    "mask": partial(sequences.where, False),
    "clip": sequences.clip,
    "replace": _replace,
    "abs": partial(operators.unary, "abs"),
    "isna": partial(nulls, True),
    "isnull": partial(nulls, True),
    "notna": partial(nulls, False),
    "notnull": partial(nulls, False),
    "isin": _is_in,
    "between": _between,
    "dropna": selection.without_nulls,
    "sort_values": ordering.sort_series,
    "unique": ordering.unique,
    "duplicated": ordering.duplicated,
    "drop_duplicates": ordering.without_duplicates,
    "mode": ordering.mode,
    "value_counts": ordering.value_counts,
    "to_list": listing.to_list,
    "to_numpy": Vector.unlabelled,
}
_OF_FRAMES = _OF_BOTH | {"sort_values": ordering.sort_frame}


def attribute(owner: Value, name: str) -> Value:
    if isinstance(owner, Vector | Frame):
        found = _of_labelled(owner, name) if owner.labels else _of_array(owner, name)
    elif isinstance(owner, selection.Row):
        is_field = not hasattr(pd.Series, name) and not name.startswith("_")
        found = owner.field(name) if is_field else None
    elif isinstance(owner, Accessor):
        found = _of_accessor(owner, name)
    elif isinstance(owner, moving.Moving) and name in moving.STATISTICS[owner.shape]:
        found = Method(name, partial(moving.statistic, name, owner))
    else:
        found = _of_scalar(owner, name) if is_scalar(owner) or is_array(owner) else None
    if found is None:
        decline(Kind.FUNCTION, f"a function that uses .{name}")
    return found


def _is_linear(interpolation: Value) -> bool:
    return type(interpolation) is str and interpolation == "linear"


def _method(table: dict[str, Callable[..., Value]], owner: Value, name: str) -> Method | None:
    def run(*args: Value, **options: Value) -> Value:
        if name in _ALONG_AN_AXIS and type(options.get("axis")) is int and not options["axis"]:
            del options["axis"]
        if name in _ALONG_AN_AXIS and owner.labels and options.get("skipna") is True:
            del options["skipna"]
        if name == "quantile" and _is_linear(options.get("interpolation")):
            del options["interpolation"]
        return table[name](owner, *args, **options)

    return Method(name, run) if name in table else None


def _of_array(vector: Value, name: str) -> Value:
    if name in ("size", "shape"):
        return length(vector) if name == "size" else (length(vector),)
    return _method(_OF_ARRAYS, vector, name)


def _of_labelled(owner: Vector | Frame, name: str) -> Value:
    kind = pd.DataFrame if isinstance(owner, Frame) else pd.Series
    if not hasattr(kind, name):  # Stock gives each group a `name`.
        is_column = name != "name" and not name.startswith("_")
        return owner.column(name) if isinstance(owner, Frame) and is_column else None
    require_stock(kind, name)
    if name in ("loc", "iloc"):
        return Indexer(owner, name == "loc")
    if name == "index":
        return selection.Index(owner)
    if isinstance(owner, Frame):
        if name == "shape":
            return length(owner), owner.whole.shape[1]
        if name == "empty":
            return Scalars(owner.segments.lengths * owner.whole.shape[1] == 0, are_python=True)
        return _method(_OF_FRAMES, owner, name)
    if name == "empty":
        return Scalars(owner.segments.lengths == 0, are_python=True)
    if name in _ACCESSED:
        return Accessor(name, owner)
    if name == "values":
        return owner.bare()
    if name == "iat":
        return Indexer(owner, by_label=False, gives_one=True)
    if name == "is_unique":
        return ordering.is_unique(owner)
    return _method(_OF_SERIES, owner, name) or _of_array(owner, name)


def _of_accessor(accessor: Accessor, name: str) -> Value:
    vector = accessor.vector
    is_field = accessor.name == "dt" and name in _DT_FIELDS
    if not is_field and name not in _ACCESSED[accessor.name]:
        return None
    if accessor.name == "str" and not arrays.is_arrow_text(vector.values):
        decline(Kind.FUNCTION, "a step that is compiled only for other types")
    if is_field or name == "len":
        uniform(vector.counts < vector.segments.lengths)  # A null makes floats of integers.
    owner = getattr(vector.series(), accessor.name)
    require_stock(type(owner), name)

    def call(*args: Value, **options: Value) -> Vector:
        are_flags = all(type(one) is bool for one in options.values())
        if not are_flags or len(args) > 1 or not all(map(is_plain, args)):
            decline(Kind.FUNCTION, f"{name} with these arguments")
        return vector.like(getattr(owner, name)(*args, **options))

    return vector.like(getattr(owner, name)) if is_field else Method(name, call)


def _of_scalar(owner: Value, name: str) -> Value:
    if name == "days" and kind_of(owner) == "m":
        return Scalars(owner.values.days, are_python=True)
    if name in _FIELDS:
        return each(operator.attrgetter(name), owner)
    if name == "round" and (type(owner) in NUMBERS or kind_of(owner) in "if"):
        return Method(name, partial(rounded, owner))
    if name == "join" and type(owner) is str:
        return Method(name, partial(listing.apply, owner.join))
    if name == "strftime":
        return Method(name, lambda format: each(lambda t, f: t.strftime(f), owner, format))
    if name in _SCALAR_METHODS:
        return Method(name, lambda: each(operator.methodcaller(name), owner))
    return None

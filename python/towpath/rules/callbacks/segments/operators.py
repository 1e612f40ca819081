"""Operators and ufuncs. On vectors they are NumPy's and pandas' own, on all elements at once."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from towpath.compat import arrays
from towpath.compat.arrays import Array, Values
from towpath.rules.callbacks.segments.layout import uniform
from towpath.rules.callbacks.segments.values import (
    PYTHON_NUMBERS,
    Frame,
    Scalars,
    Value,
    Vector,
    are_exact,
    each,
    is_array,
    is_plain,
    kind_of,
    require_date,
    require_numbers,
    require_stock,
    scalars_from,
)
from towpath.rules.rule import Kind, decline

COMPARISONS = {"<": "lt", "<=": "le", "==": "eq", "!=": "ne", ">": "gt", ">=": "ge"}
ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "truediv"}
_LOGIC = {"&": "and", "|": "or", "^": "xor"}
_BINARY = COMPARISONS | ARITHMETIC | _LOGIC | {"//": "floordiv", "%": "mod", "**": "pow"}
_UNARY = {"-": "neg", "+": "pos", "~": "invert", "abs": "abs"}


def unary(symbol: str, operand: Value) -> Value:
    name = f"__{_UNARY[symbol]}__"
    function = getattr(operator, name)
    if isinstance(operand, Vector):
        require_stock(pd.Series, name)
        return operand.like(function(operand.series() if operand.labels else operand.flat))
    if isinstance(operand, Scalars) and kind_of(operand) == "f":
        return Scalars(function(operand.values), operand.are_python)
    return each(function, operand)


def binary(symbol: str, left: Value, right: Value) -> Value:
    if symbol not in _BINARY:
        decline(Kind.FUNCTION, f"the operator {symbol}")
    function = getattr(operator, f"__{_BINARY[symbol]}__")
    if isinstance(left, Vector) or isinstance(right, Vector):
        return _on_vectors(symbol, function, left, right)
    if isinstance(left, Scalars) or isinstance(right, Scalars):
        at_once = _on_numbers if {kind_of(left), kind_of(right)} <= set("bif") else _on_times
        if (result := at_once(symbol, function, left, right)) is not None:
            return result
    return each(function, left, right)


def ufunc(function: np.ufunc, *operands: Value) -> Value:
    require_numbers(*operands)
    if len(operands) != function.nin:
        decline(Kind.FUNCTION, "a function that changes an array in place")
    if any(isinstance(one, Vector) for one in operands):
        model, flats = aligned(*operands)
        _require_same_width(*operands)
        _require_no_ties(*flats)
        return model.like(function(*flats))
    if len(operands) == 1 and isinstance(operands[0], Scalars) and kind_of(operands[0]) == "f":
        return Scalars(function(operands[0].values))
    return each(function, *operands)


def aligned(*operands: Value) -> tuple[Vector, list[Values]]:
    """The operand whose labels a result gets, and each one's value for every element."""
    vectors = [one for one in operands if isinstance(one, Vector)]
    model = next((one for one in vectors if one.labels), vectors[0])
    return model, [flattened(one, model) for one in operands]


def require_aligned(vector: Vector, model: Vector | Frame) -> None:
    if vector.labels and model.labels:
        if vector.labels is not model.labels:
            decline(Kind.FUNCTION, "Series whose indexes would be aligned")
    elif (vector.segments.lengths != model.segments.lengths).any():
        decline(Kind.FUNCTION, "arrays of different lengths")


def flattened(operand: Value, model: Vector) -> Values:
    if isinstance(operand, Vector):
        require_aligned(operand, model)
        return operand.flat
    if isinstance(operand, Scalars) and kind_of(operand) != "O":
        return model.packed.spread(operand.values)
    if is_array(operand):
        if (model.segments.lengths != len(operand)).any():
            decline(Kind.FUNCTION, "arrays of different lengths")
        return np.tile(operand, len(model.packed))
    if not is_plain(operand):
        decline(Kind.FUNCTION, "an object that a compiled function cannot use")
    return operand


def _on_vectors(symbol: str, function: Callable[..., Any], left: Value, right: Value) -> Vector:
    model, flats = aligned(left, right)
    kinds = {kind_of(left), kind_of(right)}
    if symbol in _LOGIC:
        require_numbers(left, right, kinds="b")
    elif not kinds <= set("bif"):
        _require_plain_times(symbol, left, right)
    elif symbol not in COMPARISONS:
        _require_same_width(left, right)
    if symbol in ("+", "*"):
        _require_one_nan(*flats)
    if symbol in ("//", "%") and "f" not in kinds and not np.all(flats[1]):
        decline(Kind.DATA, "a division of integers by zero")
    if symbol == "**" and isinstance(right, Scalars):  # NumPy has shortcuts for some scalars.
        decline(Kind.FUNCTION, "an exponent that differs by group")
    if model.labels:
        for name in {_BINARY[symbol], *([] if symbol in COMPARISONS else [f"r{_BINARY[symbol]}"])}:
            require_stock(pd.Series, f"__{name}__")
        flats = [one if is_plain(one) else pd.Series(one, copy=False) for one in flats]
    else:
        require_numbers(left, right)
    return model.like(function(*flats))


def _require_plain_times(symbol: str, *operands: Value) -> None:
    """Text and times, where no dtype depends on the values, and scalars count as arrays do."""
    kinds = [kind_of(one) for one in operands]
    if "M" in kinds or "m" in kinds:
        for one in operands:
            require_date(one)
    is_ratio = symbol == "/" and (kinds == ["m", "m"] or any(map(is_plain, operands)))
    is_sum = symbol in ("+", "-") and not set(kinds) & set("bif") and set(kinds) != {"O"}
    if not (symbol in COMPARISONS or is_ratio or is_sum):
        decline(Kind.FUNCTION, f"the operator {symbol} on times or text")


def _require_same_width(*operands: Value) -> None:
    """A scalar may take on the width of an array of integers, which an array of them does not."""
    dtypes = {one.values.dtype for one in operands if isinstance(one, Scalars | Vector)}
    has_scalars = any(isinstance(one, Scalars) for one in operands)
    is_narrow = any(dtype.kind == "i" and dtype.itemsize < 8 for dtype in dtypes)
    if has_scalars and is_narrow and len(dtypes) > 1 and np.dtype(np.float64) not in dtypes:
        decline(Kind.DTYPE, "integers of different widths")


def _require_one_nan(*flats: Values) -> None:
    """Of two NaNs, a sum or a product keeps the one that the compiler happened to put first."""
    numbers = [np.asarray(one) for one in flats if isinstance(one, float | np.ndarray)]
    floats = sorted((one for one in numbers if one.dtype.kind == "f"), key=np.ndim)
    if len(floats) == 2 and (nulls := np.isnan(floats[0])).any():
        _require_same_bits(floats[0], floats[1], nulls & np.isnan(floats[1]))


def _require_no_ties(*flats: Values) -> None:
    """Likewise for the greater or the lesser of two NaNs, or of two zeros."""
    if len(flats) == 2 and "f" in (np.asarray(one).dtype.kind for one in flats):
        left, right = (np.asarray(one, np.float64) for one in flats)
        _require_same_bits(left, right, (left == right) | (np.isnan(left) & np.isnan(right)))


def _require_same_bits(left: Array, right: Array, where: Array) -> None:
    if (where & (left.view(np.int64) != right.view(np.int64))).any():
        decline(Kind.VERSION, "a result whose sign depends on how NumPy was compiled")


def _is_python(value: Value) -> bool:
    return value.are_python if isinstance(value, Scalars) else type(value) in PYTHON_NUMBERS


def _on_numbers(symbol: str, function: Callable[..., Any], left: Value, right: Value) -> Value:
    """None where arithmetic on arrays may differ from that on scalars."""
    if is_array(left) or is_array(right):
        return None
    a, b = (one.values if isinstance(one, Scalars) else np.asarray(one) for one in (left, right))
    are_python = _is_python(left) and _is_python(right)
    if symbol in _LOGIC and a.dtype == b.dtype == bool:
        return Scalars(function(a, b), are_python)
    is_wide = a.itemsize == b.itemsize == 8 and are_exact(a) and are_exact(b)
    if not is_wide or not (symbol in ARITHMETIC or symbol in COMPARISONS):
        return None
    are_integers = a.dtype.kind == b.dtype.kind == "i"
    if symbol == "*" and are_integers and not (np.abs(a * b.astype(float)) < 2**62).all():
        return None
    if symbol in ("+", "*"):
        _require_one_nan(a, b)
    if not are_python:
        return Scalars(function(a, b))
    if symbol == "/" and not b.all():
        raise ZeroDivisionError
    with np.errstate(all="ignore"):
        return Scalars(function(a, b), are_python=True)


def _on_times(symbol: str, function: Callable[..., Any], left: Value, right: Value) -> Value:
    """None for all but sums, differences and comparisons of pandas' own times."""
    are_times = all(
        kind_of(one) in "Mm" or type(one) in (pd.Timestamp, pd.Timedelta) for one in (left, right)
    )
    if not are_times or not (symbol in ("+", "-") or symbol in COMPARISONS):
        return None
    a, b = (one.values if isinstance(one, Scalars) else one for one in (left, right))
    result = arrays.values_of(function(a, b))
    if symbol in COMPARISONS:
        return Scalars(result, are_python=True)
    if uniform(result.isna()):
        raise OverflowError
    return scalars_from(result)

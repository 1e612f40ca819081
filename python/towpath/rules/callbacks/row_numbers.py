"""Compiles arithmetic and comparisons, as Python's numbers and NumPy's scalars do them."""

import functools
import math
from collections.abc import Callable

import numpy as np

from towpath.rules.callbacks.expressions import Constant
from towpath.rules.callbacks.row_program import (
    AND,
    ERROR,
    NOT,
    NUMPY_KINDS,
    OR,
    PYTHON_KINDS,
    XOR,
    Register,
    Scope,
    Term,
    Value,
    constant_of,
    is_numpy,
    kind_of,
    storage_of,
    unsupported,
)
from towpath.rules.rule import Kind, decline

_ARITHMETIC = {
    "+": "add",
    "-": "subtract",
    "*": "multiply",
    "/": "divide",
    "//": "floor_divide",
    "%": "modulo",
    "**": "power",
}
_BITWISE = {"&": AND, "|": OR, "^": XOR}
# Each is an operation, perhaps with its operands swapped.
COMPARISONS = {
    "<": ("less", 1),
    "<=": ("at_most", 1),
    ">": ("less", -1),
    ">=": ("at_most", -1),
    "==": ("equal", 1),
    "!=": ("equal", 1),
}


def is_number(*terms: Term) -> bool:
    return all(storage_of(term) in ("b", "i", "f") for term in terms)


def _widest(*terms: Term) -> str:
    return "f" if any(storage_of(term) == "f" for term in terms) else "i"


def _kind(storage: str, *operands: Term) -> type:
    return (NUMPY_KINDS if is_numpy(*operands) else PYTHON_KINDS)[storage]


def arithmetic(scope: Scope, symbol: str, a: Term, b: Term) -> Register:
    storage, are_bools = _widest(a, b), storage_of(a) == storage_of(b) == "b"
    if symbol in _BITWISE and are_bools:
        number = scope.program.logic(_BITWISE[symbol], scope.load(a, "b"), scope.load(b, "b"))
        return Register(_kind("b", a, b), number)
    if symbol in _BITWISE and storage == "i":
        operands = scope.load(a, "i"), scope.load(b, "i")
        return scope.compute(_kind("i", a, b), "bitwise_i", *operands, option=_BITWISE[symbol])
    if symbol not in _ARITHMETIC or (are_bools and is_numpy(a, b)):
        unsupported(symbol, a, b)
    if symbol == "**" and is_numpy(a, b):
        # Any other mixture goes to the ufunc, whose power may not be the C library's.
        kinds = {kind_of(a), kind_of(b)}
        if np.bool_ in kinds or (storage == "f" and np.float64 not in kinds):
            unsupported(symbol, a, b)
    elif symbol == "**" and isinstance(b, Constant) and b.value < 0:
        storage = "f"
    if symbol in ("//", "%") and storage == "i" and (bits := _bits_in_power_of_two(b)):
        if symbol == "%":
            return arithmetic(scope, "&", a, Constant(kind_of(b)(2**bits - 1)))
        return scope.compute(_kind("i", a, b), "shift_down_i", scope.load(a, "i"), option=bits)
    # Python divides integers exactly, and rounds once.
    exactly = symbol == "/" and storage == "i" and not is_numpy(a, b)
    storage = "f" if symbol == "/" else storage
    operands = scope.load(a, storage, exactly=exactly), scope.load(b, storage, exactly=exactly)
    name = f"{_ARITHMETIC[symbol]}_{storage}"
    return scope.compute(_kind(storage, a, b), name, *operands, option=is_numpy(a, b))


def _bits_in_power_of_two(term: Term) -> int:
    """0 unless it is a constant power of two."""
    value = int(term.value) if isinstance(term, Constant) else 0
    return value.bit_length() - 1 if value > 0 and value.bit_count() == 1 else 0


def compare(scope: Scope, symbol: str, a: Term, b: Term) -> Term:
    """Two numbers, or two strings. Only NumPy rounds an int to compare it with a float."""
    storage = _widest(a, b) if is_number(a) else "t"
    name, direction = COMPARISONS[symbol]
    exactly, kind = storage == "f" and not is_numpy(a, b), _kind("b", a, b)
    operands = [scope.load(term, storage, exactly=exactly) for term in (a, b)[::direction]]
    result = scope.compute(kind, f"{name}_{storage}", *operands)
    return scope.negate(result, kind) if symbol == "!=" else result


def unary(scope: Scope, symbol: str, x: Term) -> Term:
    if kind_of(x) is np.bool_ and symbol == "~":
        return scope.negate(x, np.bool_)
    if not is_number(x) or kind_of(x) is np.bool_:
        unsupported(symbol, x)
    if symbol == "+":
        return Register(_kind(_widest(x), x), scope.load(x, _widest(x)))
    if symbol == "-" and storage_of(x) == "f":
        return scope.compute(kind_of(x), "negate", scope.load(x, "f"))
    if symbol == "-":
        return arithmetic(scope, "-", Constant(0), x)
    if storage_of(x) != "i":
        unsupported(symbol, x)
    return scope.compute(kind_of(x), "bitwise_i", *[scope.load(x, "i")] * 2, option=NOT)


def absolute(scope: Scope, x: Term) -> Term | Value:
    if storage_of(x) == "f":
        return scope.compute(kind_of(x), "copysign", scope.load(x, "f"), scope.load(_ONE, "f"))
    is_negative = compare(scope, "<", x, Constant(0))
    return scope.branch(is_negative, lambda s: unary(s, "-", x), lambda s: unary(s, "+", x))


def to_int(scope: Scope, x: Term) -> Register:
    storage = storage_of(x)
    if storage in ("f", "t"):
        return scope.compute(int, f"{storage}_to_i", scope.load(x, storage))
    return Register(int, scope.load(x, "i"))


def to_float(scope: Scope, x: Term) -> Register:
    if storage_of(x) == "t":
        fault = "text that is not a plain decimal"
        return scope.compute(float, "t_to_f", scope.load(x, "t"), fault=fault)
    return Register(float, scope.load(x, "f"))


def round_number(scope: Scope, x: Term, ndigits: Term | None = None) -> Term:
    if not is_number(x) or kind_of(x) is np.bool_:
        unsupported("round", x)
    if ndigits is None:
        return _whole("rint", scope, x, takes_numpy_ints=True)
    places = constant_of(ndigits, int)
    if not 0 <= places <= 22:
        decline(Kind.FUNCTION, "rounding to a negative or large number of places")
    if storage_of(x) != "f":
        return unary(scope, "+", x)
    if kind_of(x) is float:
        return scope.compute(float, "round", scope.load(x, "f"), option=places)
    scale = Constant(float(10**places))
    whole = scope.compute(np.float64, "rint", arithmetic(scope, "*", x, scale).number)
    return arithmetic(scope, "/", whole, scale)


def _whole(name: str, scope: Scope, x: Term, *, takes_numpy_ints: bool = False) -> Register:
    """`math` takes a NumPy integer for a float."""
    if storage_of(x) == "f" or (is_numpy(x) and not takes_numpy_ints):
        return to_int(scope, scope.compute(float, name, scope.load(x, "f", exactly=True)))
    return Register(int, scope.load(x, "i"))


def _truncate(scope: Scope, x: Term) -> Register:
    if kind_of(x) not in (bool, int, float, np.float64):
        decline(Kind.FUNCTION, ERROR)
    return to_int(scope, x)


def of_floats(name: str, count: int) -> Callable[..., Register]:
    def compile_(scope: Scope, *terms: Term) -> Register:
        if len(terms) != count:
            decline(Kind.FUNCTION, ERROR)
        return scope.compute(float, name, *(scope.load(term, "f") for term in terms))

    return compile_


def _logarithm(scope: Scope, x: Term, base: Term | None = None) -> Register:
    natural = of_floats("log", 1)
    if base is None:
        return natural(scope, x)
    return arithmetic(scope, "/", natural(scope, x), natural(scope, base))


def _scaled(factor: float, scope: Scope, x: Term) -> Register:
    return arithmetic(scope, "*", _as_float(scope, x), Constant(factor))


def _as_float(scope: Scope, x: Term) -> Register:
    return Register(float, scope.load(x, "f"))


def is_nan(scope: Scope, x: Term) -> Term:
    x = _as_float(scope, x)
    return compare(scope, "!=", x, x)


def against_infinity(symbol: str, scope: Scope, x: Term) -> Term:
    return compare(scope, symbol, _magnitude(scope, x), Constant(math.inf))


def _magnitude(scope: Scope, x: Term) -> Register:
    return of_floats("copysign", 2)(scope, x, _ONE)


_ONE = Constant(1.0)
_LIBRARY = "sqrt exp expm1 log1p log2 log10 sin cos tan asin acos atan sinh cosh tanh erf"

FUNCTIONS: dict[str, Callable[..., Term | Value]] = {
    "abs": absolute,
    "float": to_float,
    "int": to_int,
    "round": round_number,
    **{f"math.{name}": of_floats(name, 1) for name in _LIBRARY.split()},
    "math.atan2": of_floats("atan2", 2),
    "math.ceil": functools.partial(_whole, "ceil"),
    "math.copysign": of_floats("copysign", 2),
    "math.degrees": functools.partial(_scaled, 180 / math.pi),
    "math.fabs": _magnitude,
    "math.floor": functools.partial(_whole, "floor"),
    "math.isfinite": functools.partial(against_infinity, "<"),
    "math.isinf": functools.partial(against_infinity, "=="),
    "math.isnan": is_nan,
    "math.log": _logarithm,
    "math.pow": of_floats("power_f", 2),
    "math.radians": functools.partial(_scaled, math.pi / 180),
    "math.trunc": _truncate,
}

"""Compiles NumPy's functions of one number, which give NumPy's scalars."""

import functools
from collections.abc import Callable

import numpy as np

from towpath.rules.callbacks import row_numbers
from towpath.rules.callbacks.expressions import Constant
from towpath.rules.callbacks.row_program import (
    NUMPY_KINDS,
    Register,
    Scope,
    Term,
    Value,
    storage_of,
    unsupported,
)
from towpath.rules.rule import Kind, decline

# Their bits depend on NumPy's version and on the processor, so a plan calls NumPy's own loop.
_BY_LOOP = "exp expm1 log log1p log2 log10 sqrt cbrt sin cos tan arcsin arccos arctan tanh radians"
_ZERO = Constant(0)


def _as_numpy(scope: Scope, term: Term, allowed: str = "bif") -> Register:
    storage = storage_of(term) or "?"
    if storage not in allowed:
        unsupported("a NumPy function", term)
    return Register(NUMPY_KINDS[storage], scope.load(term, storage))


def _exact(compile_: Callable[[Scope, Term], Term], allowed: str) -> Callable[[Scope, Term], Term]:
    return lambda scope, x: _as_numpy(scope, compile_(scope, _as_numpy(scope, x, allowed)))


def _absolute(scope: Scope, x: Term) -> Term | Value:
    return row_numbers.absolute(scope, _as_numpy(scope, x, "if"))


def _round(scope: Scope, x: Term, decimals: Term = _ZERO) -> Term:
    return row_numbers.round_number(scope, _as_numpy(scope, x, "if"), decimals)


def _by_loop(name: str, scope: Scope, x: Term) -> Register:
    ufunc = vars(np)[name]
    operand = scope.load(_as_numpy(scope, x, "if"), "f")
    if not _treats_scalars_alike(ufunc):
        decline(Kind.FUNCTION, "a NumPy function that treats scalars and arrays differently")
    return scope.compute(np.float64, "ufunc", operand, source=ufunc)


@functools.cache
def _treats_scalars_alike(ufunc: np.ufunc) -> bool:
    values = np.concatenate([np.linspace(0.01, 0.99, 1500), np.geomspace(1, 500, 500)])
    with np.errstate(all="ignore"):
        return bool(ufunc(values).tobytes() == np.array([*map(ufunc, values.tolist())]).tobytes())


FUNCTIONS: dict[str, Callable[..., Term | Value]] = {
    **{f"np.{name}": functools.partial(_by_loop, name) for name in _BY_LOOP.split()},
    "np.absolute": _absolute,
    "np.ceil": _exact(row_numbers.of_floats("ceil", 1), "f"),
    "np.floor": _exact(row_numbers.of_floats("floor", 1), "f"),
    "np.isfinite": _exact(functools.partial(row_numbers.against_infinity, "<"), "if"),
    "np.isinf": _exact(functools.partial(row_numbers.against_infinity, "=="), "if"),
    "np.isnan": _exact(row_numbers.is_nan, "if"),
    "np.round": _round,
}

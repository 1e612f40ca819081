"""Places every hook beneath NumPy: its rules, its ufuncs' loops and its dtypes' sort functions."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from towpath import _engine
from towpath.compat.ndarrays import Array
from towpath.rules import checking, hooks, modes, numpy_loops, numpy_rules, tally
from towpath.rules.attempts import make_attempt
from towpath.rules.rule import MIN_ROWS_TO_COPY, REGISTERED, Rule, threshold

RULES = tuple(rule for rule in REGISTERED if rule.is_for_numpy)

# The rules repeat NumPy's arithmetic, which has changed between versions under the same signatures.
IS_KNOWN = np.lib.NumpyVersion(np.__version__) < "2.7.0.dev0"


def place_all(min_rows: int | None) -> None:
    hooks.place_all(RULES, min_rows)
    _engine.check_loops(checking.judge_loop if modes.check else None)
    for loops in _loops():
        loops.place(min_rows)
    _engine.place_sorts(*_sort_attempts(), threshold(MIN_ROWS_TO_COPY))


def remove_all() -> None:
    """But for the rules, which `hooks` removes."""
    if not IS_KNOWN:
        return
    for loops in _loops():
        loops.remove()
    _engine.remove_sorts()


@functools.cache
def _loops() -> list[_engine.Loops]:
    namespace = vars(vars(np)["_core"].umath).values()
    ufuncs = {each.__name__: each for each in namespace if type(each) is np.ufunc}
    made = []
    for name, ufunc in ufuncs.items():
        if plans := numpy_loops.plans_of(ufunc):
            made.append(_engine.Loops(ufunc, plans))
            tally.watch_loops(f"numpy.{name}", made[-1])
    return made


def _stock_sort(a: Array, stable: bool) -> Array:
    return np.sort(a, stable=stable)


def _stock_reorder(a: Array, rows: Array | None) -> Array:
    return np.argsort(a, stable=True) if rows is None else rows[np.argsort(a[rows], stable=True)]


@functools.cache
def _sort_attempts() -> tuple[Callable[..., Any], Callable[..., Any]]:
    """The binding calls stock's own functions. These stand for them in a check."""

    def attempt(name: str, run: Callable[..., Any], stock: Callable[..., Any]) -> Any:
        rule = Rule(f"numpy:{name}", run, ("a",), None, (), MIN_ROWS_TO_COPY, counted=True)
        return make_attempt(rule, stock, inspect.signature(stock), name)

    return (
        attempt("ndarray.sort", numpy_rules.sort_in_place, _stock_sort),
        attempt("ndarray.argsort", numpy_rules.reorder, _stock_reorder),
    )

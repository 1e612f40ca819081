"""`map` and `apply` with a function of one value: by a plan, or once for each distinct value."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from towpath._engine import Declined
from towpath.compat import arrays, elements, strings
from towpath.compat.arrays import Values
from towpath.compat.declines import Reason
from towpath.rules import per_value, tally
from towpath.rules.callbacks import purity, row_inputs, row_results, tracing
from towpath.rules.callbacks.expressions import Argument, Call, Choice, Constant, Node
from towpath.rules.callbacks.row_program import Program, Scope, Value
from towpath.rules.rule import MIN_ROWS, Kind, decline, pass_on

# Finding a few distinct values, and spreading their results, costs about one slow operation.
_SLOW_STEPS_TO_SPREAD = 1
_FEW = 0.005
# Mutable results usually show in a short trial, which spares the calls for the other values.
_TRIAL_ROWS = 8
_MANY_TO_WASTE = 500

Stock = Callable[[Values], Values]


def map_function(owner: pd.Series | pd.Index, mapper: Any, na_action: object) -> Values:
    """What `owner._map_values` gives, or an array from which a Series would infer the same."""
    values = arrays.values_of(owner, ranges=True)
    is_mapping = hasattr(type(mapper), "keys")
    # A categorical maps its categories.
    if is_mapping or isinstance(values, pd.Categorical | pd.MultiIndex) or not len(values):
        pass_on()
    if na_action is not None and (type(na_action) is not str or na_action != "ignore"):
        pass_on()
    require_default_errors()
    function = elements.uncurried(mapper)

    def in_stock(some: Values) -> Values:
        results = strings.map_values(some, mapper, na_action)
        return as_text(results) if type(owner) is pd.Series else results

    try:
        with per_value.quiet_stock():
            plan = _Plan(values, function, skips_nulls=na_action is not None)
        if plan.is_slow and (results := _by_few_distinct(values, function, in_stock)) is not None:
            return results
        return plan.run(in_stock)
    except Declined as declined:
        tally.note(Reason.of(declined))
    purity.require_pure(function, most_items=len(values))
    distinct = row_inputs.find_distinct(values, per_value.FOR_PYTHON)
    if distinct is None:
        decline(Kind.DATA, "mostly distinct values")
    if len(distinct.values) > _MANY_TO_WASTE:
        with per_value.quiet_stock():
            _sharable(in_stock, distinct.values[:_TRIAL_ROWS])
    return _once_for_each(distinct, in_stock)


def require_default_errors() -> None:
    """NumPy can be told to report an underflow, or to call a function for each error."""
    errors = np.geterr()
    if errors["under"] != "ignore" or not {*errors.values()} <= {"ignore", "warn", "raise"}:
        decline(Kind.SETTING, "NumPy's handling of floating-point errors")


class _Plan:
    def __init__(self, values: Values, function: Any, *, skips_nulls: bool) -> None:
        argument = Argument("value")
        graph: Node = tracing.trace(function, [argument])
        if skips_nulls:
            graph = Choice(Call(Constant(elements.isna), (argument,), {}), argument, graph)
        source = row_inputs.Input(values, keeps_nan=True)
        seen: list[object] = []
        strings.map_values(values.take(source.examples), seen.append, None)
        self.values, self.examples, self.scope = values, source.examples, Scope(Program())
        value: Value = source.load(self.scope, dict(zip(source.examples, seen, strict=True)))
        self.cases = row_results.compile_cases(self.scope, graph, {argument: value})

    @property
    def is_slow(self) -> bool:
        return (
            len(self.values) >= MIN_ROWS and self.scope.program.slow_steps > _SLOW_STEPS_TO_SPREAD
        )

    def run(self, in_stock: Stock) -> Values:
        results = row_results.Results(self.scope, self.cases, len(self.values))
        with per_value.quiet_stock():
            return results.assemble(self.examples, lambda rows: in_stock(self.values.take(rows)))


def _by_few_distinct(values: Values, function: Any, in_stock: Stock) -> Values | None:
    try:
        purity.require_pure(function)
        distinct = row_inputs.find_distinct(values, _FEW)
    except Declined:
        return None
    return distinct and _once_for_each(distinct, in_stock)


def _once_for_each(distinct: per_value.Distinct, in_stock: Stock) -> Values:
    return distinct.apply(functools.partial(_sharable, in_stock))


def _sharable(in_stock: Stock, values: Values) -> Values:
    results = in_stock(values)
    objects = strings.objects_of(results)
    are_objects = type(objects) is np.ndarray and objects.dtype == object
    if are_objects and not row_inputs.are_immutable(objects):
        decline(Kind.FUNCTION, "results that rows must not share")
    return results


def as_text(results: Values) -> Values:
    """Objects that are all strings, as the Series that is made of them will hold them."""
    if type(results) is not np.ndarray or results.dtype != object:
        return results
    inferred = arrays.values_of(pd.Series(results, copy=False))
    return inferred if arrays.is_arrow_text(inferred) else results

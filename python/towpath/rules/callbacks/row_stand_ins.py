"""Calls a pure function of rows on a light stand-in, and once for each combination that it reads.

The stand-in answers for columns by name. Any other use of it is recorded, so that the call declines
even if the function catches the exception.
"""

from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from towpath._engine import Declined
from towpath.compat import arrays, columns, elements, frames
from towpath.compat.arrays import Array
from towpath.compat.declines import Reason
from towpath.rules import engine, per_value
from towpath.rules.callbacks import purity, row_inputs
from towpath.rules.rule import Kind, decline

_TRIAL_ROWS = 200
_SHARE = 0.5
_ITEMS_FOR_A_ROW = 30  # Checking this many costs a small part of what stock spends on it.
_OWN = {"__class__", "__init__", "__new__", "__init_subclass__", "__subclasshook__"}
_SPECIAL = ["__hash__"] + [
    name
    for name in dir(pd.Series)
    if name.startswith("__") and name not in _OWN and callable(getattr(pd.Series, name))
]


def apply(call: Any, positions: dict[object, int], dtype: Any) -> pd.Series | pd.DataFrame:
    """`call` is pandas' object for one `apply`."""
    frame = call.obj
    arguments, most_items = [*call.args, *call.kwargs.values()], _ITEMS_FOR_A_ROW * len(frame)
    purity.require_pure(call.func, *arguments, fields=positions, most_items=most_items)
    runner = _Runner(call, positions, dtype)
    runner.run(np.arange(0, len(frame), 1 + len(frame) // _TRIAL_ROWS))
    # Rarer paths may read more columns. Results hold only for combinations of all that were read.
    while found := _combinations(frame, read := set(runner.read)):
        first_rows, codes = found
        results = runner.run(first_rows)
        if runner.read != read:
            continue
        if call.result_type == "expand" or not row_inputs.are_immutable(results):
            break
        with per_value.quiet_stock():
            distinct = arrays.values_of(pd.Series(results))
        return elements.series_of_results(per_value.spread(distinct, codes), frame.index)
    results = runner.run(None)
    with per_value.quiet_stock():
        if call.result_type == "expand":
            return call.wrap_results(dict(enumerate(results)), frame.index)
        return elements.series_of_results(arrays.values_of(pd.Series(results)), frame.index)


def _combinations(frame: pd.DataFrame, positions: set[int]) -> tuple[Array, Array] | None:
    """Each one's first row, and each row's. None if there are too many."""
    keys, values = [], frames.column_arrays(frame)
    for position in positions:
        try:
            distinct = row_inputs.find_distinct(values[position], _SHARE)
        except Declined:
            return None
        if distinct is None:
            return None
        keys.append(engine.Codes(distinct.codes, len(distinct.values)))
    combined = engine.combine(keys).values if keys else np.zeros(len(frame), np.int8)
    codes, rows = engine.factorize(columns.numbers(combined), wide=True)
    return (rows, codes.values) if len(rows) <= _SHARE * len(frame) else None


class _Lazy(dict[Any, list[Any]]):
    def __init__(self, make: Callable[[Any], list[Any]]) -> None:
        self.make = make

    def __missing__(self, key: object) -> list[Any]:
        return self.setdefault(key, self.make(key))


class _Runner:
    def __init__(self, call: Any, positions: dict[object, int], dtype: Any) -> None:
        self.call, self.positions, self.dtype = call, positions, dtype
        self.read: set[int] = set()
        self.objection: Reason | None = None

    def run(self, rows: Array | None) -> list[Any]:
        """The results for some rows, or for all."""
        items = _Lazy(lambda label: self._column(label, rows))
        attributes = _Lazy(
            lambda name: items[name] if elements.may_name_field(name) else self._stop()
        )
        position = 0

        def get(key: object, default: object = None) -> object:
            is_absent = type(key) is str and key not in self.positions
            return default if is_absent else row[key]

        methods = {
            **dict.fromkeys(_SPECIAL, lambda *_, **__: self._stop()),
            "__getitem__": lambda _, label: items[label if type(label) is str else None][position],
            "__getattribute__": lambda _, name: (
                get if name == "get" else attributes[name][position]
            ),
        }
        row, results = type("Series", (), methods)(), []
        function, arguments, keywords = self.call.func, self.call.args, self.call.kwargs
        try:
            with per_value.quiet_stock():
                for position in range(len(self.call.obj if rows is None else rows)):  # noqa: B007
                    results.append(function(row, *arguments, **keywords))
        finally:
            items.clear()  # The class is in a cycle, which would keep them.
            attributes.clear()
            if self.objection:
                decline(*self.objection)
        if not row_inputs.are_immutable(results) and not all(map(_is_plain, results)):
            decline(Kind.FUNCTION, "results that may hold on to their rows")
        return results

    def _column(self, label: object, rows: Array | None) -> list[Any]:
        if label not in self.positions:
            self._stop()
        self.read.add(position := self.positions[label])
        try:
            fields = elements.fields_of(self.call.obj, position, self.dtype, rows)
            if frames.column_arrays(self.call.obj)[position].dtype.kind == "O":
                row_inputs.require_immutable(fields)
        except Exception as error:
            self.objection = (
                Reason.of(error)
                if isinstance(error, Declined)
                else Reason(Kind.DATA, "an error in stock")
            )
            raise
        return fields

    def _stop(self) -> NoReturn:
        self.objection = Reason(
            Kind.FUNCTION, "a function that does more with a row than read its columns by name"
        )
        decline(*self.objection)


def _is_plain(result: Any) -> bool:
    if purity.is_immutable(result):
        return True
    if type(result) is dict:
        return all(map(_is_plain, result.items()))
    return type(result) in (tuple, list, set) and all(map(_is_plain, result))

"""Runs a plan, and puts its cases together into the array that stock would have inferred.

The dtype depends only on which types occur, and in what order they first do. So stock runs the
function on the first row of each case, and its result is the model for the whole.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from towpath import _engine
from towpath.compat import arrays, strings
from towpath.compat.arrays import Array, Values
from towpath.rules.callbacks import row_compiler
from towpath.rules.callbacks.expressions import Constant, Node
from towpath.rules.callbacks.row_collections import SCALARS
from towpath.rules.callbacks.row_program import (
    ERROR,
    EVERY_ROW,
    Case,
    Scope,
    Term,
    TooLongError,
    Value,
    is_numpy,
    kind_of,
    storage_of,
)
from towpath.rules.engine import to_arrow
from towpath.rules.rule import Kind, decline

_DTYPES = {"b": np.dtype(bool), "i": np.dtype(np.int64), "f": np.dtype(np.float64)}
_MASKED = {"b": pd.BooleanDtype(), "i": pd.Int64Dtype(), "f": pd.Float64Dtype()}


def compile_cases(scope: Scope, graph: Node, inputs: dict[Node, Value]) -> Value:
    try:
        cases = scope.each(_require_scalar, row_compiler.evaluate(scope, graph, inputs))
    except (TooLongError, RecursionError):
        decline(Kind.FUNCTION, "a function with many paths or long loops")
    faults = (each.fault for each in scope.program.instructions if each.name == "fault")
    return cases or decline(Kind.FUNCTION, next(faults, ERROR))


def _require_scalar(_: Scope, term: Term) -> Term:
    if not storage_of(term) and (kind_of(term) not in SCALARS or not pd.isna(_value_of(term))):
        decline(Kind.FUNCTION, f"a function that returns a {kind_of(term).__name__}")
    return term


def _value_of(term: Term) -> Any:
    return term.value if isinstance(term, Constant) else term


class Results:
    """What a plan has computed.

    Attributes:
        stored: For each kind of register, the cases that it can hold, in one array.
        marks: The rows of each case, unless there is only one.
    """

    def __init__(self, scope: Scope, cases: Value, rows: int) -> None:
        self.cases, self.rows = cases, rows
        self.stored: dict[str, Any] = {}
        self.marks = [np.empty(rows, bool) for _ in cases] if len(cases) > 1 else []
        register = scope.program.register
        outputs: list[tuple[int, int, Array | None]] = [
            (register(case.mask), EVERY_ROW, marks)
            for case, marks in zip(cases, self.marks, strict=False)
        ]
        for storage, own in _by_storage(cases).items():
            self.stored[storage] = None if storage == "t" else np.empty(rows, _DTYPES[storage])
            mask = register(scope.union(own)) if storage == "t" else EVERY_ROW
            outputs.append((scope.gather(own, storage), mask, self.stored[storage]))
        program = tuple(scope.program.instructions)
        for parts in _engine.run_row_plan(program, tuple(outputs), rows):
            self.stored["t"] = to_arrow(*parts)

    def assemble(self, examples: Iterable[int], in_stock: Callable[[Array], Values]) -> Values:
        """`in_stock` gives stock's result for some rows, among which must be the `examples`."""
        rows = np.array(sorted({*examples, *self._first_rows()}), np.intp)
        model = in_stock(rows)
        if type(model) is pd.arrays.NumpyExtensionArray:
            return type(model)(self._like(strings.objects_of(model), rows))
        return self._like(model, rows)

    def _like(self, model: Values, rows: Array) -> Values:
        if arrays.is_arrow_text(model) and "t" in self.stored:
            return arrays.from_arrow(model, self.stored["t"])
        for storage, dtype in _DTYPES.items():
            if type(model) is np.ndarray and model.dtype == dtype:
                return self.stored[storage]
            if arrays.is_masked(model) and model.dtype == _MASKED[storage]:
                masked = type(model)(*self._with_mask(storage))
                if np.array_equal(masked[rows].isna(), model.isna()):
                    return masked
        if type(model) is not np.ndarray or model.dtype != object:
            decline(Kind.DTYPE, f"a result of dtype {model.dtype}")
        return self._objects()

    def _each_case(self) -> Iterable[tuple[Term, Array]]:
        marks = self.marks or [np.ones(self.rows, bool)]
        return zip((case.term for case in self.cases), marks, strict=True)

    def _first_rows(self) -> Iterable[int]:
        """A NaN counts as a type of its own."""
        for term, marks in self._each_case():
            if storage_of(term) == "f":
                nans = np.isnan(self.stored["f"])
                yield from (int((marks & nans).argmax()), int((marks > nans).argmax()))
            else:
                yield int(marks.argmax())

    def _with_mask(self, storage: str) -> tuple[Array, Array]:
        data = self.stored.get(storage, np.empty(self.rows, _DTYPES[storage]))
        if storage == "f" and storage in self.stored:
            mask = np.isnan(data)
        else:
            mask = np.ones(self.rows, bool)
            for term, marks in self._each_case():
                mask ^= marks if storage_of(term) == storage else False
        np.putmask(data, mask, storage != "b")
        return data, mask

    def _objects(self) -> Array:
        objects = np.empty(self.rows, object)
        for term, marks in self._each_case():
            storage = storage_of(term) or ""
            if isinstance(term, Constant):
                objects[marks] = np.fromiter([term.value], object)
            elif storage == "t":
                objects[marks] = self.stored["t"].filter(marks).to_numpy(zero_copy_only=False)
            else:
                own = self.stored[storage][marks]
                objects[marks] = np.fromiter(own, object, len(own)) if is_numpy(term) else own
        return objects


def _by_storage(cases: Value) -> dict[str, Value]:
    """The floats also take the integers and the nulls, as pandas does with a mixture."""
    groups: dict[str, Value] = {}
    nulls = []
    for case in cases:
        if storage := storage_of(case.term):
            groups.setdefault(storage, []).append(case)
        else:
            nulls.append(Case(case.mask, Constant(np.nan)))
    if "f" in groups or (nulls and "i" in groups):
        groups["f"] = [*groups.get("f", []), *groups.get("i", []), *nulls]
    return groups

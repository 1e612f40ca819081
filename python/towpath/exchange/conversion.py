"""`convert`, `explain` and `table`."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any, Literal, Self

from towpath._engine import ExchangeError, Table, allow_copy, copy_rule, import_table
from towpath.exchange.library import Copy, arrow_methods_of, may_be_read_once, spread_struct
from towpath.exchange.registry import SHORTCUTS, SOURCES, TARGETS

Action = Literal["shares", "copies", "refused"]


class Explanation(str):
    """What a hand-over would do, as a sentence that starts with its `action`."""

    action: Action
    reason: str

    def __new__(cls, action: Action, reason: str) -> Self:
        self = super().__new__(cls, f"{action}: {reason}")
        self.action, self.reason = action, reason
        return self

    def __getnewargs__(self) -> tuple[Action, str]:  # type: ignore[override]
        return self.action, self.reason


def convert(obj: Any, to: str, copy: Copy = None) -> Any:
    """Hands an array or a table to another library, with no value changed.

    Args:
        obj: Any library's array, series or table, or whatever `asarray` takes.
        to: "numpy", "torch", "jax", "tensorflow", "mxnet", "cupy", "pyarrow", "pandas" or "polars".
        copy: By default the result shares memory when that is safe, and is a copy otherwise. True
            always copies. False never does, and shares even read-only memory with a library that
            ignores the flag.

    Raises:
        CopyNeeded: A ValueError, if copy=False cannot be kept.
        ExchangeError: A ValueError, if a value would change or the data is malformed.
        TypeError: If the library has no type for the data.
    """
    if copy is not None:
        copy = copy_rule(copy)
    shortcut = None if copy else SHORTCUTS[type(obj), to]
    if shortcut and (shared := shortcut(obj)) is not None:
        return shared
    return TARGETS[to].receive(obj, SOURCES[type(obj)], copy)


def explain(obj: Any, to: str) -> Explanation:
    """Says whether `convert(obj, to)` shares, copies or is refused, and why.

    An array's description is enough to go by. A table may have to be converted to find out.
    """
    target = TARGETS[to]
    remarks = []
    try:
        if may_be_read_once(obj):
            if schema := getattr(obj, "__arrow_c_schema__", None):
                obj = SimpleNamespace(__arrow_c_schema__=schema)
            obj = import_table(obj, schema_only=True)
            remarks.append("a stream is judged by its schema alone, since reading may use it up")
        source = SOURCES[type(obj)]
        reason = target.foresee(obj, source)
    except (ExchangeError, TypeError, ValueError, OverflowError, BufferError) as error:
        return Explanation("refused", str(error))
    remarks += [*source.remarks(obj, target), *target.losses(obj, source)]
    if reason is None:
        return Explanation("shares", "; ".join([f"{target.title} uses the same memory", *remarks]))
    return Explanation("copies", "; ".join([reason, *remarks]))


def table(obj: Any, *, copy: Copy = None) -> Table:
    """A Table of anything that speaks Arrow, a pandas frame, an array, or a dict of columns.

    It shares memory where it can. With copy=True it never does, and with copy=False it shares or
    raises CopyNeeded.
    """
    copy = copy_rule(copy)
    if hasattr(obj, "__arrow_c_schema__") and not arrow_methods_of(obj):
        return import_table(obj)
    if isinstance(obj, Mapping):
        from towpath.exchange.libraries.pyarrow import side_by_side

        if any(isinstance(column, list) for column in obj.values()):
            allow_copy(copy, "a list holds objects, not an array")
        return import_table(side_by_side(obj, lambda column: convert(column, "pyarrow", copy)))
    if (found := SOURCES[type(obj)].read_columns(obj, copy)) is not None:
        return spread_struct(found).table
    return import_table(convert(obj, "pyarrow", copy))

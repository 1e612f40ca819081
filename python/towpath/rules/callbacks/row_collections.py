"""Compiles look-ups in constant collections, and in the tuples and lists that a function builds."""

from collections.abc import Sequence
from dataclasses import dataclass
from types import NoneType
from typing import Any

import pandas as pd

from towpath.rules.callbacks import row_numbers
from towpath.rules.callbacks.expressions import Constant
from towpath.rules.callbacks.row_program import (
    ERROR,
    STORAGE,
    Case,
    Computed,
    Register,
    Scope,
    Term,
    Value,
    kind_of,
    storage_of,
    table_of,
    unsupported,
)
from towpath.rules.rule import Kind, decline

SCALARS = {*STORAGE, NoneType, type(pd.NA), type(pd.NaT), pd.Timestamp, pd.Timedelta}
COLLECTIONS = (tuple, list, set, frozenset, dict, range)

_MAX_ITEMS = 5_000  # Beyond this, making a table costs more than a call for each distinct value.
_MAX_GROUPS = 16  # Each needs a table as long as the collection.


@dataclass(frozen=True, eq=False)
class Items(Computed):
    """A tuple, list or slice in which something is computed."""

    values: tuple[Value, ...]


def items_of(scope: Scope, term: Term) -> Sequence[Value]:
    if kind_of(term) not in (tuple, list):
        unsupported("the items", term)
    if isinstance(term, Constant):
        return [scope.only(Constant(each)) for each in _limited(term.value)]
    return term.values if isinstance(term, Items) else unsupported("the items", term)


def bounds_of(scope: Scope, term: Term) -> Sequence[Value]:
    """A slice's start, stop and step."""
    if isinstance(term, Items):
        return term.values
    assert isinstance(term, Constant)
    return [scope.only(Constant(getattr(term.value, name))) for name in ("start", "stop", "step")]


def _limited(collection: Any) -> Any:
    if len(collection[: _MAX_ITEMS + 1] if type(collection) is range else collection) > _MAX_ITEMS:
        decline(Kind.FUNCTION, "a function that uses a large collection")
    return collection


def require_plain_keys(collection: Any) -> None:
    """Comparing anything else may run the program's code."""
    if not set(map(type, _limited(collection))) <= {*STORAGE, NoneType}:
        decline(Kind.FUNCTION, "a collection of other things than numbers and strings")


def _locate(scope: Scope, key: Term, collection: Any) -> tuple[Register, list[Any]]:
    """The members that could equal the key, and its position among them, or else their count."""
    require_plain_keys(collection)
    storage = storage_of(key) or unsupported("a look-up", key)
    if storage == "t":
        members = sorted({each for each in collection if type(each) is str}, key=_by_size)
    else:
        numbers = {each for each in collection if each is not None and type(each) is not str}
        # Whether a NaN is found depends on its identity, and NumPy compares large numbers loosely.
        is_exact = all(abs(float(each)) < 2**53 for each in numbers if -(2**64) < each < 2**64)
        if any(each != each or not -(2**63) <= each < 2**63 for each in numbers) or not is_exact:
            decline(Kind.FUNCTION, "a collection that holds NaN or a very large number")
        storage = "f" if storage == "f" else "i"
        members = sorted(each for each in numbers if storage == "f" or each == int(each))
    if not members:
        return Register(int, scope.load(Constant(0), "i")), members
    table = table_of(storage, members)
    return scope.compute(int, f"locate_{storage}", scope.load(key, storage), source=table), members


def _by_size(text: str) -> tuple[int, bytes]:
    encoded = text.encode(errors="surrogatepass")
    return len(encoded), encoded


def contains(scope: Scope, collection: Any, key: Term) -> Term:
    position, members = _locate(scope, key, collection)
    return row_numbers.compare(scope, "<", position, Constant(len(members)))


def look_up(scope: Scope, mapping: dict[Any, Any], key: Term, default: Term | None) -> Value:
    position, members = _locate(scope, key, mapping)
    values = [mapping[each] for each in members]
    if isinstance(default, Constant):
        return take(scope, [*values, default.value], position)
    if default is None:
        return take(scope, values, position)
    is_found = row_numbers.compare(scope, "<", position, Constant(len(members)))
    return scope.branch(is_found, lambda found: take(found, values, position), lambda _: default)


def take(scope: Scope, values: Sequence[Any], position: Term) -> Value:
    """`values[position]`, with a case for each type among them."""
    if not _limited(values):
        decline(Kind.FUNCTION, ERROR)
    at = scope.load(position, "i")
    groups: dict[object, list[int]] = {}
    for number, value in enumerate(values):
        key = type(value) if storage_of(Constant(value)) else id(value)
        groups.setdefault(key, []).append(number)
        if len(groups) > _MAX_GROUPS:
            decline(Kind.FUNCTION, "a collection of other things than numbers and strings")
    cases = []
    for numbers in groups.values():
        first, own = Constant(values[numbers[0]]), set(numbers)
        storage, mask = storage_of(first), scope.mask
        if len(groups) > 1 or storage is None:
            marks = table_of("i", [number in own for number in range(len(values))])
            mask |= {scope.emit("take_b", at, source=marks)}
        if storage is None:
            cases.append(Case(mask, first))
            continue
        padded = [value if number in own else first.value for number, value in enumerate(values)]
        taken = scope.emit(f"take_{storage}", at, source=table_of(storage, padded))
        cases.append(Case(mask, Register(kind_of(first), taken)))
    return cases

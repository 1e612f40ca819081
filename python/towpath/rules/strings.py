"""String methods, `+` and comparisons.

A method tries the engine's own op if it has one, then stock on the distinct values, and then stock
on slices. Before the slices, some patterns try the engine's matcher. Any other regular expression
runs in the engine that stock chooses for it.
"""

import functools
import gc
import operator
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import no_default
from pandas.arrays import ArrowStringArray

from towpath import _engine
from towpath._engine import Declined
from towpath.compat import arrays, columns, strings
from towpath.compat.arrays import Array, Values
from towpath.compat.strings import ArrowStringArrayMixin, ObjectStringArrayMixin, StringMethods
from towpath.rules import engine, per_value, strings_engine, strings_lists, strings_patterns
from towpath.rules.per_value import FOR_KERNELS, FOR_PYTHON, MIN_ROWS_IF_QUICK, Compute, quiet_stock
from towpath.rules.rule import MIN_ROWS, Kind, decline, pass_on, replaces, threshold
from towpath.rules.strings_engine import Outcome, Place
from towpath.rules.strings_own import OWN
from towpath.rules.strings_patterns import MATCHED

ACCESSOR = "pandas.core.strings.accessor:StringMethods"

_TESTS = "alnum alpha ascii decimal digit lower numeric space title upper"
_EDITS = "strip lstrip rstrip slice slice_replace get pad zfill removeprefix removesuffix"
# Arrow does these in no more time than it takes to find the distinct values and spread them.
_QUICK = [
    *(f"is{test}" for test in _TESTS.split()),
    *f"{_EDITS} startswith endswith len lower upper".split(),
]
_FAIRLY_QUICK = ["swapcase", "find"]
_SLOW = ["title", "capitalize", "swapcase", "casefold"]
_WITH_PATTERNS = ["contains", "match", "fullmatch", "count", "replace"]
# These may call Python for each row, so that slices would only take turns.
_UNSLICED = ["find", "rfind", "normalize"]

# Starting a thread, or taking a sample, costs as much as a quick kernel does on 100,000 rows.
_MIN_ROWS_FOR_QUICK_KERNELS = 1_000_000

_PLAIN = (str, int, bool, float, type(None), re.Pattern, re.RegexFlag, type(pd.NA))
_OUTCOMES = {
    operator.lt: Outcome.LESS,
    operator.le: Outcome.LESS | Outcome.EQUAL,
    operator.eq: Outcome.EQUAL,
    operator.ne: ~Outcome.EQUAL,
    operator.ge: Outcome.GREATER | Outcome.EQUAL,
    operator.gt: Outcome.GREATER,
}


def require_plain(arguments: dict[str, Any]) -> None:
    """A callable may count its calls, and an array has a value for each row."""
    for name, value in arguments.items():
        parts = value if type(value) is tuple else (value,)
        if value is not no_default and any(type(part) not in _PLAIN for part in parts):
            decline(Kind.ARGUMENT, f"a {name} of type {type(value).__name__}")


def _stock(owner: type, method: str, arguments: dict[str, Any]) -> Compute:
    require_plain(arguments)
    return functools.partial(getattr(owner, f"_str_{method}"), **arguments)


def _require_many(text: Values) -> None:
    if len(text) < threshold(_MIN_ROWS_FOR_QUICK_KERNELS):
        decline(Kind.SIZE, "too few rows to repay threads")


def _run_on_arrow(method: str, text: Values, stock: Compute, arguments: dict[str, Any]) -> Values:
    if method in OWN:
        with suppress(Declined):
            return OWN[method](text, **arguments)
    is_literal = arguments.get("regex") is False and arguments.get("case", True)
    is_quick = method in _QUICK or is_literal
    if method in _QUICK or method in _FAIRLY_QUICK or (is_literal and method in OWN):
        _require_many(text)
    if method in _UNSLICED:
        return per_value.by_distinct(text, stock, FOR_KERNELS)
    if not is_quick and (distinct := per_value.find_distinct(text, FOR_KERNELS)):
        return distinct.apply(stock)
    if method in MATCHED and strings_patterns.is_short(text):
        with suppress(Declined):  # First, since to learn which engine stock uses can take a pass.
            return MATCHED[method](text, stock, False, **arguments)
    if method in _WITH_PATTERNS and not _is_for_arrow(text, **arguments):
        if method in MATCHED:
            with suppress(Declined):
                in_python = _stock(ObjectStringArrayMixin, method, arguments)
                return MATCHED[method](text, in_python, True, **arguments)
        return per_value.by_distinct(text, stock)
    if method in MATCHED and _has_cost_a_pass(arguments["pat"]):
        stock = _stock(ArrowStringArrayMixin, method, arguments)  # Which does not choose again.
        if _engine.get_threads() == 1:
            with quiet_stock():
                return stock(text)
    return per_value.in_slices(text, stock)


def _has_cost_a_pass(pat: str) -> bool:
    """Whether stock reads the text to choose its engine, and then gives Arrow `pat` as it is."""
    return "\\Z" not in pat and re.search(r"\$|\\[bBdDwW]", pat) is not None


def _run_pattern(method: str, text: Values, /, **arguments: Any) -> Values:
    """Beneath `.str`, which warns of some patterns."""
    if not arrays.is_arrow_text(text):
        decline(Kind.DTYPE, f"values of type {type(text).__name__}")
    return _run_on_arrow(method, text, _stock(ArrowStringArray, method, arguments), arguments)


def _run_accessor(method: str, accessor: Any, /, **arguments: Any) -> Any:
    text = arrays.values_of(strings.data_of(accessor))
    if not arrays.is_arrow_text(text):
        pass_on()
    require_plain(arguments)

    def stock(values: Values) -> Values:
        return arrays.values_of(getattr(pd.Series(values, copy=False).str, method)(**arguments))

    return strings.wrap_result(accessor, _run_on_arrow(method, text, stock, arguments))


@replaces(f"{ACCESSOR}.__getitem__", rows="self._data", min_rows=MIN_ROWS_IF_QUICK)
def get_item(self: Any, key: Any) -> Any:
    if type(key) is slice:
        return _run_accessor("slice", self, start=key.start, stop=key.stop, step=key.step)
    return _run_accessor("get", self, i=key)


def _is_for_arrow(text: Values, pat: object, **options: Any) -> bool:
    """Whether stock gives the whole array, and so any slice of it, to Arrow."""
    if type(pat) is not str or not pat or options.get("flags"):
        return False
    if "repl" in options and (not options.get("case", True) or "\\g<" in str(options["repl"])):
        return False
    with quiet_stock():
        return not (options.get("regex", True) and strings.needs_python_regex(text, pat))


def _flat_text(array: Values) -> Values:
    values = strings.objects_of(array)
    is_objects = type(values) is np.ndarray and values.dtype == object and values.ndim == 1
    if not is_objects and type(values) not in (ArrowStringArray, pd.arrays.StringArray):
        pass_on()  # A categorical works on its categories.
    return values


def _with_methods(values: Values) -> Values:
    return pd.arrays.NumpyExtensionArray(values) if type(values) is np.ndarray else values


def _run_in_python(method: str, array: Values, /, **arguments: Any) -> Values:
    values = _flat_text(array)
    if arrays.is_arrow_text(values) and f"_str_{method}" in vars(ArrowStringArray):
        if method != "replace":
            pass_on()  # Its own rule has declined.
        require_plain(arguments)
        return _substitute(values, **arguments)
    stock = _stock(ObjectStringArrayMixin, method, arguments)
    if method in ("get", "len") and strings_lists.holds_lists(values):
        return (strings_lists.items if method == "get" else strings_lists.sizes)(
            values, **arguments
        )
    if method == "len":
        pass_on()  # Python strings know theirs.
    if method in _QUICK:
        columns.require_short_objects(arrays.numpy_parts(values)[0])
    share = FOR_PYTHON if method in _WITH_PATTERNS else FOR_KERNELS
    return per_value.by_distinct(values, lambda distinct: stock(_with_methods(distinct)), share)


def _substitute(
    text: Values,
    pat: Any,
    repl: Any,
    n: Any = -1,
    case: Any = True,
    flags: Any = 0,
    regex: Any = True,
) -> Values:
    """With Python's `re`, where stock has chosen that."""
    if not (regex or flags or case is False) or type(repl) is not str or type(n) is not int:
        pass_on()
    with quiet_stock():
        pattern = pat
        if type(pat) is str:
            flags |= re.IGNORECASE if case is False else 0
            pattern = re.compile(re.escape(pat) if regex is False else pat, flags)
        limit = {"count": n} if n > 0 else {}
        parts = _engine.pack_results(
            columns.texts(text), functools.partial(pattern.sub, repl, **limit)
        )
    return arrays.from_arrow(text, engine.to_arrow(*parts))


def _make_lists(method: str, array: Values, /, **arguments: Any) -> Array:
    """Each row gets a list of its own."""
    values = _flat_text(array)
    stock = _stock(ObjectStringArrayMixin, method, arguments)
    if method != "findall":
        with suppress(Declined), collector_paused():
            return strings_lists.split(values, method, **arguments)
    distinct = per_value.find_distinct(values, FOR_PYTHON)
    with collector_paused():
        with quiet_stock():
            results: Array = stock(_with_methods(distinct.values if distinct else values))
        if distinct is None:
            return results
        is_list = np.array([type(result) is list for result in results], bool)
        rows = results[distinct.codes]
        chosen = slice(None) if is_list.all() else is_list[distinct.codes]
        shared = rows[chosen]
        rows[chosen] = np.fromiter(map(list.copy, shared), object, len(shared))
    return rows


@contextmanager
def collector_paused() -> Iterator[None]:
    """Making a container for each row costs less than the collections that it would set off."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _register(owner: type, name: str, run: Callable[..., Any], method: str) -> None:
    rows = "self._data" if owner is StringMethods else "self"
    is_quick = owner is StringMethods and method in _QUICK + _FAIRLY_QUICK
    least = MIN_ROWS_IF_QUICK if is_quick else MIN_ROWS
    per_value.replace_method(owner, name, functools.partial(run, method), rows=rows, min_rows=least)


for _method in _QUICK + _SLOW + _UNSLICED + _WITH_PATTERNS:
    _register(ObjectStringArrayMixin, f"_str_{_method}", _run_in_python, _method)
    if _method in _WITH_PATTERNS:
        _register(ArrowStringArray, f"_str_{_method}", _run_pattern, _method)
    elif _method in OWN or f"_str_{_method}" in vars(ArrowStringArray):
        _register(StringMethods, _method, _run_accessor, _method)
for _method in "split", "rsplit", "findall":
    _register(ObjectStringArrayMixin, f"_str_{_method}", _make_lists, _method)


@replaces(
    "pandas.core.arrays.string_arrow:ArrowStringArray._cmp_method",
    rows="self._pa_array",
    min_rows=MIN_ROWS_IF_QUICK,
)
def compare(self: Values, other: Values, op: Any) -> Array:
    if arrays.is_arrow_text(self) and arrays.is_arrow_text(other) and len(self) == len(other):
        if not (strings.has_nan_for_null(self) and strings.has_nan_for_null(other)):
            decline(Kind.DTYPE, "strings whose null is NA")
        return strings_engine.compare(self, other, _OUTCOMES[op])
    if not arrays.is_arrow_text(self) or type(other) is not str:
        decline(Kind.DTYPE, "a comparison with something other than strings")
    if op not in (operator.eq, operator.ne) or not strings.has_nan_for_null(self):
        _require_many(self)
        return per_value.in_slices(self, lambda text: op(text, other))  # type: ignore[no-any-return]
    equal = strings_engine.has(self, other, Place.WHOLE)
    return equal if op is operator.eq else np.logical_not(equal, out=equal)


@replaces(
    "pandas.core.arrays.arrow.array:ArrowExtensionArray._evaluate_op_method", rows="self._pa_array"
)
def add(self: Values, other: Values, op: Any, arrow_funcs: object) -> Values:
    if not arrays.is_arrow_text(self) or op not in (operator.add, strings.radd):
        pass_on()
    if type(other) is str:
        before, after = ("", other) if op is operator.add else (other, "")
        return strings_engine.concatenate(before, self, after)
    if not arrays.is_arrow_text(other) or len(other) != len(self) or op is not operator.add:
        decline(Kind.DTYPE, "an operand other than strings of the same length")
    return strings_engine.concatenate("", self, "", other)

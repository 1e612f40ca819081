"""String methods, `+` and comparisons.

A method tries the engine's own op if it has one, then stock on the distinct values, and then stock
on slices. Regular expressions always run in the engine that stock chooses for them.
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

from towpath._engine import Declined
from towpath.compat import arrays, columns, strings
from towpath.compat.arrays import Array, Values
from towpath.compat.strings import ObjectStringArrayMixin, StringMethods
from towpath.rules import per_value, strings_engine
from towpath.rules.per_value import FOR_KERNELS, FOR_PYTHON, MIN_ROWS_IF_QUICK, Compute, quiet_stock
from towpath.rules.rule import MIN_ROWS, decline, pass_on, replaces
from towpath.rules.strings_engine import Place, Side

ACCESSOR = "pandas.core.strings.accessor:StringMethods"

_TESTS = "alnum alpha ascii decimal digit lower numeric space title upper"
_EDITS = "strip lstrip rstrip slice slice_replace get pad zfill removeprefix removesuffix"
# Arrow does these in no more time than it takes to find the distinct values and spread them.
_QUICK = [
    *(f"is{test}" for test in _TESTS.split()),
    *f"{_EDITS} startswith endswith len lower upper".split(),
]
_SLOW = ["title", "capitalize", "swapcase", "casefold"]
_WITH_PATTERNS = ["contains", "match", "fullmatch", "count", "replace"]
# These may call Python for each row, so that slices would only take turns.
_UNSLICED = ["find", "rfind", "normalize"]

_PLAIN = (str, int, bool, float, type(None), re.Pattern, re.RegexFlag, type(pd.NA))
_LITERAL = re.compile(r"[^\\.^$*+?{}\[\]|()]*")
_LONGEST_SOUGHT = 32  # Beyond it, the engine's search could be slow on text that repeats itself.
_FAR = 2**31


def require_plain(arguments: dict[str, Any]) -> None:
    """A callable may count its calls, and an array has a value for each row."""
    for name, value in arguments.items():
        parts = value if type(value) is tuple else (value,)
        if value is not no_default and any(type(part) not in _PLAIN for part in parts):
            decline(f"a {name} of type {type(value).__name__}")


def _stock(owner: type, method: str, arguments: dict[str, Any]) -> Compute:
    require_plain(arguments)
    return functools.partial(getattr(owner, f"_str_{method}"), **arguments)


def _run_on_arrow(method: str, text: Values, stock: Compute, arguments: dict[str, Any]) -> Values:
    if method in _OWN:
        with suppress(Declined):
            return _OWN[method](text, **arguments)
    if method in _UNSLICED:
        return per_value.by_distinct(text, stock, FOR_KERNELS)
    is_literal = arguments.get("regex") is False and arguments.get("case", True)
    is_quick = method in _QUICK or is_literal
    if not is_quick and (distinct := per_value.find_distinct(text, FOR_KERNELS)):
        return distinct.apply(stock)
    if method in _WITH_PATTERNS and not _is_for_arrow(text, **arguments):
        return per_value.by_distinct(text, stock)
    return per_value.in_slices(text, stock)


def _run_pattern(method: str, text: Values, /, **arguments: Any) -> Values:
    """Beneath `.str`, which warns of some patterns."""
    if not arrays.is_arrow_text(text):
        decline(f"values of type {type(text).__name__}")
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


def _has(place: Place, text: Values, pat: object, na: object = no_default) -> Array:
    is_null = na is no_default or na is None or na is np.nan
    if type(pat) is not str or not (is_null or type(na) is bool):
        pass_on()
    if not strings.has_nan_for_null(text):
        pass_on()
    return strings_engine.has(text, pat, place, if_null=na is True)


def _contains(
    text: Values,
    pat: str,
    case: bool = True,
    flags: int = 0,
    na: object = no_default,
    regex: bool = True,
) -> Array:
    if type(pat) is not str or len(pat) > _LONGEST_SOUGHT or flags or case is not True:
        pass_on()
    # pandas 3.0 rewrites a closing \Z even in a literal.
    if "\\" in pat or (regex and not _LITERAL.fullmatch(pat)):
        pass_on()
    return _has(Place.ANYWHERE, text, pat, na)


def _count_characters(text: Values) -> Array:
    if not strings.has_nan_for_null(text):
        pass_on()
    lengths = strings_engine.lengths(text)
    return np.where(lengths < 0, np.nan, lengths) if arrays.arrow_of(text).null_count else lengths


def _slice(text: Values, start: Any = None, stop: Any = None, step: Any = None) -> Values:
    ends = 0 if start is None else start, _FAR - 1 if stop is None else stop
    if step is not None or any(type(end) is not int or abs(end) >= _FAR for end in ends):
        pass_on()
    return strings_engine.slice_characters(text, ends[0], 2**62 if stop is None else stop)


def _strip(side: Side, text: Values, to_strip: object = None) -> Values:
    if to_strip is not None and not (type(to_strip) is str and to_strip.isascii()):
        pass_on()
    return strings_engine.trim(text, to_strip, side)


_OWN: dict[str, Callable[..., Values]] = {
    "contains": _contains,
    "startswith": functools.partial(_has, Place.START),
    "endswith": functools.partial(_has, Place.END),
    "len": _count_characters,
    "slice": _slice,
    "strip": functools.partial(_strip, Side.START | Side.END),
    "lstrip": functools.partial(_strip, Side.START),
    "rstrip": functools.partial(_strip, Side.END),
    "lower": functools.partial(strings_engine.change_case, to_upper=False),
    "upper": functools.partial(strings_engine.change_case, to_upper=True),
}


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
        pass_on()  # Its own rule has declined.
    stock = _stock(ObjectStringArrayMixin, method, arguments)
    if method == "get" and type(values) is np.ndarray and len(values) and type(values[0]) is list:
        return _get_from_lists(values, **arguments)
    if method == "len":
        pass_on()  # Python strings know theirs.
    if method in _QUICK:
        columns.require_short_objects(arrays.numpy_parts(values)[0])
    share = FOR_PYTHON if method in _WITH_PATTERNS else FOR_KERNELS
    return per_value.by_distinct(values, lambda distinct: stock(_with_methods(distinct)), share)


def _get_from_lists(lists: Array, i: object) -> Array:
    """What follows a `split`. Stock would look for a better dtype for anything but strings."""
    if type(i) is not int or not set(map(type, lists)) <= {list, float}:
        decline("objects other than lists")
    nan = np.nan
    try:
        items = [
            row if row is nan else row[i] if -len(row) <= i < len(row) else nan for row in lists
        ]
    except TypeError:
        decline("objects other than lists")
    kinds = set(map(type, items))
    if str not in kinds or not kinds <= {str, float}:
        decline("lists of other things than strings")
    return np.fromiter(items, object, len(items))


def _make_lists(method: str, array: Values, /, **arguments: Any) -> Array:
    """Each row gets a list of its own."""
    values = _flat_text(array)
    stock = _stock(ObjectStringArrayMixin, method, arguments)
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
    least = MIN_ROWS_IF_QUICK if owner is StringMethods and method in _QUICK else MIN_ROWS
    per_value.replace_method(owner, name, functools.partial(run, method), rows=rows, min_rows=least)


for _method in _QUICK + _SLOW + _UNSLICED + _WITH_PATTERNS:
    _register(ObjectStringArrayMixin, f"_str_{_method}", _run_in_python, _method)
    if _method in _WITH_PATTERNS:
        _register(ArrowStringArray, f"_str_{_method}", _run_pattern, _method)
    elif f"_str_{_method}" in vars(ArrowStringArray):
        _register(StringMethods, _method, _run_accessor, _method)
for _method in "split", "rsplit", "findall":
    _register(ObjectStringArrayMixin, f"_str_{_method}", _make_lists, _method)


@replaces(
    "pandas.core.arrays.string_arrow:ArrowStringArray._cmp_method",
    rows="self._pa_array",
    min_rows=MIN_ROWS_IF_QUICK,
)
def compare(self: Values, other: object, op: Any) -> Array:
    if not arrays.is_arrow_text(self) or type(other) is not str:
        decline("a comparison with something other than one string")
    if op not in (operator.eq, operator.ne) or not strings.has_nan_for_null(self):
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
        decline("an operand other than strings of the same length")
    return strings_engine.concatenate("", self, "", other)

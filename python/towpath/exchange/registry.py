"""Finds adapters, and imports each only when its library is met or asked for."""

import importlib
from collections.abc import Callable
from typing import Any, TypeVar

from towpath import _engine
from towpath._engine import WRITABLE
from towpath.exchange.library import Library, Source, Step, TableLibrary, Tables

NAMES = ("numpy", "torch", "jax", "tensorflow", "mxnet", "cupy", "pyarrow", "pandas", "polars")
_NAME_OF_PACKAGE = {name: name for name in NAMES} | {"jaxlib": "jax", "ml_dtypes": "numpy"}
_MOST_TYPES = 1024  # A program may make classes without end.

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


class _Memo(dict[_Key, _Value]):
    """A dict that fills itself, so that a hit costs no call."""

    def __init__(self, find: Callable[[_Key], _Value]) -> None:
        self._find = find

    def __missing__(self, key: _Key) -> _Value:
        if len(self) >= _MOST_TYPES:
            self.clear()
        found = self[key] = self._find(key)
        return found


def _find_target(name: str) -> Library:
    if name not in NAMES:
        raise ValueError(f"unknown library {name!r}: use one of {', '.join(map(repr, NAMES))}")
    try:
        module = importlib.import_module(f"towpath.exchange.libraries.{name}")
    except ModuleNotFoundError as error:
        if error.name != name:
            raise
        raise ModuleNotFoundError(f"{name} is not installed", name=name) from None
    library: Library = module.LIBRARY
    return library


def _find_source(kind: type) -> Source:
    for base in kind.__mro__:
        if name := _NAME_OF_PACKAGE.get(str(base.__module__).partition(".")[0]):
            return TARGETS[name]
    return Tables() if kind is _engine.Table else Source()


def _find_reader(kind: type) -> Any:
    source = SOURCES[kind]
    return None if type(source).read_array is Source.read_array else source.read_array


def _find_shortcut(pair: tuple[type, str]) -> Step | None:
    """Most hand-overs are of a plain array that can be shared, and then every step counts."""
    kind, to = pair
    target, source = TARGETS[to], SOURCES[kind]
    view, wrap = source.viewer(kind), target.wrapper(source)
    if not (view and wrap) or source is target or (source.names_series and target.names_series):
        return None
    needs = target.needs | WRITABLE if target.ignores_readonly else target.needs
    is_row, is_plain = isinstance(target, TableLibrary), _engine.is_plain

    def shortcut(obj: Any) -> Any:
        try:
            array = view(obj)
            return wrap(array) if is_plain(array, needs, is_row) else None
        except Exception:  # The long way finds out whether it matters, and says why.
            return None

    return shortcut


TARGETS = _Memo(_find_target)
SOURCES = _Memo(_find_source)
SHORTCUTS = _Memo(_find_shortcut)
_engine.set_adapters(_Memo(_find_reader))

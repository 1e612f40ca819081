"""Finds a library's driver: from an entry point, among the built-in ones, or by its namespace."""

import importlib
import keyword
from collections.abc import Callable
from importlib.metadata import entry_points
from importlib.util import find_spec
from typing import NamedTuple

from towpath.conformance.driver import Driver
from towpath.conformance.drivers import arrays, tables

ENTRY_POINTS = "towpath.conformance"
REFERENCE = "reference"


class UnknownLibrary(Exception):
    """The name is that of nothing which can be tested."""


class _BuiltIn(NamedTuple):
    module: str
    make_driver: Callable[[], Driver]


_BUILT_IN = {
    "numpy": _BuiltIn("numpy", arrays.numpy),
    "torch": _BuiltIn("torch", arrays.torch),
    "tensorflow": _BuiltIn("tensorflow", arrays.tensorflow),
    "mxnet": _BuiltIn("mxnet", arrays.mxnet),
    "jax": _BuiltIn("jax", arrays.jax),
    "cupy": _BuiltIn("cupy", arrays.cupy),
    "pyarrow": _BuiltIn("pyarrow", tables.pyarrow),
    "pandas": _BuiltIn("pandas", tables.pandas),
    "polars": _BuiltIn("polars", tables.polars),
    "duckdb": _BuiltIn("duckdb", tables.duckdb),
    "pykokkos-base": _BuiltIn("kokkos", arrays.pykokkos_base),
    "towpath": _BuiltIn("towpath", tables.towpath),
}
_ALIASES = {"pytorch": "torch", "kokkos": "pykokkos-base", "pykokkos_base": "pykokkos-base"}


def canonical(name: str) -> str:
    """A built-in library may be named in any case, and by its project's name."""
    lower = _ALIASES.get(name.lower(), name.lower())
    return lower if lower in _BUILT_IN else name


def installed() -> list[str]:
    """The libraries that have a driver and are installed. Imports none of them."""
    built_in = [name for name, library in _BUILT_IN.items() if _is_installed(library.module)]
    return list(dict.fromkeys([*built_in, *sorted(entry_points(group=ENTRY_POINTS).names)]))


def _is_installed(module: str) -> bool:
    try:
        spec = find_spec(module)
    except ValueError:
        return False
    return spec is not None and spec.origin is not None  # A mere folder of that name has none.


def load(name: str) -> Driver:
    """Imports the library, so only a worker calls it."""
    if name == REFERENCE:
        return tables.reference()
    for entry in entry_points(group=ENTRY_POINTS, name=name):
        driver = entry.load()()
        if not isinstance(driver, Driver):
            raise TypeError(f"the entry point {entry.value} returns no Driver")
        return driver
    module = _BUILT_IN[name].module if name in _BUILT_IN else name
    if not all(part.isidentifier() and not keyword.iskeyword(part) for part in module.split(".")):
        raise UnknownLibrary(f"{name!r} is not the name of a module")
    try:
        namespace = importlib.import_module(module)
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise
        known = f"; the built-in ones are {', '.join(_BUILT_IN)}"
        raise UnknownLibrary(
            f"{name} is not installed" if name in _BUILT_IN else f"unknown library {name!r}{known}"
        ) from None
    if name in _BUILT_IN:
        return _BUILT_IN[name].make_driver()
    if missing := [call for call in ("asarray", "from_dlpack") if not hasattr(namespace, call)]:
        raise UnknownLibrary(f"{name} has no {' or '.join(missing)}, and no driver")
    return arrays.namespace(name)

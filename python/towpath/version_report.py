"""`towpath --version`: what a bug report needs."""

import importlib
import platform
import sys
from collections.abc import Iterator

from towpath import _engine, devices
from towpath.memory import limit

# The last two do some of pandas' arithmetic when they are present.
_LIBRARIES = ("pandas", "numpy", "pyarrow", "numexpr", "bottleneck")


def lines() -> Iterator[str]:
    """Describes this process, in which towpath is installed. It imports the libraries."""
    yield f"towpath {_engine.VERSION}"
    yield f"python: {platform.python_implementation()} {platform.python_version()}"
    yield f"system: {platform.platform()}"
    for name in _LIBRARIES:
        yield f"{name}: {_version_of(name)}"
    yield f"instruction set: {_engine.get_isa()} (of {', '.join(_engine.supported_isas())})"
    yield f"threads: {_engine.get_threads()}"
    yield f"device: {devices.describe()}"
    if limit.current:
        yield f"memory limit: {limit.current.size} bytes, spilling to {limit.current.folder}"
    yield from _hooks()


def _version_of(name: str) -> str:
    try:
        return str(importlib.import_module(name).__version__)
    except Exception as error:
        is_absent = isinstance(error, ModuleNotFoundError) and error.name == name
        return "not installed" if is_absent else f"fails to import ({error!r})"


def _hooks() -> Iterator[str]:
    if "towpath.rules.hooks" not in sys.modules:
        yield "hooks: none placed, since they need NumPy 2"
        return
    from towpath.rules import hooks, rule

    placed = {each.target for each in hooks.placed_rules()}
    others = sorted({each.target for each in rule.REGISTERED} - placed)
    yield f"hooks: {len(placed)} placed, {len(others)} stood down"
    if "towpath.rules.catalogue" not in sys.modules:
        yield "stood down: every hook beneath pandas, since they need pandas 3"
    for target in others:
        yield f"stood down: {target}"

"""Reads from a stack which public call is running, and for which of the program's lines."""

import functools
import os
import sysconfig
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from towpath import _engine
from towpath.profiling import numpy_calls
from towpath.rules import tally
from towpath.rules.naming import call_name

if TYPE_CHECKING:
    from towpath._engine import _Frame as Frame

_PACKAGE_FOLDERS = {"site-packages", "dist-packages"}
_TOWPATH = os.path.dirname(os.path.dirname(__file__)) + os.sep
_PYTHON = (sysconfig.get_path("stdlib"), "<frozen ")


class Place(NamedTuple):
    file: str
    line: int
    call: str  # Empty for the line's own work, and for other libraries.


class _Role(Enum):
    PROGRAM = auto()
    LIBRARY = auto()  # pandas or NumPy.
    RULE = auto()
    OTHER = auto()  # Python's own modules, installed packages, and the rest of towpath.


def place_of_attempt(attempt: tally.Attempt) -> Place | None:
    """None on a thread that pandas has started for itself, whose time its caller spends too."""
    frame, call = attempt.program_frame, attempt.call
    file = frame.f_code.co_filename
    if _role(file, str(frame.f_globals.get("__name__"))) is _Role.PROGRAM:
        return Place(file, frame.f_lineno, call)
    stack = _engine.describe_stack()
    roles = list(map(_role_of, stack))
    if _Role.PROGRAM in roles:
        return _place(stack[roles.index(_Role.PROGRAM)], call)
    inner = [at for at, role in enumerate(roles) if role in (_Role.LIBRARY, _Role.RULE)]
    if roles[inner[-1]] is _Role.LIBRARY and _is_own_thread(stack[inner[-1]]):
        return None
    return _place(stack[min(inner[-1] + 1, len(stack) - 1)], call)


def place_of_sample(stack: list["Frame"]) -> Place | None:
    """None for an import, and for a thread that is not working for the program."""
    roles = list(map(_role_of, stack))
    own = roles.index(_Role.PROGRAM) if _Role.PROGRAM in roles else len(stack)
    if any(code.co_filename.startswith("<frozen importlib") for code, *_ in stack[:own]):
        return None
    start = 0
    while _Role.LIBRARY in roles[start:]:
        first = roles.index(_Role.LIBRARY, start)
        end = roles.index(_Role.PROGRAM, first) if _Role.PROGRAM in roles[first:] else len(stack)
        inner = [at for at in range(first, end) if roles[at] is _Role.LIBRARY]
        frames = [stack[at] for at in reversed(inner)]
        if frames[0][0].co_name == "<module>":
            return None
        if end == len(stack) and (_Role.RULE in roles or _is_own_thread(frames[0])):
            return None
        call = _name_of(frames)
        if not call.endswith(".pipe"):  # What it calls is simply more of the program.
            return _place(stack[end if end < len(stack) else min(inner[-1] + 1, end - 1)], call)
        start = end
    if own == len(stack):
        return None
    return _place(stack[own], numpy_calls.name_of(stack[0]) if own == 0 else "")


def is_in_program(stack: list["Frame"]) -> bool:
    """Whether the innermost frame is the program's, so that a call there has none of its own."""
    return _role_of(stack[0]) is _Role.PROGRAM


def _place(frame: "Frame", call: str) -> Place:
    return Place(frame[0].co_filename, frame[2], call)


def _role_of(frame: "Frame") -> _Role:
    return _role(frame[0].co_filename, str(frame[3].get("__name__")))


@functools.cache
def _role(file: str, module: str) -> _Role:
    if tally.is_beneath_a_call({"__name__": module}):
        return _Role.RULE if module.startswith("towpath.") else _Role.LIBRARY
    if module in ("pandas", "numpy"):
        return _Role.LIBRARY
    is_installed = not _PACKAGE_FOLDERS.isdisjoint(file.split(os.sep))
    is_runner = file.startswith((*_PYTHON, _TOWPATH)) or file.endswith("/bin/towpath")
    return _Role.OTHER if is_installed or is_runner else _Role.PROGRAM


def _is_own_thread(outermost: "Frame") -> bool:
    """Whether the library has started this thread, and so with a private function."""
    owner, _, name = outermost[0].co_qualname.partition(".")
    return owner.startswith("_") and (not name or "<" in name)


def _name_of(frames: list["Frame"]) -> str:
    """From the outermost that is not a decorator's wrapper."""
    named = (frame for frame in frames if "<" not in frame[0].co_qualname)
    code, _, _, namespace, variables = next(named, frames[0])
    first, second, *_ = (*variables, None, None)
    receiver = first if isinstance(first, type) and code.co_varnames[0] == "self" else None
    return call_name(namespace["__name__"], code.co_qualname, receiver, second)

"""Reads and checks the memory limit and the spill folder, and puts them in force."""

import operator
import os
import re
from collections.abc import Iterator
from typing import NamedTuple, SupportsIndex, TypeAlias

from towpath import _engine

Size: TypeAlias = int | str
Folder: TypeAlias = str | os.PathLike[str]

LIMIT_VARIABLE = "TOWPATH_MEMORY_LIMIT"
FOLDER_VARIABLE = "TOWPATH_SPILL_DIR"

_LEAST, _MOST = 2**20, 2**60
_SIZE = r"(?ai)(\d{1,30}(?:\.\d{0,30})?|\.\d{1,30}) *(?:([kmgt])(?:i?b)?|b)?"
_POWERS = {None: 0, "k": 10, "m": 20, "g": 30, "t": 40}


class Limit(NamedTuple):
    size: int
    folder: str


current: Limit | None = None
_is_installed = False  # Then the variable has no say.


def parse_size(name: str, given: object) -> int:
    if isinstance(given, str):
        size = _parse_text(name, given)
    elif isinstance(given, SupportsIndex) and not isinstance(given, bool):
        size = operator.index(given)
    else:
        raise TypeError(f"{name} must be a string or an integer, not {type(given).__name__}")
    if not _LEAST <= size <= _MOST:
        raise ValueError(f"{name} must be from 1M to 2**60 bytes, not {given!r}")
    return size


def _parse_text(name: str, text: str) -> int:
    if text.strip().lower() == "auto":
        return _engine.machine_memory() // 4 * 3  # The limit is not exact, and others need some.
    if not (size := re.fullmatch(_SIZE, text.strip())):
        raise ValueError(f"{name} must be a size, such as 512M or 4G, or auto, not {text!r}")
    number, unit = size.groups()
    return int(float(number) * 2 ** _POWERS[unit and unit.lower()])


def install(size: Size | None, folder: Folder | None, *, folder_name: str = "spill_dir") -> None:
    """An option that is None comes from its variable. An error leaves the last limit in force."""
    global _is_installed
    _apply(size, folder, folder_name)
    _is_installed = True


def uninstall() -> None:
    global _is_installed
    _is_installed = False
    _lift()


def follow_variable() -> None:
    """`as_buffer` calls this when the variable has changed."""
    if not _is_installed:
        _apply(None, None, "")


def _apply(size: Size | None, folder: Folder | None, folder_name: str) -> None:
    global current
    name = "memory_limit"
    if size is None:
        name, size = LIMIT_VARIABLE, os.environ.get(LIMIT_VARIABLE, "").strip() or None
    if folder is None:
        folder_name, folder = FOLDER_VARIABLE, os.environ.get(FOLDER_VARIABLE) or None
    elif not isinstance(folder, str | os.PathLike):
        raise TypeError(f"{folder_name} must be a path, not {type(folder).__name__}")
    if size is not None:
        current = _start(parse_size(name, size), folder, folder_name)
    elif folder is None or folder_name == FOLDER_VARIABLE or os.path.isdir(folder):
        _lift()
    else:
        raise ValueError(f"{folder_name} cannot be {os.fspath(folder)!r}: it is not a folder")


def _lift() -> None:
    global current
    current = None
    _engine.stop_spilling()


def _start(size: int, folder: Folder | None, name: str) -> Limit:
    refusals = []
    for path in _default_folders() if folder is None else [os.fspath(folder)]:
        try:
            absolute = os.path.abspath(path) if path else path  # The program may change folder.
            _engine.start_spilling(size, absolute)
        except (ValueError, OSError) as error:
            refusals.append(f"{path!r}: {error}")
        else:
            return Limit(size, absolute)
    if folder is None:
        raise ValueError(
            f"no folder can hold the spill file, so set {name} ({'; '.join(refusals)})"
        )
    raise ValueError(f"{name} cannot be {refusals[0]}")


def _default_folders() -> Iterator[str]:
    if temporary := os.environ.get("TMPDIR"):
        yield temporary
    yield from ("/var/tmp", "/tmp", os.path.expanduser("~"), os.curdir)

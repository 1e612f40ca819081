"""Starts Python again with the shim preloaded, which is the only way to stand in for `malloc`.

It also runs as a script, outside the package, in front of a worker's command.
"""

import os
import sys
from collections.abc import Sequence
from typing import NoReturn

# Tells the new Python what to put back: "=" and the old LD_PRELOAD, or "-" if there was none.
_FORMER = "_TOWPATH_FORMER_PRELOAD"
_DESCRIPTOR = "_TOWPATH_SHIM_DESCRIPTOR"


def restart_with_shim() -> None:
    """Returns in the new Python, whose children will not inherit the shim, or if it cannot."""
    if _FORMER in os.environ:
        restore_environment()
    elif _is_own_command_line():
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        _execute([sys.executable, *sys.orig_argv[1:]])


def with_shim(command: Sequence[str | bytes]) -> list[str | bytes]:
    """A command that becomes this one, which should then call `restore_environment`."""
    return [sys.executable, "-IS", __file__, *command]


def _execute(command: list[str]) -> NoReturn:
    former = os.environ.get("LD_PRELOAD")
    environment = {**os.environ, _FORMER: "-" if former is None else f"={former}"}
    environment["LD_PRELOAD"] = ":".join(filter(None, [_name_shim(environment), former]))
    os.execve(command[0], command, environment)


def _is_own_command_line() -> bool:
    """Not so if another program has called the launcher's `main`, and would start over."""
    words = sys.argv[1:]
    return bool(sys.executable) and sys.orig_argv[-len(words) :] == words


def _name_shim(environment: dict[str, str]) -> str:
    path = os.path.join(os.path.dirname(os.path.dirname(__file__)), "_shim.so")
    if not set(path) & set(" :$"):  # LD_PRELOAD has no way to quote these.
        return path
    descriptor = os.open(path, os.O_RDONLY)
    os.set_inheritable(descriptor, True)
    environment[_DESCRIPTOR] = str(descriptor)
    return f"/proc/self/fd/{descriptor}"


def restore_environment() -> None:
    if (former := os.environ.pop(_FORMER, None)) is None:
        return
    if former.startswith("="):
        os.environ["LD_PRELOAD"] = former[1:]
    else:
        os.environ.pop("LD_PRELOAD", None)
    if descriptor := os.environ.pop(_DESCRIPTOR, None):
        os.close(int(descriptor))


if __name__ == "__main__":
    _execute(sys.argv[1:])

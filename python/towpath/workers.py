"""Switches towpath on in the Python workers that a program starts, and shares the cores among them.

A forked worker has towpath already. Any other first unpickles a description of its parent, to which
a parcel is added, so its environment and other subprocesses are as they would be without towpath.
"""

import functools
import os
import sys
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from towpath import _engine, import_watch
from towpath.memory import coverage, limit, preloading
from towpath.parcel import Parcel

# The worker is about to take its parent's path. One that cannot import towpath even so is another
# interpreter, and runs in stock.
_ARRIVAL = """
import sys
own_path = sys.path[:]
sys.path += path
try:
    from towpath import workers
except ImportError:
    pass
else:
    workers.arrive(options, team)
finally:
    sys.path[:] = own_path
"""

_JOBLIB = "joblib.externals.loky.backend"

Function = Callable[..., Any]


class Place(NamedTuple):
    """A process among those that share the cores."""

    team: int
    callers: int  # Its threads that work at once. 0 is the team's parent, which takes no share.


options: dict[str, Any] | None = None  # Those of `install`, while it is in force.
place = Place(os.getpid(), 0)


def take_place(new: Place) -> None:
    global place
    place = new
    _engine.join_team(*new)


def pass_on(install: Function, variables: Mapping[str, Any]) -> None:
    """Gives each later worker the options of `install`, whose local variables these are."""
    chosen = {name: variables[name] for name in install.__kwdefaults__ or ()}
    chosen["memory_limit"], chosen["spill_dir"] = limit.current or (None, None)
    _set_options(chosen)
    _watch_forks()
    for module, name, wrap in _HOOKS:
        import_watch.when_imported(module, functools.partial(_hook, module, name, wrap))


def stop_passing_on() -> None:
    _set_options(None)
    for module, name, _ in _HOOKS:
        hook = getattr(sys.modules.get(module), name, None)
        if isinstance(hook, _Hook):
            setattr(sys.modules[module], name, hook.args[0])


def arrive(given: dict[str, Any], team: int) -> None:
    """Runs in a new worker. It must not raise, or a pool would replace its workers for ever."""
    from towpath import switch

    preloading.restore_environment()
    take_place(Place(team, 1))
    try:
        switch.install(**given)
    except Exception as error:
        switch.notify_once(f"a worker cannot take its parent's options ({error}); running in stock")


def _set_options(chosen: dict[str, Any] | None) -> None:
    global options
    # joblib keeps its workers for the next call, unless that has other arguments than these.
    if chosen != options and getattr(sys.modules.get("joblib.executor"), "_executor_args", None):
        vars(sys.modules["joblib.executor"])["_executor_args"] = {}
    options = chosen


@functools.cache
def _watch_forks() -> None:
    os.register_at_fork(after_in_child=lambda: take_place(Place(place.team, int(bool(options)))))


class _Hook(functools.partial[Any]):
    """A wrapper, with stock's function as its first argument."""


def _hook(module: str, name: str, wrap: Function) -> None:
    stock = getattr(sys.modules[module], name, None)
    if stock is not None and not isinstance(stock, _Hook):
        setattr(sys.modules[module], name, functools.update_wrapper(_Hook(wrap, stock), stock))


def _describe_parent(stock: Function, /, *args: Any, **kwargs: Any) -> dict[str, Any]:
    description: dict[str, Any] = stock(*args, **kwargs)
    if options is not None:
        path = [entry for entry in sys.path if isinstance(entry, str)]
        description["towpath"] = Parcel(_ARRIVAL, options=options, team=place.team, path=path)
    return description


def _covered(command: list[str | bytes]) -> list[str | bytes]:
    """Only a process that starts with the shim can put all of its memory under the limit."""
    is_wanted = limit.current and coverage.has_shim and os.fsdecode(command[0]) == sys.executable
    return preloading.with_shim(command) if is_wanted else command


def _spawn(stock: Function, /, path: str | bytes, args: list[str | bytes], passfds: Any) -> Any:
    command = _covered(args)
    return stock(path if command is args else os.fsencode(command[0]), command, passfds)


def _fork_and_execute(stock: Function, /, cmd: list[str | bytes], *args: Any, **kwargs: Any) -> Any:
    return stock(_covered(cmd), *args, **kwargs)


_HOOKS: list[tuple[str, str, Function]] = [
    ("multiprocessing.spawn", "get_preparation_data", _describe_parent),
    ("multiprocessing.util", "spawnv_passfds", _spawn),
    (f"{_JOBLIB}.spawn", "get_preparation_data", _describe_parent),
    (f"{_JOBLIB}.fork_exec", "fork_exec", _fork_and_execute),
]

"""Counts what ran fast and what ran in stock, under the name of the call that the program made."""

import sys
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextvars import ContextVar
from types import FrameType
from typing import Any

from towpath._engine import Dispatcher, device_traffic
from towpath.compat.declines import Kind, Reason

SMALL = "a small input"
UNEXPECTED = "an unexpected"


class CallStats:
    """The hooked steps under one call. A call such as `merge` has several.

    Attributes:
        steps: How often each hooked function ran fast.
        reasons: How often a step ran in stock, for each reason.
        kinds: The same counts by the kind of reason, such as "dtype" or "size".
        nbytes: What was moved, under "to_device" and "to_host", whose steps are transfers.
    """

    def __init__(self) -> None:
        self.steps: Counter[str] = Counter()
        self.reasons: Counter[str] = Counter()
        self.kinds: Counter[str] = Counter()
        self.nbytes = 0

    @property
    def fast(self) -> int:
        return self.steps.total()

    @property
    def stock(self) -> int:
        return self.reasons.total()

    def count(self, reason: Reason, times: int = 1) -> None:
        self.reasons[reason.text] += times
        self.kinds[reason.kind.value] += times

    def __repr__(self) -> str:
        return f"CallStats(fast={self.fast}, stock={self.stock}, reasons={dict(self.reasons)})"


_calls: defaultdict[str, CallStats] = defaultdict(CallStats)
_dispatchers: dict[str, Dispatcher] = {}
_running: ContextVar["Attempt | None"] = ContextVar("towpath.running", default=None)


def stats() -> dict[str, CallStats]:
    """A snapshot of the counts since the process began, by call name.

    A large input is counted under the public call, such as "SeriesGroupBy.sum". A small one is
    counted under the hooked function, since finding its caller would slow it down.
    """
    snapshot: defaultdict[str, CallStats] = defaultdict(CallStats)
    for name, entry in _calls.copy().items():
        snapshot[name].steps = entry.steps.copy()
        snapshot[name].reasons = entry.reasons.copy()
        snapshot[name].kinds = entry.kinds.copy()
    for name, dispatcher in _dispatchers.items():
        if dispatcher.small_calls:
            snapshot[name].count(Reason(Kind.SIZE, SMALL), dispatcher.small_calls)
    for name, (count, size) in zip(("to_device", "to_host"), device_traffic(), strict=True):
        if count:
            snapshot[name].steps["transfer"], snapshot[name].nbytes = count, size
    return dict(snapshot)


def note(reason: Reason) -> None:
    """Records why the running rule took a slower way than it might have."""
    if attempt := _running.get():
        attempt.ran_stock(reason)


def watch_small_calls(name: str, dispatcher: Dispatcher) -> None:
    _dispatchers[name] = dispatcher


def is_in_pandas(namespace: Mapping[str, Any]) -> bool:
    name = str(namespace.get("__name__"))
    return name.startswith("pandas.") and not name.startswith("pandas.tests.")


class Attempt:
    """A rule that is running. Rules that it sets off are counted under the same call.

    The call is named only when something is counted, since many attempts just pass on.
    """

    __slots__ = ("_args", "_call", "_caller", "_outermost", "_step", "_token")

    def __init__(self, step: str, args: tuple[Any, ...]) -> None:
        self._step, self._args, self._call = step, args, ""
        self._outermost = _running.get()
        self._caller = sys._getframe(1).f_back

    def __enter__(self) -> "Attempt":
        self._token = _running.set(self._outermost or self)
        return self

    def __exit__(self, *_: object) -> None:
        _running.reset(self._token)

    def entry(self) -> CallStats:
        if self._outermost:
            return self._outermost.entry()
        self._call = self._call or _public_call(self._caller, self._step, self._args)
        return _calls[self._call]

    def ran_fast(self) -> None:
        self.entry().steps[self._step] += 1

    def ran_stock(self, reason: Reason) -> None:
        self.entry().count(reason)


def _public_call(frame: FrameType | None, step: str, args: tuple[Any, ...]) -> str:
    """Names the outermost of the pandas frames above a hook, or the hook if there is none."""
    outermost = None
    while frame is not None and is_in_pandas(frame.f_globals):
        if "<" not in frame.f_code.co_qualname:  # Not a decorator's wrapper.
            outermost = frame
        frame = frame.f_back
    if outermost is None:
        name, instance = step, args[0] if args else None
    else:
        name, instance = outermost.f_code.co_qualname, outermost.f_locals.get("self")
    owner, _, method = name.rpartition(".")
    return f"{type(instance).__name__}.{method}" if owner and instance is not None else name

"""Counts what ran fast and what ran in stock, under the name of the call that the program made."""

import operator
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from types import FrameType
from typing import Any

from towpath._engine import Dispatcher, Loops, device_traffic
from towpath.compat.declines import Kind, Reason
from towpath.rules.naming import call_name

SMALL = "a small input"
UNEXPECTED = "an unexpected"
_NUMPY_STEPS = ("numpy.", "ndarray.")
_IN_ORDER = Reason(Kind.OPERATION, "a loop whose result depends on the order of its steps")

Follower = Callable[[Any, BaseException | None], None]


class CallStats:
    """The hooked steps under one call. A call such as `merge` has several.

    Attributes:
        steps: How often each hooked function ran fast.
        declines: How often a step ran in stock, for each pair of a kind of reason and a text.
        nbytes: What was moved, under "to_device" and "to_host", whose steps are transfers.
    """

    def __init__(self) -> None:
        self.steps: Counter[str] = Counter()
        self.declines: Counter[Reason] = Counter()
        self.nbytes = 0

    @property
    def fast(self) -> int:
        return self.steps.total()

    @property
    def stock(self) -> int:
        return self.declines.total()

    @property
    def reasons(self) -> Counter[str]:
        """The declines by their text."""
        return self._declines_by(lambda reason: reason.text)

    @property
    def kinds(self) -> Counter[str]:
        """The declines by their kind, such as "dtype" or "size"."""
        return self._declines_by(lambda reason: reason.kind.value)

    def _declines_by(self, name_of: Callable[[Reason], str]) -> Counter[str]:
        counts: Counter[str] = Counter()
        for reason, times in self.declines.items():
            counts[name_of(reason)] += times
        return counts

    def __repr__(self) -> str:
        return f"CallStats(fast={self.fast}, stock={self.stock}, reasons={dict(self.reasons)})"


_calls: defaultdict[str, CallStats] = defaultdict(CallStats)
on_device = CallStats()  # Its steps are ops that a GPU ran, and its declines ran on the CPU.
_dispatchers: dict[str, Dispatcher] = {}
_loops: dict[str, Loops] = {}
_running: ContextVar["Attempt | None"] = ContextVar("towpath.running", default=None)


def stats() -> dict[str, CallStats]:
    """A snapshot of the counts since the process began, by call name.

    A large input is counted under the public call, such as "SeriesGroupBy.sum". A small one is
    counted under the hooked function, since finding its caller would slow it down.
    """
    snapshot: defaultdict[str, CallStats] = defaultdict(CallStats)
    offloaded = {"on_device": on_device} if on_device.steps or on_device.declines else {}
    for name, entry in (_calls | offloaded).items():
        snapshot[name].steps = entry.steps.copy()
        snapshot[name].declines = entry.declines.copy()
    for name, dispatcher in _dispatchers.items():
        if dispatcher.small_calls:
            snapshot[name].declines[Reason(Kind.SIZE, SMALL)] += dispatcher.small_calls
    for name, (count, size) in zip(("to_device", "to_host"), device_traffic(), strict=True):
        if count:
            snapshot[name].steps["transfer"], snapshot[name].nbytes = count, size
    for name, loops in _loops.items():
        split, whole = loops.counts()
        if split:
            snapshot[name].steps[name] += split
        if whole:
            snapshot[name].declines[_IN_ORDER] += whole
    return dict(snapshot)


def note(reason: Reason) -> None:
    """Records why the running rule took a slower way than it might have."""
    running().ran_stock(reason)


def running() -> "Attempt":
    """For a rule's own use."""
    attempt = _running.get()
    assert attempt is not None
    return attempt


def watch_small_calls(name: str, dispatcher: Dispatcher) -> None:
    _dispatchers[name] = dispatcher


def watch_loops(name: str, loops: Loops) -> None:
    _loops[name] = loops


def count_small_calls() -> int:
    """Leaves out the step under every constructor, which calls all but text small."""
    counts = map(operator.attrgetter("small_calls"), list(_dispatchers.values()))
    return sum(counts) - getattr(_dispatchers.get("sanitize_array"), "small_calls", 0)


def is_in_pandas(namespace: Mapping[str, Any]) -> bool:
    name = str(namespace.get("__name__"))
    return name.startswith("pandas.") and not name.startswith("pandas.tests.")


def is_in_numpy(namespace: Mapping[str, Any]) -> bool:
    name = str(namespace.get("__name__"))
    return name.startswith("numpy.") and ".tests." not in name


def is_beneath_a_call(namespace: Mapping[str, Any]) -> bool:
    """Whether a frame with these globals is pandas', NumPy's or a rule's, and not the program's."""
    ours = ("numpy.", "towpath.rules.", "towpath.compat.")
    return is_in_pandas(namespace) or str(namespace.get("__name__")).startswith(ours)


def program_frame(start: FrameType | None = None) -> FrameType:
    """The innermost of the program's own frames, from `start` or else from here."""
    frame = start or sys._getframe()
    while frame.f_back and is_beneath_a_call(frame.f_globals):
        frame = frame.f_back
    return frame


class Attempt:
    """A rule that is running. Rules that it sets off are counted under the same call.

    The call is named only when something is counted, since many attempts just pass on.

    Attributes:
        step: The hooked function.
        is_fast: False once the rule has left the work to stock.
        reasons: What has been counted against it. The last is why it gave up, if it did.
    """

    is_fast = True
    is_counted_fast = False
    is_committed = False
    reasons: tuple[Reason, ...] = ()
    followers: tuple[Follower, ...] = ()
    _call = ""

    def __init__(self, step: str, args: tuple[Any, ...], caller: FrameType | None) -> None:
        self.step, self._args, self._caller = step, args, caller
        self._outer = _running.get()

    def __enter__(self) -> None:
        self._token = _running.set(self)

    def __exit__(self, *_: object) -> None:
        _running.reset(self._token)

    @property
    def call(self) -> str:
        if self._outer:
            return self._outer.call
        self._call = self._call or _public_call(self._caller, self.step, self._args)
        return self._call

    @property
    def is_incidental(self) -> bool:
        """Whether it is one of NumPy's steps that pandas or towpath took, which is not counted."""
        if not self.step.startswith(_NUMPY_STEPS):
            return False
        frame = _leave_numpy(self._caller)[1]
        module = str(frame.f_globals.get("__name__")) if frame else ""
        return (
            bool(self._outer) or module.startswith("towpath.") or is_in_pandas({"__name__": module})
        )

    @property
    def program_frame(self) -> FrameType:
        if self._outer:
            return self._outer.program_frame
        return program_frame(self._caller)

    def locate(self) -> str:
        frame = self.program_frame
        return f"{self.call} at {frame.f_code.co_filename}:{frame.f_lineno}"

    def ran_fast(self) -> None:
        self.is_counted_fast = True
        _calls[self.call].steps[self.step] += 1

    def ran_stock(self, reason: Reason) -> None:
        self.reasons += (reason,)
        _calls[self.call].declines[reason] += 1

    def give_up(self, reason: Reason | None) -> None:
        self.is_fast = False
        if reason:
            self.ran_stock(reason)

    def commit(self) -> None:
        """Before a side effect that stock must not repeat. Any error then reaches the program."""
        self.is_committed = True

    def follow(self, follower: Follower) -> None:
        """Arranges a call with the result and the error, once the rule or else stock has ended."""
        self.followers += (follower,)

    def finish(self, result: object, error: BaseException | None) -> None:
        """Followers run last to first, and all of them, even if one raises."""
        if self.followers:
            follower, self.followers = self.followers[-1], self.followers[:-1]
            try:
                follower(result, error)
            finally:
                self.finish(result, error)


def _leave_numpy(frame: FrameType | None) -> tuple[FrameType | None, FrameType | None]:
    """The outermost of the NumPy frames from this one on, and the frame that called it."""
    outermost = None
    while frame is not None and is_in_numpy(frame.f_globals):
        outermost, frame = frame, frame.f_back
    return outermost, frame


def _public_call(frame: FrameType | None, step: str, args: tuple[Any, ...]) -> str:
    """Names the outermost of the library's frames above a hook, or the hook if there is none."""
    is_numpys = step.startswith(_NUMPY_STEPS)
    outermost, frame = _leave_numpy(frame) if is_numpys else (None, frame)
    while frame is not None and is_in_pandas(frame.f_globals):
        if "<" not in frame.f_code.co_qualname:  # Not a decorator's wrapper.
            outermost = frame
        frame = _leave_numpy(frame.f_back)[1]  # pandas has NumPy call some of its functions.
    if outermost is None:
        return step if is_numpys else call_name("", step, type(args[0]) if args else None)
    variables, module = outermost.f_locals, outermost.f_globals["__name__"]
    receiver = type(variables["self"]) if "self" in variables else None
    return call_name(module, outermost.f_code.co_qualname, receiver, variables.get("name"))

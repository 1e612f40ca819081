"""Gathers a profile.

Each attempt of a rule is timed, together with stock's run if it declines. All other time is found
by sampling every thread's stack. A tracing profiler would be too slow, and would change what runs,
because a callback is not compiled while one watches.
"""

import os
import threading
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from towpath import _engine
from towpath.compat.declines import Reason
from towpath.profiling.places import Place, is_in_program, place_of_attempt, place_of_sample
from towpath.rules import modes, tally
from towpath.rules.ticker import Ticker

_INTERVAL = 0.01  # A sample holds the GIL for about a hundredth of this.


@dataclass
class Cost:
    """What one call has cost on one line.

    Attributes:
        declined_seconds: Stock's time after a decline.
        unhooked_seconds: The rest of stock's time, for which no rule gave a reason.
        small_seconds: The part of that in which hooks were passing over small inputs.
    """

    fast_seconds: float = 0.0
    fast_steps: int = 0
    declines: Counter[Reason] = field(default_factory=Counter)
    declined_seconds: defaultdict[Reason, float] = field(default_factory=lambda: defaultdict(float))
    unhooked_seconds: float = 0.0
    small_seconds: float = 0.0


@dataclass
class _Span:
    """An attempt that has not ended. Those that it sets off are charged for their own time."""

    attempt: tally.Attempt
    place: Place
    outer: "_Span | None"
    start: float
    inner_seconds: float = 0.0

    def reason(self) -> Reason | None:
        """Why stock is running: its own decline, or else that of the step which it is part of."""
        if self.attempt.reasons:
            return self.attempt.reasons[-1]
        outer = self.outer
        is_part = outer and outer.place == self.place and not outer.attempt.is_fast
        return outer.reason() if outer and is_part else None


class Profiler:
    """Covers every thread of this process, from `start` to `stop`."""

    def __init__(self) -> None:
        self.costs: defaultdict[Place, Cost] = defaultdict(Cost)
        self.seconds = 0.0
        self._spans: dict[int, _Span | None] = {}  # Each thread's innermost.
        self._last_split = 0
        self._sampler = Ticker(_INTERVAL, self._sample)

    def start(self) -> None:
        self._started = self._sampled = time.perf_counter()
        self._small_calls = tally.count_small_calls()
        modes.observers.append(self._begin)
        self._sampler.start()

    def stop(self) -> None:
        self._sampler.stop()
        modes.observers.remove(self._begin)
        self.seconds = time.perf_counter() - self._started
        for thread in list(self._spans):  # A daemon thread may be in the middle of a call.
            while span := self._spans.get(thread):
                self._end(thread, span)

    def _begin(self, attempt: tally.Attempt) -> None:
        thread = threading.get_ident()
        outer = self._spans.get(thread)
        if place := outer.place if outer and outer.attempt.is_fast else place_of_attempt(attempt):
            span = _Span(attempt, place, outer, time.perf_counter())
            attempt.follow(lambda *_: self._end(thread, span))
            self._spans[thread] = span

    def _end(self, thread: int, span: _Span) -> None:
        if self._spans.get(thread) is None:  # The profile has ended first.
            return
        self._spans[thread] = span.outer
        seconds = time.perf_counter() - span.start
        if span.outer:
            span.outer.inner_seconds += seconds
        own, attempt, cost = seconds - span.inner_seconds, span.attempt, self.costs[span.place]
        cost.fast_steps += attempt.is_counted_fast
        for each in attempt.reasons:
            cost.declines[each] += 1
        if attempt.is_fast:
            cost.fast_seconds += own
        elif reason := span.reason():
            cost.declined_seconds[reason] += own
        else:
            cost.unhooked_seconds += own

    def _sample(self) -> None:
        """A call that holds the GIL delays the sample, which then stands for all of that time."""
        stacks, spans = _engine.describe_stacks(), self._spans.copy()
        splitting_thread, split = _engine.running_split()
        now, small_calls = time.perf_counter(), tally.count_small_calls()
        seconds, met_small = now - self._sampled, small_calls != self._small_calls
        self._sampled, self._small_calls = now, small_calls
        del stacks[threading.get_ident()]
        for thread, stack in stacks.items():
            if spans.get(thread) or not (place := place_of_sample(stack)):
                continue
            if thread == splitting_thread:  # A ufunc's loop, which makes no attempt.
                cost = self.costs[place._replace(call=place.call or "numpy.ufunc")]
                cost.fast_seconds += seconds
                cost.fast_steps += split != self._last_split
                self._last_split = split
            else:
                cost = self.costs[place]
                cost.unhooked_seconds += seconds
                if met_small and not is_in_program(stack):
                    cost.small_seconds += seconds


os.register_at_fork(after_in_child=modes.observers.clear)

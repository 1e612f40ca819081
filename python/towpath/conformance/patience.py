"""How long to wait for a step, so that a library that hangs in every case is soon judged."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from towpath.conformance.host import Lost

_LEAST = 0.1  # Seconds for a step that keeps hanging.
_MODEST = 2.0  # Seconds for any other, once one has hung.
_MARGIN = 5  # A step always gets this many times what the slowest of its kind has taken.


class Patience:
    """A step that has hung is likely to again, and gets less time whenever it does."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self._hangs: Counter[str] = Counter()
        self._slowest: dict[str, float] = {}

    @contextmanager
    def step(self, source: str) -> Iterator[float]:
        """Gives the timeout for `source`, and learns from how the block ends."""
        kind = source.partition("(")[0]
        slowest, started = self._slowest.get(kind, 0.0), time.monotonic()
        try:
            yield min(self.timeout, max(self._allowance(kind), _MARGIN * slowest))
        except Lost as lost:
            if lost.outcome == "hung":
                self._hangs[kind] += 1
            raise
        self._slowest[kind] = max(slowest, time.monotonic() - started)

    def _allowance(self, kind: str) -> float:
        if hangs := self._hangs[kind]:
            return max(self.timeout / 10 / hangs, _LEAST)
        return max(self.timeout / 5, _MODEST) if self._hangs else self.timeout

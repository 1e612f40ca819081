"""Calls a function at intervals, from a thread that the program does not see."""

import _thread
import atexit
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from weakref import WeakSet

_tickers: WeakSet["Ticker"] = WeakSet()


class Ticker:
    """`threading` does not list its thread, so a program that joins all of them does not wait.

    It pauses for a fork, since Python warns of one among threads. Only the parent's goes on.
    """

    _signals: tuple[threading.Event, threading.Event] | None  # Those of the thread, while it runs.

    def __init__(self, seconds: float, tick: Callable[[], None]) -> None:
        self._seconds, self._tick = seconds, tick
        self._forget()
        _tickers.add(self)

    def start(self) -> None:
        self._is_wanted = True
        self._resume()

    def stop(self) -> None:
        """Waits for a tick that is under way."""
        self._is_wanted = False
        self._pause()

    def _resume(self) -> None:
        with self._lock, suppress(RuntimeError):  # No more threads, or Python is ending.
            if self._is_wanted and not self._signals:
                signals = threading.Event(), threading.Event()
                _thread.start_new_thread(self._run, signals)
                self._signals = signals

    def _run(self, should_end: threading.Event, has_ended: threading.Event) -> None:
        try:
            while not should_end.wait(self._seconds):
                self._tick()
        finally:
            has_ended.set()

    def _pause(self) -> None:
        with self._lock:
            if self._signals:
                (should_end, has_ended), self._signals = self._signals, None
                should_end.set()
                has_ended.wait()

    def _forget(self) -> None:
        self._is_wanted = False
        self._lock = threading.RLock()
        self._signals = None


def _for_all(action: Callable[[Ticker], None]) -> Callable[[], None]:
    def act() -> None:
        for ticker in list(_tickers):
            action(ticker)

    return act


os.register_at_fork(
    before=_for_all(Ticker._pause),
    after_in_parent=_for_all(Ticker._resume),
    after_in_child=_for_all(Ticker._forget),
)
atexit.register(_for_all(Ticker.stop))

"""Runs stock in one thread or task, and tells what happens there from what happens elsewhere."""

import threading
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from towpath import _engine
from towpath.rules import tally


@contextmanager
def in_stock() -> Iterator[None]:
    token = _engine.disabled.set(_engine.new_mark())
    try:
        yield
    finally:
        _engine.disabled.reset(token)


class _OwnWarnings:
    """Stands for the pattern in a filter of warnings, and matches those of one thread."""

    def __init__(self) -> None:
        self.thread: int | None = threading.get_ident()
        self.seen: list[str] = []

    def match(self, text: str) -> bool:
        if is_own := self.thread == threading.get_ident():
            self.seen.append(text)
        return is_own


@contextmanager
def own_warnings(*, raising: bool) -> Iterator[list[str]]:
    """Lists the texts of this thread's warnings, and shows none.

    `catch_warnings` would take other threads' warnings too, and forget which have been shown.
    """
    own = _OwnWarnings()
    # An error keeps `re` from caching a pattern, after which it would not warn again. But pandas
    # issues a UserWarning where Cython cannot raise, and would print the exception.
    entries = [
        ("ignore", own, UserWarning, None, 0),
        ("error" if raising else "ignore", own, Warning, None, 0),
    ]
    filters: Any = getattr(warnings, "_get_filters", lambda: warnings.filters)()
    filters[:0] = entries
    try:
        yield own.seen
    finally:
        own.thread = None  # Another thread may have copied the list.
        for entry in entries:
            with suppress(ValueError):
                filters.remove(entry)


def is_from_signal_handler(error: BaseException) -> bool:
    """Such as the program's own timeout. A handler is known by being given its caller's frame."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_back is not None and not tally.is_beneath_a_call(frame.f_globals):
            given = list(frame.f_locals.values())
            given += [item for each in given if type(each) is tuple for item in each]
            if any(each is frame.f_back for each in given):
                return True
    return False

"""Switches the fast paths off for one thread or task."""

from collections.abc import Iterator
from contextlib import contextmanager

from towpath import _engine


@contextmanager
def in_stock() -> Iterator[None]:
    token = _engine.disabled.set(_engine.new_mark())
    try:
        yield
    finally:
        _engine.disabled.reset(token)

"""`--check`: runs stock beside a fast path, and raises where they differ.

The fast path goes first, so one that declines leaves a single run of stock, as it always does. The
program gets the fast path's result. A rule whose target has a side effect brings its own check,
which gives stock something else to act on.
"""

import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import numpy as np

from towpath.rules import modes, tally
from towpath.rules.differences import first_difference
from towpath.rules.scope import in_stock, is_from_signal_handler, own_warnings


class Trial:
    """One call of a hooked function. A check is given this, and then the rule's arguments."""

    def __init__(
        self, attempt: tally.Attempt, fast: Callable[[], Any], stock: functools.partial[Any]
    ) -> None:
        self.attempt, self.fast, self.call_stock = attempt, fast, stock

    def stock(self, *others: Any) -> Any:
        """Stock's result for the call, or for other arguments."""
        return (
            self.in_stock(self.call_stock.func, *others)
            if others
            else self.in_stock(self.call_stock)
        )

    def in_stock(self, compute: Callable[..., Any], *args: Any, may_warn: bool = False) -> Any:
        """A fast path neither raises nor warns, so it differs from a stock that does."""
        try:
            with own_warnings(raising=False) as warned, in_stock():
                result = compute(*args)
        except Exception as error:
            if isinstance(error, MemoryError) or is_from_signal_handler(error):
                self.attempt.commit()
                raise
            _fail(self.attempt, f"stock raises {error!r}", error)
        if warned and not may_warn:
            _fail(self.attempt, f"stock warns {warned[0]!r}")
        return result

    def compare(self, ours: object, theirs: object, name: str = "result") -> None:
        _compare(self.attempt, ours, theirs, name)


def _compare(attempt: tally.Attempt, ours: object, theirs: object, name: str) -> None:
    with own_warnings(raising=False), in_stock():
        difference = first_difference(ours, theirs)
    if difference:
        _fail(attempt, difference.describe(name))


def _fail(attempt: tally.Attempt, how: str, cause: Exception | None = None) -> NoReturn:
    raise modes.CheckError(
        f"{attempt.locate()}: the fast path {attempt.step} differs from stock: {how}"
    ) from cause


def judge_loop(
    ufunc: np.ufunc, number: int, ours: tuple[bytes, ...], theirs: tuple[bytes, ...]
) -> None:
    """For the outputs of a ufunc's loop, whose bytes may differ only in their padding."""
    attempt = tally.Attempt(f"numpy.{ufunc.__name__}", (), sys._getframe().f_back)
    for code, one, other in zip(ufunc.types[number][-ufunc.nout :], ours, theirs, strict=True):
        _compare(attempt, np.frombuffer(one, code), np.frombuffer(other, code), "output")


def by_result(trial: Trial, /, *_: object, **__: object) -> Any:
    ours = trial.fast()
    trial.compare(ours, trial.stock())
    return ours


def with_fallback(fallback: Callable[..., Any]) -> Callable[..., Any]:
    """For a rule that also does what stock's caller does after a `NotImplementedError`."""

    def check(trial: Trial, /, **arguments: object) -> Any:
        def stock() -> Any:
            try:
                return trial.call_stock()
            except NotImplementedError:
                return fallback(**arguments)

        ours = trial.fast()
        trial.compare(ours, trial.in_stock(stock))
        return ours

    return check


def by_meaning(meaning: Callable[[Any], object]) -> Callable[..., Any]:
    """For a result that has another form than stock's, which `meaning` takes away."""

    def check(trial: Trial, /, *_: object, **__: object) -> Any:
        ours = trial.fast()
        trial.compare(trial.in_stock(meaning, ours), trial.in_stock(meaning, trial.stock()))
        return ours

    return check


def by_state(state: Callable[[Any], object]) -> Callable[..., Any]:
    """For a method that only sets attributes, and may set them again. `state` reads them."""

    def check(trial: Trial, /, self: object, **_: object) -> None:
        trial.fast()
        ours, attributes = state(self), dict(vars(self))
        trial.stock()
        trial.compare(ours, state(self), "state")
        vars(self).update(attributes)

    return check


def by_items(trial: Trial, /, *_: object, **__: object) -> Iterator[Any]:
    """For an iterator. Each item is compared before the program's function can change it."""

    def checked(ours: Iterator[Any], theirs: Iterator[Any]) -> Iterator[Any]:
        for number, item in enumerate(ours):
            trial.compare(item, trial.in_stock(next, theirs), f"items[{number}]")
            yield item
        trial.compare([], trial.in_stock(list, theirs), "remaining items")

    return checked(trial.fast(), trial.stock())

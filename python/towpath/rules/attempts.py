"""Runs a rule on a large input, and records how that went."""

import functools
import sys
import traceback
from collections.abc import Callable
from inspect import Signature
from typing import Any

import numpy as np

from towpath import _engine
from towpath._engine import Declined, ResultMemoryError
from towpath.compat.declines import Kind, Reason
from towpath.rules import checking, modes, tally
from towpath.rules.rule import Rule
from towpath.rules.scope import is_from_signal_handler

_NO_MEMORY = Reason(Kind.MEMORY, "too little memory for the fast path")
_BAD_INPUT = Reason(Kind.DATA, "an error in stock")
_STOCK_BYTES_A_ROW = 64  # Enough for one of its hash tables while that grows.


def make_attempt(
    rule: Rule, stock: Callable[..., Any], signature: Signature, name: str
) -> Callable[..., Any]:
    bind = None if rule.is_variadic else rule.binder(signature)
    measure = functools.partial(_engine.measure_input, rule.paths(signature))

    def run(record: tally.Attempt, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        reason = None
        try:
            ours = ((), bind(args, kwargs)) if bind else (args, kwargs)
            if modes.check:
                fast = functools.partial(rule.run, *ours[0], **ours[1])
                trial = checking.Trial(record, fast, functools.partial(stock, *args, **kwargs))
                result = (rule.check or checking.by_result)(trial, *ours[0], **ours[1])
            else:
                result = rule.run(*ours[0], **ours[1])
        except Declined as declined:
            reason = Reason.of(declined) if declined.args and rule.counted else None
        except Exception as error:
            if record.is_committed or _is_for_the_program(error):
                raise
            if not isinstance(error, MemoryError):
                record.follow(functools.partial(_judge_failure, record, error))
            else:
                traceback.clear_frames(error.__traceback__)  # They hold the rule's arrays.
                if not _has_room_for_stock(measure(*args, **kwargs)):
                    raise
                reason = _NO_MEMORY
        else:
            if rule.counted and not record.is_incidental:
                record.ran_fast()
            return result
        if reason and record.is_incidental:
            reason = None
        record.give_up(reason)
        if modes.strict and reason and reason.text != tally.SMALL:
            modes.refuse(record, reason)
        return NotImplemented

    def attempt(*args: Any, **kwargs: Any) -> Any:
        record = tally.Attempt(name, args, sys._getframe().f_back)
        try:
            with record:
                for observe in modes.observers:
                    observe(record)
                result = run(record, args, kwargs)
        except BaseException as error:
            record.finish(None, error)
            raise
        if record.followers:
            if result is NotImplemented:
                return NotImplemented, record.finish
            record.finish(result, None)
        return result

    return attempt


def _is_for_the_program(error: Exception) -> bool:
    is_final = isinstance(error, modes.CheckError | modes.StrictError | ResultMemoryError)
    return is_final or is_from_signal_handler(error)


def _has_room_for_stock(rows: int) -> bool:
    """pandas' hash tables crash the process if an allocation fails, where we raise."""
    try:
        np.empty(min(rows * _STOCK_BYTES_A_ROW, sys.maxsize), np.uint8)
    except MemoryError:
        return False
    return True


def _judge_failure(
    record: tally.Attempt, failure: Exception, _: object, stock_error: BaseException | None
) -> None:
    """If stock raises too, the input is at fault, and the program hears of it from stock alone."""
    if stock_error is not None:
        record.give_up(_BAD_INPUT)
    else:
        record.give_up(Reason(Kind.FAILURE, f"{tally.UNEXPECTED} {failure!r}"))
        modes.report_failure(record, failure)

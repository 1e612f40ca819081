"""The debugging modes that are on, and how a fault of a fast path reaches the program."""

import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import NoReturn

from towpath import _engine
from towpath.compat.declines import Reason
from towpath.rules import tally

check = False
strict = False
observers: list[Callable[[tally.Attempt], None]] = []  # Each is shown an attempt as it begins.

_failed_steps: set[str] = set()


class FastPathWarning(RuntimeWarning):
    """A fast path failed unexpectedly, and stock ran in its place."""

    __module__ = "towpath"


class _VerdictError(Exception):
    """pandas tries another way after some errors. If it drops this one, the process still fails.

    It is not a `BaseException`, which would kill a pool's worker and leave its caller waiting.
    """

    def __del__(self) -> None:
        # A traceback starts at the last frame that the exception reached.
        if self.__traceback__ and tally.is_beneath_a_call(self.__traceback__.tb_frame.f_globals):
            _engine.fail_at_exit()
            with suppress(Exception):  # The program may have closed it.
                print(
                    f"towpath: the library caught this {type(self).__name__}, "
                    f"so the exit status will be 1: {self}",
                    file=sys.stderr,
                )


class CheckError(_VerdictError):
    """Under `--check`, a fast path differed from stock, or failed."""

    __module__ = "towpath"


class StrictError(_VerdictError):
    """Under `--strict`, a large call declined, or its fast path failed."""

    __module__ = "towpath"


def report_failure(attempt: tally.Attempt, error: Exception) -> None:
    """For a fast path that raised `error` on an input that stock accepts."""
    message = f"the fast path {attempt.step} failed with {error!r}"
    if check or strict:
        raise (CheckError if check else StrictError)(f"{attempt.locate()}: {message}") from error
    if attempt.step not in _failed_steps:
        _failed_steps.add(attempt.step)
        warning = FastPathWarning(
            f"{attempt.call} ran in stock, because {message}. "
            "Please report it, with the output of `towpath --version`"
        )
        warn_from(warning, attempt.program_frame)


def refuse(attempt: tally.Attempt, reason: Reason) -> NoReturn:
    raise StrictError(f"{attempt.locate()}: {attempt.step} declined: {reason.text} ({reason.kind})")


def warn_from(warning: Warning, frame: FrameType) -> None:
    """Shows the warning if a filter asks for an error, since the program has done no wrong."""
    place = frame.f_code.co_filename, frame.f_lineno
    try:
        warnings.warn_explicit(warning, None, *place, str(frame.f_globals.get("__name__")))
    except type(warning):
        warnings.showwarning(warning, type(warning), *place)

"""The progress of a long read, whether the engine or stock does it."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pandas.api.extensions import no_default

from towpath.rules import progress, tally
from towpath.rules.csv_read_source import Origin, Text
from towpath.rules.rule import MIN_ROWS, pass_on, replaces


class Reading:
    """Lasts until the running rule's call ends."""

    def __init__(self, source: object, locate: Callable[[], str] = str) -> None:
        self._locate = locate
        self._stage: tuple[str, Text] | None = None
        if progress.has_terminal():
            is_path = isinstance(source, str | os.PathLike)
            # A URL's query may hold a secret.
            name = os.path.basename(str(source).partition("?")[0]) if is_path else "a stream"
            attempt = tally.running()
            task = progress.timed(lambda: f"reading {name}{self._describe(attempt.is_fast)}")
            attempt.follow(lambda *_: progress.end(task))
            progress.begin(task)

    def enter(self, stage: str, text: Text) -> None:
        """The engine is about to pass over the text."""
        self._stage = stage, text

    def _describe(self, is_fast: bool) -> str:
        if not (is_fast and self._stage):
            return self._locate()
        stage, text = self._stage
        return f", {stage} at{_share(int(text.reached[0]), text.size)}"


def of_csv(origin: Origin, stream: Any) -> Reading:
    """`stream` is what stock reads from."""

    def locate() -> str:
        with suppress(Exception):  # It is no file, or has been closed.
            if origin.path or origin.stream:
                descriptor = stream.fileno()
                size = os.fstat(descriptor).st_size
                return f", at{_share(os.lseek(descriptor, 0, os.SEEK_CUR), size)}"
        return ""

    return Reading(origin.path, locate)


def _share(done: int, size: int) -> str:
    return f" {done / max(size, 1):.0%} of {progress.size_text(size)}"


@replaces(
    "pandas.io.parquet:PyArrowImpl.read",
    rows="path",
    size=lambda _: MIN_ROWS if progress.has_terminal() else -1,
    counted=False,
)
def read_parquet(
    self: Any,
    path: Any,
    columns: Any = None,
    filters: Any = None,
    dtype_backend: Any = no_default,
    storage_options: Any = None,
    filesystem: Any = None,
    to_pandas_kwargs: Any = None,
) -> None:
    """Only for its progress. pyarrow does not say how far it is."""
    Reading(path)
    pass_on()

"""Sends code to a process that may not have towpath."""

from typing import Any


class Parcel:
    """Unpickles by running `source` with these variables, into the value of its `result`.

    The pickle names only built-in functions, so `source` can say what a missing towpath means.
    """

    def __init__(self, source: str, **variables: object) -> None:
        self._variables = {"result": None, **variables, "source": source}

    def __reduce__(self) -> tuple[Any, ...]:
        return eval, ("exec(source) or result", self._variables)

"""How a fast path lets stock run, and the kinds of reason that it can give."""

from enum import StrEnum
from typing import NamedTuple, NoReturn

from towpath._engine import Declined


class Kind(StrEnum):
    """What would have to change for a call to run fast. The engine raises these values too."""

    DTYPE = "dtype"  # Or the class of the object.
    ARGUMENT = "argument"
    SIZE = "size"  # Too small or too narrow to gain, or too large to number.
    VERSION = "version"  # Of pandas, NumPy or Python.
    MEMORY = "memory"
    DATA = "data"  # The values or labels, their order, or how they lie in memory.
    FUNCTION = "function"  # What the program's own callback does.
    SETTING = "setting"  # Of the process: `errstate`, numexpr, a debugger, a single thread.
    OPERATION = "operation"  # There is no fast path for it.
    FAILURE = "failure"  # The fast path raised what it should not.


class Reason(NamedTuple):
    kind: Kind
    text: str

    @staticmethod
    def of(declined: Declined) -> "Reason":
        kind, text = declined.args
        return Reason(Kind(kind), text)


def decline(kind: Kind, text: str) -> NoReturn:
    """Lets stock run, and records why. A rule may do so only before it has any side effect."""
    raise Declined(kind, text)

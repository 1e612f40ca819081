"""A cell of the matrix, and what became of it."""

from dataclasses import dataclass
from typing import NamedTuple

from towpath.conformance.cases import Case

# From the best to the worst.
OUTCOMES = ("skipped", "shared", "copied", "refused", "wrong", "leaked", "crashed", "hung")
IDLE = ("skipped", "refused")  # No data was handed over.


class Pair(NamedTuple):
    protocol: str
    producer: str
    consumer: str


class Cell(NamedTuple):
    """`device` numbers one of those that the producer reports, or the consumer if it is asked."""

    pair: Pair
    case: Case
    device: int | None = None

    @property
    def name(self) -> str:
        return self.case.name + ("" if self.device is None else f" on device {self.device}")


@dataclass(frozen=True)
class Result:
    """The fields from `rule` on are set only for a violation.

    Attributes:
        culprit: The library that breaks the rule.
        reproduction: A program that fails in the same way.
        known: The note of the known fault that this is.
    """

    cell: Cell
    outcome: str
    detail: str = ""
    rule: str = ""
    culprit: str = ""
    reproduction: str = ""
    known: str = ""

    @property
    def fails(self) -> bool:
        return bool(self.rule and not self.known)

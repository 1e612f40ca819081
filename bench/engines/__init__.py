"""The engines that are compared. Each is imported only by the process that runs it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Generic, TypeVar

from numpy.typing import NDArray

from bench.process import ONE_THREAD

# An engine with several set-ups is credited with the fastest on each question.
SETUPS = {
    "stock": ["bench.engines.pandas_engine:Stock"],
    "polars": ["bench.engines.polars_engine:Streaming", "bench.engines.polars_engine:InMemory"],
    "duckdb": ["bench.engines.duckdb_engine:DuckDB"],
    ONE_THREAD: ["bench.engines.pandas_engine:Towpath"],
    "towpath": ["bench.engines.pandas_engine:Towpath"],
}

Answer = TypeVar("Answer")


class Engine(ABC, Generic[Answer]):
    """One suite's tables in an engine's memory, and that engine's code for the questions."""

    @abstractmethod
    def __init__(self, suite: str, rows: int, keys: str) -> None:
        """Loads the tables, with their text columns in the encoding `keys`."""

    @abstractmethod
    def answer(self, question: str) -> Answer:
        """Computes the whole answer. Nothing else is timed."""

    @abstractmethod
    def shape(self, answer: Answer) -> tuple[int, int]:
        """Returns the numbers of rows and columns."""

    @abstractmethod
    def numeric_columns(self, answer: Answer) -> Iterator[NDArray[Any]]:
        """Yields the numeric columns from left to right, with NaN for a missing value."""

    @abstractmethod
    def settle(self) -> None:
        """Lets idle memory go back to the system, so that the next peak does not include it."""

    def digest(self, answer: Answer) -> str | None:
        """Returns a hash of the exact answer, if the engine promises stock's."""
        return None

    def discard(self) -> None:
        """Frees the last answer, if dropping the reference to it does not."""

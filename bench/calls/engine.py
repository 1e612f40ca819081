"""What the engines share. Their answers are compared as Arrow tables."""

from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from bench.engines import Engine


class CallEngine(Engine[Any]):
    @abstractmethod
    def to_arrow(self, answer: Any) -> pa.Table:
        """The answer's columns, without any index."""

    def shape(self, answer: Any) -> tuple[int, int]:
        return self._table(answer).shape

    def numeric_columns(self, answer: Any) -> Iterator[NDArray[Any]]:
        """Text counts by its length. Magnitudes keep a sum from cancelling to rounding noise."""
        for column in self._table(answer).columns:
            if pa.types.is_dictionary(column.type):
                column = column.cast(pa.large_string())
            if pa.types.is_timestamp(column.type):
                column = column.cast(pa.timestamp("us")).cast(pa.int64())
            elif column.type in (pa.string(), pa.large_string()):
                column = pc.binary_length(column)
            yield np.abs(column.cast(pa.float64(), safe=False).to_numpy())

    def settle(self) -> None:
        """Memory is not reported."""

    def _table(self, answer: Any) -> pa.Table:
        return pyarrow.csv.read_csv(answer) if isinstance(answer, Path) else self.to_arrow(answer)

"""The questions in pandas. Stock and towpath run the same code."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from bench import data
from bench.digest import digest_frame
from bench.engines import Engine


def by(x: pd.DataFrame, keys: str | list[str], *, as_index: bool = False) -> Any:
    return x.groupby(keys, as_index=as_index, sort=False, observed=True, dropna=False)


def value_range(x: pd.DataFrame) -> pd.DataFrame:
    ends = by(x, "id3").agg({"v1": "max", "v2": "min"})
    return ends.assign(range_v1_v2=ends["v1"] - ends["v2"])[["id3", "range_v1_v2"]]


def largest_two(x: pd.DataFrame) -> pd.DataFrame:
    ordered = x[~x["v3"].isna()][["id6", "v3"]].sort_values("v3", ascending=False)
    return by(ordered, "id6").head(2).reset_index(drop=True)


def regression(x: pd.DataFrame) -> pd.DataFrame:
    matrices = by(x, ["id2", "id4"], as_index=True)[["v1", "v2"]].corr()
    return (matrices["v2"].xs("v1", level=-1) ** 2).reset_index(name="r2")


ALL_KEYS = ["id1", "id2", "id3", "id4", "id5", "id6"]

QUERIES: dict[str, dict[str, Callable[..., pd.DataFrame]]] = {
    "groupby": {
        "q1": lambda x: by(x, "id1").agg({"v1": "sum"}),
        "q2": lambda x: by(x, ["id1", "id2"]).agg({"v1": "sum"}),
        "q3": lambda x: by(x, "id3").agg({"v1": "sum", "v3": "mean"}),
        "q4": lambda x: by(x, "id4").agg({"v1": "mean", "v2": "mean", "v3": "mean"}),
        "q5": lambda x: by(x, "id6").agg({"v1": "sum", "v2": "sum", "v3": "sum"}),
        "q6": lambda x: by(x, ["id4", "id5"]).agg({"v3": ["median", "std"]}),
        "q7": value_range,
        "q8": largest_two,
        "q9": regression,
        "q10": lambda x: by(x, ALL_KEYS).agg({"v3": "sum", "v1": "size"}),
    },
    "join": {
        "q1": lambda x, small, **_: x.merge(small, on="id1"),
        "q2": lambda x, medium, **_: x.merge(medium, on="id2"),
        "q3": lambda x, medium, **_: x.merge(medium, on="id2", how="left"),
        "q4": lambda x, medium, **_: x.merge(medium, on="id5"),
        "q5": lambda x, big, **_: x.merge(big, on="id3"),
    },
}


def load(suite: str, rows: int, keys: str) -> dict[str, pd.DataFrame]:
    """Returns the suite's frames by name."""
    categories = data.categories(suite, rows) if keys == "category" else {}
    # With the same categories on both sides, a merge compares codes rather than text.
    dtypes = {name: pd.CategoricalDtype(labels.to_pandas()) for name, labels in categories.items()}

    def read(path: Path) -> pd.DataFrame:
        table = pq.read_table(path)
        frame = table.to_pandas()
        for name in frame.columns.intersection(list(categories)):
            codes = pc.index_in(table[name], categories[name]).to_numpy()
            frame[name] = pd.Categorical.from_codes(codes, dtype=dtypes[name])
        return frame

    return {name: read(path) for name, path in data.files(suite, rows).items()}


class Stock(Engine[pd.DataFrame]):
    def __init__(self, suite: str, rows: int, keys: str) -> None:
        self.queries = QUERIES[suite]
        self.tables = load(suite, rows, keys)

    def answer(self, question: str) -> pd.DataFrame:
        return self.queries[question](**self.tables)

    def shape(self, answer: pd.DataFrame) -> tuple[int, int]:
        return len(answer), len(answer.columns)

    def numeric_columns(self, answer: pd.DataFrame) -> Iterator[NDArray[Any]]:
        for _, column in answer.items():
            if pd.api.types.is_numeric_dtype(column):
                yield column.to_numpy()

    def settle(self) -> None:
        pa.default_memory_pool().release_unused()

    def digest(self, answer: pd.DataFrame) -> str:
        return digest_frame(answer)


class Towpath(Stock):
    POOL_DRAIN_SECONDS = 2.5

    def __init__(self, suite: str, rows: int, keys: str) -> None:
        import towpath  # Stock's process must not load it.

        towpath.install()
        super().__init__(suite, rows, keys)

    def settle(self) -> None:
        super().settle()
        time.sleep(self.POOL_DRAIN_SECONDS)

"""The questions as lazy Polars queries, on each of its two engines."""

import time
from collections.abc import Callable, Iterator
from typing import Any, Literal

import polars as pl
from numpy.typing import NDArray

from bench import data
from bench.engines import Engine


def largest_two(x: pl.LazyFrame) -> pl.LazyFrame:
    return x.drop_nulls("v3").group_by("id6").agg(pl.col("v3").top_k(2)).explode("v3")


ALL_KEYS = ["id1", "id2", "id3", "id4", "id5", "id6"]

QUERIES: dict[str, dict[str, Callable[..., pl.LazyFrame]]] = {
    "groupby": {
        "q1": lambda x: x.group_by("id1").agg(pl.sum("v1")),
        "q2": lambda x: x.group_by("id1", "id2").agg(pl.sum("v1")),
        "q3": lambda x: x.group_by("id3").agg(pl.sum("v1"), pl.mean("v3")),
        "q4": lambda x: x.group_by("id4").agg(pl.mean("v1", "v2", "v3")),
        "q5": lambda x: x.group_by("id6").agg(pl.sum("v1", "v2", "v3")),
        "q6": lambda x: x.group_by("id4", "id5").agg(median=pl.median("v3"), sd=pl.std("v3")),
        "q7": lambda x: x.group_by("id3").agg(range_v1_v2=pl.max("v1") - pl.min("v2")),
        "q8": largest_two,
        "q9": lambda x: x.group_by("id2", "id4").agg(r2=pl.corr("v1", "v2") ** 2),
        "q10": lambda x: x.group_by(ALL_KEYS).agg(pl.sum("v3"), pl.len()),
    },
    "join": {
        "q1": lambda x, small, **_: x.join(small, on="id1"),
        "q2": lambda x, medium, **_: x.join(medium, on="id2"),
        "q3": lambda x, medium, **_: x.join(medium, on="id2", how="left"),
        "q4": lambda x, medium, **_: x.join(medium, on="id5"),
        "q5": lambda x, big, **_: x.join(big, on="id3"),
    },
}


def load(suite: str, rows: int, keys: str) -> dict[str, pl.LazyFrame]:
    """Returns the suite's frames by name, each in memory and in one chunk."""
    categories = data.categories(suite, rows) if keys == "category" else {}
    enums = {column: pl.Enum(pl.Series(labels)) for column, labels in categories.items()}
    tables = {}
    for name, path in data.files(suite, rows).items():
        frame = pl.read_parquet(path)
        encoded = [pl.col(column).cast(enums[column]) for column in enums if column in frame]
        tables[name] = frame.with_columns(encoded).rechunk().lazy()
    return tables


class Polars(Engine[pl.DataFrame]):
    ALLOCATOR_DECAY_SECONDS = 1.0
    executor: Literal["streaming", "in-memory"]

    def __init__(self, suite: str, rows: int, keys: str) -> None:
        self.queries = QUERIES[suite]
        self.tables = load(suite, rows, keys)

    def answer(self, question: str) -> pl.DataFrame:
        return self.queries[question](**self.tables).collect(engine=self.executor)

    def shape(self, answer: pl.DataFrame) -> tuple[int, int]:
        return answer.shape

    def numeric_columns(self, answer: pl.DataFrame) -> Iterator[NDArray[Any]]:
        return (column.to_numpy() for column in answer if column.dtype.is_numeric())

    def settle(self) -> None:
        time.sleep(self.ALLOCATOR_DECAY_SECONDS)


class Streaming(Polars):
    executor = "streaming"


class InMemory(Polars):
    executor = "in-memory"

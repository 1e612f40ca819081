"""The same calls in Polars, lazy wherever it allows."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

import polars as pl
import pyarrow as pa
from polars import col

from bench.calls import data
from bench.calls.engine import CallEngine

Call = Callable[[pl.DataFrame, Path], pl.LazyFrame | pl.DataFrame | Path]


def write(x: pl.DataFrame, folder: Path) -> Path:
    x.select(data.CSV_COLUMNS).write_csv(folder / "written.csv", datetime_format="%F %T")
    return folder / "written.csv"


def select(expression: pl.Expr) -> Call:
    return lambda x, _: x.lazy().select(expression)


def resample(x: pl.DataFrame, _: Path) -> pl.LazyFrame:
    return x.lazy().group_by_dynamic("time", every="1h").agg(col("score").mean()).drop("time")


def pivot(x: pl.DataFrame, _: Path) -> pl.DataFrame:
    return x.pivot("sensor", index="tick", values="score").drop("tick")


def pivot_table(x: pl.DataFrame, _: Path) -> pl.DataFrame:
    sums = x.group_by("page", "city").agg(col("quantity").sum())
    return sums.pivot("city", index="page", values="quantity", sort_columns=True).drop("page")


CALLS: dict[str, Call] = {
    "read_csv": lambda _, folder: pl.scan_csv(folder / "events.csv"),
    # Several times as fast as having the reader parse them.
    "read_csv, parse_dates": lambda _, folder: pl.scan_csv(folder / "events.csv").with_columns(
        col("time").str.to_datetime("%Y-%m-%d %H:%M:%S", cache=False)
    ),
    "to_csv": write,
    "str.contains": select(col("page").str.contains(r"shop/\d*7$")),
    "str.lower, distinct": select(col("email").str.to_lowercase()),
    "str.replace, distinct": select(col("email").str.replace_all(r"\d+", "#")),
    "str.split": select(col("city").str.split_exact(" ", 1).struct.unnest()),
    "str.extract": select(col("page").str.extract(r"/(\w+)/")),
    "astype(str)": select(col("user").cast(pl.String)),
    "astype(category)": select(col("page").cast(pl.Categorical)),
    "to_numeric, distinct": select(col("amount").cast(pl.Float64)),
    "to_datetime, distinct": select(col("stamp").str.to_datetime("%Y-%m-%d %H:%M:%S")),
    "dt.month, distinct": select(col("time").dt.month()),
    "dt.strftime, distinct": select(col("time").dt.strftime("%d/%m/%Y %H:%M")),
    "resample": resample,
    "grouped transform": select(col("price").mean().over("user")),
    "grouped cumsum": select(col("quantity").cum_sum().over("user")),
    "grouped shift": select(col("price").shift().over("user")),
    "grouped rank, distinct": select(col("score").rank().over("user")),
    "rolling mean": select(col("score").rolling_mean(100)),
    "grouped rolling mean": select(col("score").rolling_mean(20).over("sensor")),
    "ewm mean": select(col("score").ewm_mean(span=20)),
    "pivot": pivot,
    "pivot_table": pivot_table,
    "melt": lambda x, _: x.lazy().unpivot(["price", "score"], index="user"),
    "get_dummies": lambda x, _: x["city"].to_dummies(),
    "cut": select(col("score").cut(data.EDGES[1:-1]).to_physical()),
    "map": select(col("sensor").replace_strict(data.WEIGHTS)),
    "fillna": select(col("price").fill_null(0)),
    "rank, distinct": select(col("score").rank()),
    "quantile": lambda x, _: pl.DataFrame(
        {"score": x["score"].quantile([0.1, 0.5, 0.9], "linear")}
    ),
    "corr": lambda x, _: x.select(data.MEASURES).corr(),
}


class Polars(CallEngine):
    executor: Literal["streaming", "in-memory"]

    def __init__(self, suite: str, rows: int, keys: str) -> None:
        self.folder = data.folder(rows)
        self.events = pl.read_parquet(self.folder / "events.parquet").rechunk()

    def answer(self, question: str) -> pl.DataFrame | Path:
        answer = CALLS[question](self.events, self.folder)
        return answer.collect(engine=self.executor) if isinstance(answer, pl.LazyFrame) else answer

    def to_arrow(self, answer: pl.DataFrame) -> pa.Table:
        return answer.to_arrow(compat_level=pl.CompatLevel.oldest())


class Streaming(Polars):
    executor = "streaming"


class InMemory(Polars):
    executor = "in-memory"

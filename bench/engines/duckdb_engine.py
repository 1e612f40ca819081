"""The questions in SQL, on an in-memory DuckDB database. An answer is a new table."""

import time
from collections.abc import Iterator
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from bench import data
from bench.engines import Engine

QUERIES = {
    "groupby": {
        "q1": "SELECT id1, sum(v1) FROM x GROUP BY ALL",
        "q2": "SELECT id1, id2, sum(v1) FROM x GROUP BY ALL",
        "q3": "SELECT id3, sum(v1), avg(v3) FROM x GROUP BY ALL",
        "q4": "SELECT id4, avg(v1), avg(v2), avg(v3) FROM x GROUP BY ALL",
        "q5": "SELECT id6, sum(v1), sum(v2), sum(v3) FROM x GROUP BY ALL",
        "q6": "SELECT id4, id5, median(v3), stddev(v3) FROM x GROUP BY ALL",
        "q7": "SELECT id3, max(v1) - min(v2) FROM x GROUP BY ALL",
        "q8": "SELECT id6, unnest(max(v3, 2)) FROM x WHERE v3 IS NOT NULL GROUP BY id6",
        "q9": "SELECT id2, id4, pow(corr(v1, v2), 2) FROM x GROUP BY ALL",
        "q10": "SELECT id1, id2, id3, id4, id5, id6, sum(v3), count(*) FROM x GROUP BY ALL",
    },
    "join": {
        "q1": "SELECT * FROM x JOIN small USING (id1)",
        "q2": "SELECT * FROM x JOIN medium USING (id2)",
        "q3": "SELECT * FROM x LEFT JOIN medium USING (id2)",
        "q4": "SELECT * FROM x JOIN medium USING (id5)",
        "q5": "SELECT * FROM x JOIN big USING (id3)",
    },
}

NUMERIC_TYPES = {"integer", "bigint", "hugeint", "double"}


def load(suite: str, rows: int, keys: str) -> duckdb.DuckDBPyConnection:
    """Returns a database that holds the suite's tables."""
    # No question asks for an order, and without one DuckDB fills a table on all threads.
    database = duckdb.connect(config={"preserve_insertion_order": False})
    database.execute("SET enable_progress_bar = false")
    categories = data.categories(suite, rows) if keys == "category" else {}
    # The join's id6 differs in every row. DuckDB is faster with it as VARCHAR, as in its public
    # script, than as an ENUM of millions of values.
    categories.pop("id6", None)
    for column, labels in categories.items():
        database.register("labels", pa.table({"label": labels}))
        database.execute(f"CREATE TYPE {column}_enum AS ENUM (SELECT label FROM labels)")
        database.unregister("labels")
    for name, path in data.files(suite, rows).items():
        columns = ", ".join(
            f"{column}::{column}_enum AS {column}" if column in categories else column
            for column in pq.read_schema(path).names
        )
        query = f"CREATE TABLE {name} AS SELECT {columns} FROM read_parquet(?)"
        database.execute(query, [str(path)])
    return database


class DuckDB(Engine[str]):
    ALLOCATOR_DECAY_SECONDS = 1.0

    def __init__(self, suite: str, rows: int, keys: str) -> None:
        self.queries = QUERIES[suite]
        self.database = load(suite, rows, keys)

    def answer(self, question: str) -> str:
        self.database.execute(f"CREATE TEMP TABLE answer AS {self.queries[question]}")
        return "answer"

    def shape(self, answer: str) -> tuple[int, int]:
        return self.database.table(answer).shape

    def numeric_columns(self, answer: str) -> Iterator[NDArray[Any]]:
        table = self.database.table(answer)
        for name, column_type in zip(table.columns, table.types, strict=True):
            if column_type.id in NUMERIC_TYPES:
                column = table.project(f"""coalesce("{name}"::DOUBLE, 'NaN') AS number""")
                yield column.fetchnumpy()["number"]

    def settle(self) -> None:
        time.sleep(self.ALLOCATOR_DECAY_SECONDS)

    def discard(self) -> None:
        self.database.execute("DROP TABLE IF EXISTS answer")

"""The job's seeded input, written a part at a time, and a hash of its output."""

import hashlib
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
from numpy.typing import NDArray

from bench.data import CACHE, SEED

PART_ROWS = 1_000_000
ORDERS_EACH = 10


def _labels(prefix: str, numbers: NDArray[np.int64]) -> pa.Array:
    return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")


def _orders(rng: np.random.Generator, count: int, rows: int) -> pa.Table:
    statuses = pa.array(["shipped", "returned", "pending", "cancelled"])
    return pa.table(
        {
            "order": rng.integers(0, 20 * rows, count) * 1_000_003,
            "customer": _labels("customer-", rng.integers(0, rows // ORDERS_EACH, count)),
            "second": rng.integers(0, 10**8, count),
            "quantity": rng.integers(0, 20, count),
            "price": rng.lognormal(3, 1, count).round(2),
            "status": statuses.take(rng.choice(4, count, p=[0.8, 0.05, 0.1, 0.05])),
            "note": _labels("parcel number ", rng.integers(0, 10**15, count)),
        }
    )


def _customers(rng: np.random.Generator, count: int) -> pa.Table:
    return pa.table(
        {
            "customer": _labels("customer-", rng.permutation(count)),
            "country": _labels("country ", rng.integers(0, 50, count)),
        }
    )


def files(rows: int, suffix: str) -> list[Path]:
    """The orders and the customers, as "parquet" or "csv", made on first use."""
    folder = CACHE / f"spill-{rows}-{suffix}"
    names = [f"orders.{suffix}", f"customers.{suffix}"]
    if not folder.exists():
        partial = folder.with_suffix(".partial")
        partial.mkdir(parents=True, exist_ok=True)
        rng = np.random.default_rng(SEED)
        writer = pyarrow.csv.CSVWriter if suffix == "csv" else pq.ParquetWriter
        with writer(partial / names[0], _orders(rng, 1, rows).schema) as orders:
            for start in range(0, rows, PART_ROWS):
                orders.write_table(_orders(rng, min(PART_ROWS, rows - start), rows))
        table = _customers(rng, rows // ORDERS_EACH)
        with writer(partial / names[1], table.schema) as customers:
            customers.write_table(table)
        partial.rename(folder)
    return [folder / name for name in names]


def digest(path: Path) -> str:
    """Of the schema and every value, since the file's own bytes depend on how text is chunked."""
    file = pq.ParquetFile(path)
    total = hashlib.sha256(str(file.schema_arrow).encode())
    for batch in file.iter_batches(PART_ROWS):
        total.update(batch.serialize())
    return total.hexdigest()

"""Seeded tables in the shape of db-benchmark's (no missing values, unsorted), cached as Parquet.

Every engine reads the same files, so all of them hold 32-bit integers and 64-bit floats.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

CACHE = Path(__file__).resolve().parent.parent / "build" / "bench-data"
SEED = 1
K = 100  # The number of groups of a coarse key, and the rows in a group of a fine one.

Keys = NDArray[np.int32]


def files(suite: str, rows: int) -> dict[str, Path]:
    """Returns the Parquet file of each of the suite's tables, generating them on first use."""
    folder = CACHE / f"{suite}-{rows}"
    if not folder.exists():
        # The rename keeps an interrupted run from leaving half a cache.
        partial = folder.with_suffix(".partial")
        partial.mkdir(parents=True, exist_ok=True)
        generate = _groupby_tables if suite == "groupby" else _join_tables
        for name, table in generate(rows):
            pq.write_table(table, partial / f"{name}.parquet")
        partial.rename(folder)
    return {path.stem: path for path in sorted(folder.glob("*.parquet"))}


def categories(suite: str, rows: int) -> dict[str, pa.Array]:
    """Returns the values that each text column draws from, in all of the suite's tables."""
    if suite == "groupby":
        return {"id1": _labels(K, 3), "id2": _labels(K, 3), "id3": _labels(rows // K, 10)}
    sizes = zip(("id4", "id5", "id6"), _join_sizes(rows), strict=True)
    return {column: _labels(size + size // 10) for column, size in sizes}


def _labels(count: int, digits: int = 0) -> pa.Array:
    numbers = pa.array(np.arange(1, count + 1)).cast(pa.string())
    return pc.binary_join_element_wise("id", pc.utf8_lpad(numbers, digits, "0"), "")


def _measurements(rng: np.random.Generator, rows: int) -> NDArray[np.float64]:
    return rng.uniform(0, 100, rows).round(6)


def _groupby_tables(rows: int) -> Iterator[tuple[str, pa.Table]]:
    rng = np.random.default_rng(SEED)
    columns = {
        name: labels.take(rng.integers(len(labels), size=rows))
        for name, labels in categories("groupby", rows).items()
    }
    for name, largest in {"id4": K, "id5": K, "id6": rows // K, "v1": 5, "v2": 15}.items():
        columns[name] = rng.integers(1, largest, rows, dtype=np.int32, endpoint=True)
    yield "x", pa.table(columns | {"v3": _measurements(rng, rows)})


def _join_sizes(rows: int) -> list[int]:
    """Returns the lengths of the right tables. Ten keys are the fewest that split nine to one."""
    return [max(rows // divisor, 10) for divisor in (1_000_000, 1_000, 1)]


def _split_keys(rng: np.random.Generator, count: int) -> tuple[Keys, Keys]:
    """Returns `count` distinct keys for each side of a join, nine tenths of them on both."""
    unshared = count // 10
    keys = rng.permutation(np.arange(1, count + unshared + 1, dtype=np.int32))
    return keys[:count], keys[unshared:]


def _draw_each(rng: np.random.Generator, keys: Keys, rows: int) -> Keys:
    """Returns `rows` of the keys in random order, with each of them at least once."""
    return rng.permutation(np.concatenate([keys, rng.choice(keys, rows - len(keys))]))


def _join_tables(rows: int) -> Iterator[tuple[str, pa.Table]]:
    rng = np.random.default_rng(SEED)
    labels = list(categories("join", rows).values())

    def table(key_sets: tuple[Keys, ...], length: int, measure: str) -> pa.Table:
        keys = [_draw_each(rng, key_set, length) for key_set in key_sets]
        numbers = {f"id{i + 1}": key for i, key in enumerate(keys)}
        texts = {f"id{i + 4}": labels[i].take(key - 1) for i, key in enumerate(keys)}
        return pa.table(numbers | texts | {measure: _measurements(rng, length)})

    sizes = _join_sizes(rows)
    left, right = zip(*(_split_keys(rng, size) for size in sizes), strict=True)
    yield "x", table(left, rows, "v1")
    for i, name in enumerate(("small", "medium", "big")):
        yield name, table(right[: i + 1], sizes[i], "v2")

"""Runs a group-by and merge job on one Dask cluster, with and without `towpath.dask.Plugin`."""

import argparse
import logging
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster

from bench.data import SEED
from bench.digest import digest_frame
from bench.growth.measure import fast_steps
from bench.report import environment, table_row
from towpath.dask import Plugin

FILE_ROWS = 2_000_000
ORDERS_PER_CUSTOMER = 10


def write_tables(folder: Path, rows: int) -> None:
    rng, customers = np.random.default_rng(SEED), rows // ORDERS_PER_CUSTOMER

    def labels(prefix: str, count: int, size: int) -> pd.api.extensions.ExtensionArray:
        names = pd.array([f"{prefix}-{number}" for number in range(count)], "str")
        return names.take(rng.integers(0, count, size))

    def write(name: str, total: int, files: int, make: Callable[[np.ndarray], dict]) -> None:
        (folder / name).mkdir()
        for file, numbers in enumerate(np.array_split(np.arange(total), files)):
            pd.DataFrame(make(numbers)).to_parquet(folder / name / f"{file}.parquet")

    def make_orders(numbers: np.ndarray) -> dict:
        return {
            "customer": rng.integers(0, customers, len(numbers)),
            "product": labels("product", 2000, len(numbers)),
            "store": labels("store", 100, len(numbers)),
            "quantity": rng.integers(1, 10, len(numbers)),
            "price": rng.uniform(1, 500, len(numbers)).round(2),
        }

    def make_customers(numbers: np.ndarray) -> dict:
        return {
            "customer": rng.permutation(numbers),
            "city": labels("city", 500, len(numbers)),
            "segment": labels("segment", 6, len(numbers)),
        }

    files = max(2, rows // FILE_ROWS)
    write("orders", rows, files, make_orders)
    write("customers", customers, max(2, files // 2), make_customers)


def sales_by_product(orders: dd.DataFrame, _: dd.DataFrame) -> dd.DataFrame:
    groups = orders.groupby(["store", "product"])
    return groups.agg({"quantity": "sum", "price": ["sum", "mean", "max"]})


def sales_by_city(orders: dd.DataFrame, customers: dd.DataFrame) -> dd.DataFrame:
    groups = orders.merge(customers, on="customer").groupby(["city", "segment"])
    return groups.agg({"quantity": "sum", "price": ["sum", "mean", "max"]})


def spending_by_segment(orders: dd.DataFrame, customers: dd.DataFrame) -> dd.DataFrame:
    totals = orders.groupby("customer").agg({"quantity": "sum", "price": "sum"}, split_out=4)
    return totals.reset_index().merge(customers, on="customer").groupby("segment")[["price"]].mean()


STEPS = {
    "Group by two strings": sales_by_product,
    "Merge, then group": sales_by_city,
    "Group by customer, then merge": spending_by_segment,
}


def run_job(folder: Path) -> tuple[list[float], list[str]]:
    """Each step's seconds, reading included, and the digest of its result."""
    seconds, digests = [], []
    for step in STEPS.values():
        start = time.perf_counter()
        tables = (dd.read_parquet(folder / name) for name in ("orders", "customers"))
        result = step(*tables).compute()
        seconds.append(time.perf_counter() - start)
        digests.append(digest_frame(result.sort_index()))
    return seconds, digests


def run_both(client: Client, folder: Path) -> list[tuple[list[float], list[str]]]:
    before = sum(client.run(fast_steps).values())
    stock = run_job(folder)
    between = sum(client.run(fast_steps).values())
    client.register_plugin(Plugin())
    accelerated = run_job(folder)
    client.unregister_worker_plugin(Plugin.name)
    if not before == between < sum(client.run(fast_steps).values()):
        raise RuntimeError("fast paths must run with the plugin, and only with it")
    return [stock, accelerated]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.dask_job", description=__doc__)
    cores = len(os.sched_getaffinity(0))
    parser.add_argument("--rows", type=int, default=16_000_000, help="default: %(default)s")
    parser.add_argument("--workers", type=int, default=cores, help="default: one for each core")
    parser.add_argument("--runs", type=int, default=3, help="default: %(default)s")
    options = parser.parse_args()
    if options.rows < 1_000_000 or min(options.workers, options.runs) < 1:
        parser.error("--rows must be at least a million, and --workers and --runs at least 1")
    return options


def main() -> int:
    options = parse_options()
    with tempfile.TemporaryDirectory() as folder:
        write_tables(Path(folder), options.rows)
        cluster = LocalCluster(
            n_workers=options.workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            local_directory=folder,
            silence_logs=logging.ERROR,
        )
        with cluster, Client(cluster) as client:
            runs = [run_both(client, Path(folder)) for _ in range(options.runs)]

    print(f"### Dask\n\n{environment(['towpath', 'distributed'])}")
    print(f"{options.rows:,} orders, and {options.workers} worker processes of one thread each.")
    print(f"Times are the best of {options.runs}, with reading included.\n")
    print("| Step | stock s | towpath s | Speed |\n| --- | --: | --: | --: |")
    best = np.min([[seconds for seconds, _ in run] for run in runs], axis=0).T
    for name, (stock, ours) in [*zip(STEPS, best, strict=True), ("**Whole job**", best.sum(0))]:
        print(table_row([name, f"{stock:.2f}", f"{ours:.2f}", f"{stock / ours:.2f}x"]))
    agree = len({tuple(digests) for run in runs for _, digests in run}) == 1
    print("\nEvery result is identical to stock's." if agree else "\n**Wrong answer**")
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())

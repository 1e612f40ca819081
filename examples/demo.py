"""Runs retail.py in stock pandas and under towpath, and compares the times and the results."""

import argparse
import pickle
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import pandas as pd
import retail

Results = dict[str, pd.DataFrame | pd.Series]


def time_job(folder: str) -> None:
    """Runs the job in this process, and saves its time and results beside its data."""
    start = time.perf_counter()
    results = retail.run(folder)
    seconds = time.perf_counter() - start
    Path(folder, "outcome.pickle").write_bytes(pickle.dumps((seconds, results)))


def run_job(python_options: list[str], folder: str) -> tuple[float, Results]:
    """Runs the job in a new process, and returns its time and results."""
    subprocess.run([sys.executable, *python_options, __file__, "--job", folder], check=True)
    seconds, results = pickle.loads(Path(folder, "outcome.pickle").read_bytes())
    return seconds, results


def difference(found: Any, expected: Any) -> str | None:
    """Describes how two frames or series differ in values, dtypes, order or labels."""
    exactly = {"check_exact": True, "check_index_type": True}
    try:
        if isinstance(expected, pd.DataFrame):
            pd.testing.assert_frame_equal(found, expected, check_column_type=True, **exactly)
        else:
            pd.testing.assert_series_equal(found, expected, **exactly)
    except AssertionError as error:
        return str(error)
    # 0.0 and -0.0 compare equal, but are written differently.
    return None if found.to_csv() == expected.to_csv() else "the sign of a zero"


def compare(rows: int) -> int:
    with tempfile.TemporaryDirectory() as folder:
        print(f"Making {rows:,} rows of sales", flush=True)
        retail.make(folder, rows)
        stock_seconds, expected = run_job([], folder)
        print(f"stock pandas {stock_seconds:6.2f} s", flush=True)
        seconds, found = run_job(["-m", "towpath"], folder)
        print(f"towpath      {seconds:6.2f} s   {stock_seconds / seconds:.1f}x as fast")

    status = 0
    for name in expected:
        if description := difference(found[name], expected[name]):
            print(f"The result {name!r} differs: {description}")
            status = 1
    if status == 0:
        print(f"All {len(expected)} results are identical.")
    return status


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2_000_000, help="default: %(default)s")
    parser.add_argument("--job", metavar="FOLDER", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.job:
        time_job(options.job)
    else:
        sys.exit(compare(options.rows))


if __name__ == "__main__":
    main()

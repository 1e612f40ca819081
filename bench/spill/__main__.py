"""Runs one job with no limit, and then under limits that are a share of stock's peak."""

import argparse
import sys
from pathlib import Path

from bench import report
from bench.process import ONE_THREAD
from bench.report import table_row
from bench.spill import data
from bench.spill.watching import Run, watch

JOB = Path(__file__).with_name("job.py")
MIB = 2**20


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.spill", description=__doc__)
    parser.add_argument("--rows", type=float, default=4e6, help="default: %(default).0f")
    parser.add_argument("--format", choices=["parquet", "csv"], default="parquet")
    parser.add_argument(
        "--times",
        type=float,
        nargs="+",
        default=[5, 10],
        help="how many times the limit stock's peak is (default: 5 10)",
    )
    options = parser.parse_args()
    if options.rows < 1000 or min(options.times) <= 0:
        parser.error("--rows must be at least 1000, and --times positive")
    return options


def row(name: str, run: Run, stock: Run, code_bytes: int, limit: int | None = None) -> str:
    if run.status:
        return table_row([name, "failed", *[""] * 6])
    peak = run.peak_bytes + code_bytes
    times = [f"{run.seconds:.1f}", f"{run.seconds / stock.seconds:.2f}"]
    sizes = [f"{size / MIB:,.0f}" for size in (peak, run.written_bytes, run.read_bytes)]
    bound = [f"{limit / MIB:,.0f}", f"{peak / limit:.2f}"] if limit else ["", ""]
    return table_row([name, *times, sizes[0], *bound, *sizes[1:]])


def ending(run: Run, patience: float) -> str:
    if run.seconds > patience:
        return f"has not finished after {patience:.0f} s."
    last_words = run.errors.strip().rpartition("\n")[2][:80] or f"status {run.status}"
    return f"fails: {last_words}" if run.status else "finishes too."


def main() -> int:
    options = parse_options()
    inputs = data.files(int(options.rows), options.format)
    out = inputs[0].with_name("report.parquet")
    job = [str(path) for path in (JOB, *inputs, out)]

    def finish(launcher: list[str], data_limit: int | None = None) -> tuple[Run, str]:
        out.unlink(missing_ok=True)
        run = watch([sys.executable, *launcher, *job], data_limit)
        print(run.errors, end="", file=sys.stderr)
        return run, data.digest(out) if run.status == 0 else f"status {run.status}"

    print(f"### A job on {int(options.rows):,} rows of {options.format}\n")
    print(report.environment(["towpath"]), end="\n\n")
    heads = ["Run", "s", "Of stock's", "Peak MiB", "Limit MiB", "Of the limit"]
    print(
        table_row([*heads, "Written MiB", "Read MiB"]), table_row(["---", *["--:"] * 7]), sep="\n"
    )
    stock, expected = finish([])
    alone, found_alone = finish(["-m", "towpath", "--threads=1"])
    unlimited, found = finish(["-m", "towpath"])
    code_bytes = unlimited.mapped_file_bytes  # Stock may also map its input.
    print(row("stock", stock, stock, code_bytes))
    print(row(ONE_THREAD, alone, stock, code_bytes))
    print(row("towpath", unlimited, stock, code_bytes), flush=True)
    wrong = stock.status != 0 or {found_alone, found} != {expected}
    limits = [int((stock.peak_bytes + code_bytes) / times) for times in options.times]
    for times, limit in zip(options.times, limits, strict=True):
        data_limit = limit if limit == limits[0] else None
        run, found = finish(["-m", "towpath", f"--memory-limit={limit}"], data_limit)
        print(row(f"towpath, {times:g}x", run, stock, code_bytes, limit), flush=True)
        wrong |= found != expected

    patience = 3 * stock.seconds  # pyarrow may hang when it cannot start a thread.
    confined = watch([sys.executable, *job], limits[0], patience)
    print("\nThe first limit is also the process's RLIMIT_DATA. Under that, stock ", end="")
    print(ending(confined, patience))
    print("**A run failed, or gave another answer.**" if wrong else "Every result is identical.")
    out.unlink(missing_ok=True)
    return int(wrong)


if __name__ == "__main__":
    sys.exit(main())

"""Times everyday calls in stock pandas, towpath and Polars, and prints a Markdown table."""

import argparse
import sys
from collections.abc import Iterator
from statistics import geometric_mean

from bench import check, report
from bench.calls import data
from bench.calls.pandas_calls import CALLS
from bench.measure import RUNS, Case, Results, measure_engine
from bench.process import ONE_THREAD
from bench.report import table_row

SETUPS = {
    "stock": ["bench.calls.pandas_calls:Stock"],
    "polars": ["bench.calls.polars_calls:Streaming", "bench.calls.polars_calls:InMemory"],
    ONE_THREAD: ["bench.calls.pandas_calls:Towpath"],
    "towpath": ["bench.calls.pandas_calls:Towpath"],
}


def parse_case() -> Case:
    parser = argparse.ArgumentParser(prog="python -m bench.calls", description=__doc__)
    parser.add_argument("--rows", type=float, default=2e6, help="default: 2e6")
    parser.add_argument(
        "--calls", nargs="+", default=[""], metavar="TEXT", help="those whose name has any of these"
    )
    options = parser.parse_args()
    calls = tuple(name for name in CALLS if any(text in name for text in options.calls))
    if not calls:
        parser.error(f"no such call among: {'; '.join(CALLS)}")
    if options.rows < 1000:
        parser.error("--rows must be at least 1000")
    return Case("calls", int(options.rows), "str", calls)


def table(case: Case, results: Results) -> Iterator[str]:
    times = {call: [results[name][call].seconds for name in SETUPS] for call in case.questions}
    times["**Geometric mean**"] = list(map(geometric_mean, zip(*times.values(), strict=True)))
    yield table_row(["Call", *(f"{name} ms" for name in SETUPS), "Against stock", "Against Polars"])
    yield table_row(["---", *["--:"] * 6])
    for call, (stock, polars, alone, towpath) in times.items():
        cells = [f"{seconds * 1e3:.1f}" for seconds in (stock, polars, alone, towpath)]
        yield table_row([call, *cells, f"{stock / towpath:.2f}x", f"{polars / towpath:.2f}x"])


def main() -> int:
    case = parse_case()
    data.folder(case.rows)
    results = {name: measure_engine(name, setups, case) for name, setups in SETUPS.items()}
    print(f"### Calls, {case.rows:,} rows\n\n{report.environment(SETUPS)}")
    print(
        f'Times are the best of {RUNS} runs. "Distinct" marks input in which few values repeat.\n'
    )
    print(*table(case, results), "", sep="\n")
    wrong = [f"- **Wrong answer** to {each}" for each in check.disagreements(results)]
    print("\n".join(wrong) or "towpath's results are identical to stock's, and Polars' agree.")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())

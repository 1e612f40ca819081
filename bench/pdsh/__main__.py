"""Times the PDS-H queries in stock pandas, Polars, DuckDB and towpath, as a Markdown table."""

import sys
from statistics import geometric_mean

from bench import check, report
from bench.measure import RUNS, Case, measure_engine
from bench.pdsh import data
from bench.pdsh.options import parse_options
from bench.process import ONE_THREAD
from bench.report import table_row

SETUPS = {
    "stock": ["bench.pdsh.pandas_queries:Stock"],
    "polars": ["bench.pdsh.polars_queries:Streaming", "bench.pdsh.polars_queries:InMemory"],
    "duckdb": ["bench.pdsh.duckdb_queries:DuckDB"],
    ONE_THREAD: ["bench.pdsh.pandas_queries:Towpath"],
    "towpath": ["bench.pdsh.pandas_queries:Towpath"],
}


def main() -> int:
    rows, queries = parse_options("python -m bench.pdsh", __doc__)
    case = Case("pdsh", rows, "str", queries)
    data.files(case.rows)
    results = {name: measure_engine(name, setups, case) for name, setups in SETUPS.items()}

    times = {query: [results[name][query].seconds for name in SETUPS] for query in case.questions}
    times["**Geometric mean**"] = list(map(geometric_mean, zip(*times.values(), strict=True)))
    print(f"### PDS-H, scale {rows / data.ROWS_AT_SCALE_ONE:g}\n\n{report.environment(SETUPS)}")
    print(f"Times are the best of {RUNS} runs, on tables in memory.\n")
    print(table_row(["Query", *(f"{name} ms" for name in SETUPS), "Against stock"]))
    print(table_row(["---", *["--:"] * 6]))
    for query, own in times.items():
        print(
            table_row([query, *(f"{each * 1e3:.0f}" for each in own), f"{own[0] / own[-1]:.2f}x"])
        )
    wrong = [f"- **Wrong answer** to {each}" for each in check.disagreements(results)]
    print(
        "",
        *wrong or ["towpath's results are identical to stock's, and the others agree."],
        sep="\n",
    )
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())

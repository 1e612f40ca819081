"""Shows where towpath's time goes in the PDS-H queries, as a Markdown table."""

import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from bench.measure import RUNS
from bench.pdsh.options import parse_options
from bench.pdsh.pandas_queries import Towpath
from bench.report import table_row
from towpath import _engine

# The engine's ops, by the step that they serve.
STEPS = {
    "Copying the rows that a filter, merge or sort keeps": ["take", "take_range", "marked_rows"],
    "Pairing a merge's keys, and `isin`": ["join", "mark_members"],
    "Grouping and sorting": ["factorize", "combine", "aggregate", "trend", "sort_rows"],
    "Comparing and searching text": [name for name in dir(_engine) if name.startswith("text_")],
}
OTHER = "pandas' own code, NumPy's comparisons and arithmetic, and small inputs"

spent: Counter[str] = Counter()  # In nanoseconds.


def timed(op: Callable[..., Any], step: str) -> Callable[..., Any]:
    def run(*arguments: Any) -> Any:
        start = time.perf_counter_ns()
        try:
            return op(*arguments)
        finally:
            spent[step] += time.perf_counter_ns() - start

    return run


def shares(engine: Towpath, query: str) -> dict[str, float]:
    """Each step's share of the query's quickest run."""
    runs = []
    for _ in range(RUNS):
        spent.clear()
        start = time.perf_counter_ns()
        engine.answer(query)
        spent[OTHER] = time.perf_counter_ns() - start - spent.total()
        runs.append(spent.copy())
    best = min(runs, key=Counter.total)
    return {step: best[step] / best.total() for step in (*STEPS, OTHER)}


def main() -> None:
    rows, queries = parse_options("python -m bench.pdsh.breakdown", __doc__)
    engine = Towpath("pdsh", rows, "str")
    for step, names in STEPS.items():
        for name in names:
            setattr(_engine, name, timed(getattr(_engine, name), step))
    found = {query: shares(engine, query) for query in queries}

    print(table_row(["Step", "Mean share", "Highest"]))
    print(table_row(["---", "--:", "--:"]))
    for step in (*STEPS, OTHER):
        own = {query: each[step] for query, each in found.items()}
        most = max(own, key=own.__getitem__)
        print(
            table_row([step, f"{sum(own.values()) / len(own):.0%}", f"{own[most]:.0%} in {most}"])
        )


if __name__ == "__main__":
    main()

"""Runs db-benchmark's questions on each engine in turn, and prints a Markdown report."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

from bench import check, data, report
from bench.engines import SETUPS
from bench.measure import Case, Results, measure_engine
from bench.questions import KEY_ENCODINGS, QUESTIONS

FEWEST_ROWS = 100_000  # With fewer, some groups are too small to have a deviation or correlation.


def row_count(text: str) -> int:
    rows = int(float(text))
    if rows < FEWEST_ROWS:
        raise argparse.ArgumentTypeError(f"must be at least {FEWEST_ROWS}")
    return rows


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("--rows", type=row_count, default=10_000_000, help="default: 1e7")
    for option, choices in {
        "--engines": list(SETUPS),
        "--suite": list(QUESTIONS),
        "--questions": list(QUESTIONS["groupby"] | QUESTIONS["join"]),
        "--keys": list(KEY_ENCODINGS),
    }.items():
        parser.add_argument(
            option,
            nargs="+",
            choices=choices,
            default=choices,
            metavar="NAME",
            help=f"any of {', '.join(choices)} (default: all)",
        )
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write every figure here")
    options = parser.parse_args()
    if not selected_cases(options):
        parser.error("the suite has none of those questions")
    return options


def selected_cases(options: argparse.Namespace) -> list[Case]:
    return [
        Case(suite, options.rows, keys, questions)
        for suite in options.suite
        if (questions := tuple(name for name in QUESTIONS[suite] if name in options.questions))
        for keys in options.keys
    ]


def measure_case(case: Case, engines: list[str]) -> Results:
    data.files(case.suite, case.rows)  # Generated here, the data weighs on no engine's memory.
    return {engine: measure_engine(engine, SETUPS[engine], case) for engine in engines}


def main() -> int:
    options = parse_options()
    environment = report.environment(options.engines)
    print(environment, report.legend(), sep="\n", flush=True)
    records = []
    wrong = False
    for case in selected_cases(options):
        results = measure_case(case, options.engines)
        print(f"\n{report.section(case, results)}", flush=True)
        for disagreement in check.disagreements(results):
            print(f"- **Wrong answer** to {disagreement}", flush=True)
            wrong = True
        records.append(asdict(case) | {"results": results})
    if options.json:
        document = {"environment": environment, "cases": records}
        options.json.write_text(json.dumps(document, default=asdict, indent=2) + "\n")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())

"""The command line of the PDS-H benchmarks."""

import argparse

from bench.pdsh import data

QUERIES = [f"q{number}" for number in range(1, 23)]


def parse_options(command: str, description: str | None) -> tuple[int, tuple[str, ...]]:
    """Returns the rows of the largest table, and the queries."""
    parser = argparse.ArgumentParser(prog=command, description=description)
    parser.add_argument("--scale", type=float, default=0.5, help="default: %(default)s")
    parser.add_argument("--queries", nargs="+", choices=QUERIES, default=QUERIES, metavar="qN")
    options = parser.parse_args()
    if options.scale < 0.01:
        parser.error("--scale must be at least 0.01")
    return round(options.scale * data.ROWS_AT_SCALE_ONE), tuple(options.queries)

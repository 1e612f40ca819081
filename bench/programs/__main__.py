"""Runs whole programs in stock pandas and in towpath, and prints a Markdown table."""

import argparse
import sys
from collections.abc import Iterator
from statistics import geometric_mean

from bench import report
from bench.process import ONE_THREAD
from bench.programs.running import PROGRAMS, Comparison, compare
from bench.report import table_row


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.programs", description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the rows (default: 1)")
    parser.add_argument("--runs", type=int, default=2, help="default: %(default)s")
    parser.add_argument(
        "--programs",
        nargs="+",
        choices=list(PROGRAMS),
        default=list(PROGRAMS),
        metavar="NAME",
        help=f"any of {' '.join(PROGRAMS)} (default: all)",
    )
    parser.add_argument(
        "--profiled", action="store_true", help="compare towpath with and without its profiler"
    )
    options = parser.parse_args()
    if options.scale < 0.05 or options.runs < 1:
        parser.error("--scale must be at least 0.05, and --runs at least 1")
    return options


def table(comparisons: list[Comparison]) -> Iterator[str]:
    def cells(*figures: float) -> list[str]:
        stock_s, alone_s, towpath_s, stock_peak, _, towpath_peak = figures
        times = [f"{seconds:.2f}" for seconds in (stock_s, alone_s, towpath_s)]
        peaks = [f"{peak / 2**20:.0f}" for peak in (stock_peak, towpath_peak)]
        return [*times, f"{stock_s / towpath_s:.2f}x", *peaks, f"{towpath_peak / stock_peak:.2f}"]

    figures = [(*each.seconds, *each.peak_bytes) for each in comparisons]
    times = ["stock s", f"{ONE_THREAD} s", "towpath s", "Speed"]
    yield table_row(["Program", "Rows", *times, "stock MiB", "towpath MiB", "Memory"])
    yield table_row(["---", *["--:"] * 8])
    for each, own in zip(comparisons, figures, strict=True):
        yield table_row([each.name, f"{each.rows:,}", *cells(*own)])
    yield table_row(
        ["**Geometric mean**", "", *cells(*map(geometric_mean, zip(*figures, strict=True)))]
    )


def profiler_table(comparisons: list[Comparison]) -> Iterator[str]:
    def cells(plain_s: float, profiled_s: float) -> list[str]:
        return [f"{plain_s:.3f}", f"{profiled_s:.3f}", f"{profiled_s / plain_s - 1:+.1%}"]

    yield "| Program | towpath s | profiled s | Added |"
    yield table_row(["---", *["--:"] * 3])
    for each in comparisons:
        yield table_row([each.name, *cells(*each.seconds)])
    columns = zip(*(each.seconds for each in comparisons), strict=True)
    yield table_row(["**Geometric mean**", *cells(*map(geometric_mean, columns))])


def main() -> int:
    options = parse_options()
    ways = ("towpath", "profiled") if options.profiled else ("stock", ONE_THREAD, "towpath")
    comparisons = []
    for name in options.programs:
        print(f"Running {name}", file=sys.stderr)
        comparisons.append(compare(name, options.scale, options.runs, ways))
    print(f"### Whole programs\n\n{report.environment(['towpath'])}")
    print(f"Times are the best of {options.runs}, each in a new process, with reading included.")
    print("Memory is the highest resident size of those processes.\n")
    print(*(profiler_table if options.profiled else table)(comparisons), "", sep="\n")
    wrong = [
        f"- **Wrong answer** in {each.name}: {result} differs from {ways[0]}'s"
        for each in comparisons
        for result in each.differences
    ]
    print("\n".join(wrong) or f"Every result is identical to {ways[0]}'s.")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())

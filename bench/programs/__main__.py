"""Runs whole programs in stock pandas and in towpath, and prints a Markdown table."""

import argparse
import sys
from collections.abc import Iterator
from statistics import geometric_mean

from bench import report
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
    options = parser.parse_args()
    if options.scale < 0.05 or options.runs < 1:
        parser.error("--scale must be at least 0.05, and --runs at least 1")
    return options


def table(comparisons: list[Comparison]) -> Iterator[str]:
    def cells(
        stock_s: float, towpath_s: float, stock_peak: float, towpath_peak: float
    ) -> list[str]:
        times = [f"{stock_s:.2f}", f"{towpath_s:.2f}", f"{stock_s / towpath_s:.2f}x"]
        peaks = [f"{peak / 2**20:.0f}" for peak in (stock_peak, towpath_peak)]
        return [*times, *peaks, f"{towpath_peak / stock_peak:.2f}"]

    figures = [(*each.seconds, *each.peak_bytes) for each in comparisons]
    yield "| Program | Rows | stock s | towpath s | Speed | stock MiB | towpath MiB | Memory |"
    yield table_row(["---", *["--:"] * 7])
    for each, own in zip(comparisons, figures, strict=True):
        yield table_row([each.name, f"{each.rows:,}", *cells(*own)])
    yield table_row(
        ["**Geometric mean**", "", *cells(*map(geometric_mean, zip(*figures, strict=True)))]
    )


def main() -> int:
    options = parse_options()
    comparisons = []
    for name in options.programs:
        print(f"Running {name}", file=sys.stderr)
        comparisons.append(compare(name, options.scale, options.runs))
    print(f"### Whole programs\n\n{report.environment(['towpath'])}")
    print(f"Times are the best of {options.runs}, each in a new process, with reading included.")
    print("Memory is the highest resident size of those processes.\n")
    print(*table(comparisons), "", sep="\n")
    wrong = [
        f"- **Wrong answer** in {each.name}: {result} differs from stock's"
        for each in comparisons
        for result in each.differences
    ]
    print("\n".join(wrong) or "Every result is identical to stock's.")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())

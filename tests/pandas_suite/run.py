"""Runs pandas' own tests with every fast path on, and lists those that only stock passes.

Some of these tests fail in any given environment, so whichever do not pass are run again in stock.
Another library's tests need only a `Suite` of their own.
"""

import argparse
import functools
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
NUMPY_CALLS = ("numpy.", "ndarray.")
BATCH_BYTES = 400_000  # Of source. A batch repays starting a process, and a crash costs only one.
EMPTY_RECORD = {"outcomes": {}, "differences": {}, "reasons": {}, "fast": {}, "stock": {}}


class Suite(NamedTuple):
    library: str
    tests: str  # The folder, inside the installed package, that targets start from.
    targets: list[str]
    options: list  # For pytest.

    @property
    def root(self):
        return root_of(self.library)

    @property
    def logs(self):
        return HERE.parents[1] / "build" / f"{self.library}-suite" / version(self.library)

    def file_of(self, test):
        return self.root / test.partition("::")[0]

    def own_calls(self, counts):
        """pandas' tests call NumPy too."""
        is_numpy = self.library == "numpy"
        return {name: n for name, n in counts.items() if name.startswith(NUMPY_CALLS) == is_numpy}


def root_of(library):
    return Path(find_spec(library).origin).parent


def batches(suite, targets):
    batch, size = [], 0
    for target in targets:
        path = suite.root / suite.tests / target
        for file in sorted(path.rglob("test_*.py")) if path.is_dir() else [path]:
            batch.append(file)
            size += file.stat().st_size
            if size >= BATCH_BYTES:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def run_pytest(suite, files, log, *options, leave_out=()):
    """Runs the tests under the library's own configuration. None if the process did not finish."""
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(filter(None, [str(HERE), os.getenv("PYTHONPATH")])),
        "PYTHONHASHSEED": "1",  # Some tests take their parameters, and so their names, from sets.
        "TOWPATH_MIN_ROWS": "0",
    }
    with tempfile.TemporaryDirectory() as folder, log.open("w") as output:
        record, left_out = Path(folder, "outcomes.json"), Path(folder, "left-out.json")
        left_out.write_text(json.dumps(list(leave_out)))
        chosen = Path(folder, "files.json")
        chosen.write_text(json.dumps(list(map(str, files))))
        command = [
            # Other tracebacks parse each file, for expected failures too.
            *(sys.executable, "-m", "pytest", "-q", "--tb=native", "--assert=plain"),
            *suite.options,
            # The default mode puts site-packages ahead of a towpath that PYTHONPATH names.
            *("--import-mode=append", "--continue-on-collection-errors"),
            *("-p", "no:cacheprovider", "-p", "no:logging", "-p", "outcome_plugin"),
            *(f"--outcomes={record}", f"--leave-out={left_out}", f"--files={chosen}"),
            *(*options, suite.root / suite.tests),
        ]
        done = subprocess.run(command, cwd=folder, env=environment, stdout=output, stderr=output)
        is_finished = done.returncode in (0, 1, 5)  # Or else some failed, or none was chosen.
        return json.loads(record.read_text()) if is_finished and record.exists() else None


def passed(record):
    return {test for test, end in record["outcomes"].items() if end == "passed"}


def compare(suite, number, files, options):
    """Returns towpath's record for a batch, and the tests that it loses."""

    def passed_in_stock(chosen, leave_out=()):
        log = suite.logs / f"{number}-stock.log"
        record = run_pytest(suite, chosen, log, leave_out=leave_out)
        return passed(record or sys.exit(f"pytest did not finish in stock: see {log}"))

    log = suite.logs / f"{number}-towpath.log"
    record = run_pytest(suite, files, log, "--towpath", *options) or EMPTY_RECORD
    log.with_suffix(".json").write_text(json.dumps(record))
    kept = passed(record)
    clean = set(map(suite.file_of, kept)) - set(
        map(suite.file_of, record["outcomes"].keys() - kept)
    )
    doubtful = [file for file in files if file not in clean]
    lost = passed_in_stock(doubtful, kept) if doubtful else set()
    if lost:  # A test may pass alone, and fail in stock too when others have run before it.
        lost &= passed_in_stock(files)
    for test in sorted(lost):
        print(f"{record['outcomes'].get(test, 'not run')}: {test} (see {log})", flush=True)
    for test, message in record["differences"].items():
        print(f"differs: {test}: {message}", flush=True)
    return record, lost


def print_shares(fast, stock):
    """Prints the share of steps that ran fast under the busiest calls, and then under all."""
    counts = {name: (fast[name], stock[name]) for name, _ in (fast + stock).most_common(15)}
    counts["all hooked calls"] = (fast.total(), stock.total())
    for name, (fast_calls, stock_calls) in counts.items():
        if calls := fast_calls + stock_calls:
            print(f"{fast_calls / calls:7.1%} of {calls:9,} ran fast: {name}")


def print_reasons(reasons):
    """Prints a Markdown table of the declines by kind, with each kind's most common reasons."""
    kinds = defaultdict(Counter)
    for reason, count in reasons.items():
        kind, text = reason.split(": ", 1)
        kinds[kind][text] = count
    print("| Kind | Declines | Most common reasons |\n|---|--:|---|")
    for kind, texts in sorted(kinds.items(), key=lambda item: -item[1].total()):
        common = "; ".join(f"{text} ({count:,})" for text, count in texts.most_common(3))
        print(f"| {kind} | {texts.total():,} | {common} |")


def main(suite, description):
    tests = suite.root / suite.tests
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "targets",
        nargs="*",
        default=suite.targets,
        help=f"folders or files under {tests} (default: %(default)s)",
    )
    parser.add_argument("--jobs", type=int, default=2, help="default: %(default)s")
    parser.add_argument("--check", action="store_true", help="compare each fast path with stock")
    options = parser.parse_args()
    for target in options.targets:
        if not (tests / target).exists():
            parser.error(f"{target} is not in {tests}")
    suite.logs.mkdir(parents=True, exist_ok=True)

    work = list(batches(suite, options.targets))
    print(f"Running {len(work)} batches of tests, with logs in {suite.logs}", flush=True)
    fast, stock, reasons = Counter(), Counter(), Counter()
    kept_count = lost_count = differing_count = 0
    run = functools.partial(compare, suite, options=["--check"] * options.check)
    with ThreadPoolExecutor(options.jobs) as pool:
        for record, lost in pool.map(run, range(len(work)), work):
            fast.update(suite.own_calls(record["fast"]))
            stock.update(suite.own_calls(record["stock"]))
            reasons.update(record["reasons"])
            differing_count += len(record["differences"])
            kept_count += len(passed(record))
            lost_count += len(lost)
    print_shares(fast, stock)
    print_reasons(reasons)
    verdict = (
        f"{suite.library} {version(suite.library)}: {kept_count:,} passed, {lost_count:,} lost"
    )
    print(f"{verdict}, {differing_count:,} with a difference" if options.check else verdict)
    if lost_count or differing_count or any(each.startswith("failure: ") for each in reasons):
        sys.exit(1)
    if not kept_count or not fast.total():
        sys.exit("No test passed on a fast path")


if __name__ == "__main__":
    options = ["-c", root_of("pandas") / "pyproject.toml", "--no-strict-data-files"]
    options += ["-m", "not network and not db and not clipboard"]
    main(Suite("pandas", "tests", ["."], options), __doc__)

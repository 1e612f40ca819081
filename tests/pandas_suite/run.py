"""Runs pandas' own tests in stock and with every fast path on, and lists the tests that are lost.

Stock's outcomes are the reference, because some of these tests fail in any given environment.
"""

import argparse
import hashlib
import json
import os
import platform
import subprocess
import sys
import tempfile
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

HERE = Path(__file__).resolve().parent
OUTPUT = HERE.parents[1] / "build" / "pandas-suite"
PANDAS = Path(find_spec("pandas").origin).parent
DEFAULT_TARGETS = ["groupby", "reshape", "copy_view"]
LIBRARIES = ["pandas", "numpy", "pyarrow", "pytest", "hypothesis"]


def run_pytest(targets, log, *options):
    """Runs the tests under pandas' own configuration, and returns the plugin's record."""
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(filter(None, [str(HERE), os.getenv("PYTHONPATH")])),
        "PYTHONHASHSEED": "1",  # Some tests take their parameters, and so their names, from sets.
        "TOWPATH_MIN_ROWS": "0",
    }
    with tempfile.TemporaryDirectory() as folder, log.open("w") as output:
        record = Path(folder, "outcomes.json")
        command = [
            *(sys.executable, "-m", "pytest", "-n", "2", "-q", "--tb=short"),
            *("-c", PANDAS / "pyproject.toml", "--no-strict-data-files"),
            # The default mode puts site-packages ahead of a towpath that PYTHONPATH names.
            "--import-mode=append",
            *("-m", "not network and not db and not clipboard"),
            *("-p", "no:cacheprovider", "-p", "outcome_plugin", f"--outcomes={record}"),
            *options,
            *(PANDAS / "tests" / target for target in targets),
        ]
        done = subprocess.run(command, cwd=folder, env=environment, stdout=output, stderr=output)
        if done.returncode not in (0, 1) or not record.exists():  # 1 means that a test failed.
            sys.exit(f"pytest stopped with status {done.returncode}: see {log}")
        return json.loads(record.read_text())


def stock_outcomes(targets):
    versions = [platform.python_version(), *map(version, LIBRARIES)]
    key = hashlib.sha256(repr((versions, sorted(targets))).encode()).hexdigest()[:12]
    cache = OUTPUT / f"stock-{version('pandas')}-{key}.json"
    if not cache.exists():
        print("Running the tests in stock", flush=True)
        outcomes = run_pytest(targets, cache.with_suffix(".log"))["outcomes"]
        cache.write_text(json.dumps(outcomes))
    return json.loads(cache.read_text())


def print_shares(fast, stock):
    """Prints the share of steps that ran fast under the busiest calls, and then under all."""
    busiest = sorted(fast, key=lambda name: fast[name] + stock[name], reverse=True)[:15]
    counts = {name: (fast[name], stock[name]) for name in busiest}
    counts["all hooked calls"] = (sum(fast.values()), sum(stock.values()))
    for name, (fast_calls, stock_calls) in counts.items():
        if calls := fast_calls + stock_calls:
            print(f"{fast_calls / calls:7.1%} of {calls:9,} ran fast: {name}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "targets",
        nargs="*",
        default=DEFAULT_TARGETS,
        help=f"folders or files under pandas/tests (default: {' '.join(DEFAULT_TARGETS)})",
    )
    targets = parser.parse_args().targets
    for target in targets:
        if not (PANDAS / "tests" / target.partition("::")[0]).exists():
            parser.error(f"{target} is not in {PANDAS / 'tests'}")
    OUTPUT.mkdir(parents=True, exist_ok=True)

    passing = sorted(test for test, end in stock_outcomes(targets).items() if end == "passed")
    if not passing:
        sys.exit(f"Stock passes none of these tests: see the logs in {OUTPUT}")
    print("Running the tests with towpath", flush=True)
    log = OUTPUT / f"towpath-{version('pandas')}.log"
    record = run_pytest(targets, log, "--towpath")

    lost = [test for test in passing if record["outcomes"].get(test) != "passed"]
    for test in lost:
        print(f"{record['outcomes'].get(test, 'not run')}: {test}")
    print_shares(record["fast"], record["stock"])
    print(f"pandas {version('pandas')}: {len(lost)} lost of the {len(passing):,} that stock passes")
    if lost:
        sys.exit(f"The failures are in {log}")
    if not any(record["fast"].values()):
        sys.exit("No fast path ran")


if __name__ == "__main__":
    main()

"""The command line."""

import argparse
import io
import json
import math
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path

from towpath import DeviceError, devices
from towpath.conformance import known, page, summary, terminal
from towpath.conformance.drivers import UnknownLibrary
from towpath.conformance.library import IMPORT_PATIENCE
from towpath.conformance.suite import TIMEOUT, Report, Suite

_STANDARD_OUTPUT = "-"
_LONGEST_TIMEOUT = 86400


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m towpath.conformance",
        description="Tests DLPack, the buffer protocol and Arrow's PyCapsule interface between "
        "every pair of libraries, and between each and a reference in C.",
        epilog="The status is 0 when the run is clean, 1 for a violation, and 2 for misuse.",
    )
    add = parser.add_argument
    add(
        "libraries",
        nargs="*",
        metavar="LIBRARY",
        help="a built-in library, or any module with asarray and from_dlpack "
        "(default: every library that has a driver and is installed)",
    )
    add("--json", metavar="FILE", help="write every cell as JSON (- for the standard output)")
    add("--html", metavar="FILE", help="write a self-contained page (- for the standard output)")
    add("--known", metavar="FILE", type=Path, action="append", default=[], help="more known faults")
    add(
        "--device",
        metavar="NAME",
        help="also test exchange on cuda or emulated (default: TOWPATH_DEVICE)",
    )
    add(
        "--timeout",
        metavar="SECONDS",
        type=_positive(float),
        default=TIMEOUT,
        help=f"when a step has hung; an import gets {IMPORT_PATIENCE} times as long "
        f"(default: {TIMEOUT:g})",
    )
    add("--jobs", metavar="N", type=_positive(int), help="workers at a time (default: the cores)")
    add("-v", "--verbose", action="store_true", help="reproduce every violation, known ones too")
    return parser


def _positive(parse: Callable[[str], float]) -> Callable[[str], float]:
    def positive(text: str) -> float:
        try:
            number = parse(text)
        except ValueError:
            number = math.nan
        if not 0 < number <= _LONGEST_TIMEOUT:
            raise argparse.ArgumentTypeError(
                f"expected a positive number up to {_LONGEST_TIMEOUT}, not {text!r}"
            )
        return number

    return positive


def main(arguments: list[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    if options.json is not None and options.json == options.html:
        parser.error("--json and --html name the same file")
    for path in (options.json, options.html):
        if path not in (None, _STANDARD_OUTPUT) and not _can_write(Path(path)):
            parser.error(f"cannot write {path!r}")
    try:
        faults = known.load([known.BUILT_IN, *options.known])
        devices.set_variable(options.device)
        devices.read(None)
    except (ValueError, DeviceError) as error:
        parser.error(str(error))
    try:
        report = _run(Suite(options.libraries, faults, options.timeout, options.jobs))
        try:
            _publish(report, options)
        except BrokenPipeError:  # The reader has seen enough, and the verdict stands.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (UnknownLibrary, OSError) as error:
        parser.exit(2, f"{parser.prog}: error: {error}\n")
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0 if report.is_clean else 1


def _can_write(path: Path) -> bool:
    if os.path.exists(path):
        return not path.is_dir() and os.access(path, os.W_OK)
    return os.path.isdir(path.parent) and os.access(path.parent, os.W_OK)


def _run(suite: Suite) -> Report:
    progress = terminal.Progress(sys.stderr)
    try:
        with suite:
            progress.say("Importing the libraries...")
            suite.load()
            progress.start(sum(map(len, suite.cells.values())))
            return suite.run(progress.advance)
    finally:
        progress.say("")


def _publish(report: Report, options: argparse.Namespace) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    documents: dict[str | None, Callable[[], str]] = {
        options.json: lambda: json.dumps(summary.to_json(report), indent=1) + "\n",
        options.html: lambda: page.render(report),
    }
    for path, render in documents.items():
        if path is not None and path != _STANDARD_OUTPUT:
            Path(path).write_text(render(), encoding="utf-8", errors="backslashreplace")
    if _STANDARD_OUTPUT in documents:
        print(documents[_STANDARD_OUTPUT](), end="", flush=True)
    stream = sys.stderr if _STANDARD_OUTPUT in documents else sys.stdout
    writer = terminal.Writer(report, terminal.has_colour(stream))
    print(writer.text(options.verbose), file=stream, flush=True)

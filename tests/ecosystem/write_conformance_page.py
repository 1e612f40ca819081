"""Runs the conformance suite on what is installed, and puts its output in docs/conformance.md."""

import os
import platform
import re
import subprocess
import sys
import time
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "conformance.md"
GENERATED = re.compile(r"(?<=<!-- generated -->\n).*(?=<!-- end -->)", re.S)


def main():
    started = time.monotonic()
    done = subprocess.run([sys.executable, "-m", "towpath.conformance"], stdout=subprocess.PIPE)
    seconds, output = time.monotonic() - started, done.stdout.decode()
    print(f"{output}\n{seconds:.0f} s")
    if done.returncode:
        sys.exit("The run is not clean, so the page is unchanged.")
    machine = f"{len(os.sched_getaffinity(0))} {platform.machine()} cores"
    timing = (
        f"This run took {seconds:.0f} s on {machine}, under Python {platform.python_version()}."
    )
    block = f"```\n{output}```\n\n{timing}\n"
    PAGE.write_text(GENERATED.sub(lambda _: block, PAGE.read_text()))


if __name__ == "__main__":
    main()

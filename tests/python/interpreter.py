"""Runs a program in a process of its own."""

import os
import subprocess
import sys
import textwrap


def run_python(*parts, **environment):
    """Runs the parts as one program in a new interpreter, which must succeed."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("TOWPATH_")}
    done = subprocess.run(
        [sys.executable, "-c", "\n".join(map(textwrap.dedent, parts))],
        env=inherited | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done

"""Progress appears on a terminal, and nowhere else."""

import os
import pty
import re
import subprocess
import sys
import textwrap

import pytest

# Each job holds still at a known point until the line has been drawn, or would have been.
PRELUDE = """
import os, sys, threading, time, numpy as np, pandas as pd
from towpath import _engine
from towpath.rules import progress
progress.PATIENCE = 0
def linger():
    deadline = time.monotonic() + (30 if progress.has_terminal() else 0.3)
    while progress._drawn_on is None and time.monotonic() < deadline:
        time.sleep(0.01)
def lingering(real):
    def slow(*args, **kwargs):
        result = real(*args, **kwargs)
        linger()
        return result
    return slow
frame = pd.DataFrame({"a": np.arange(300_000)})
"""
READS = """
frame.to_csv("big\\x1b[2J.csv", index=False)
frame.to_parquet("big.parquet")
real, _engine.csv_split = _engine.csv_split, lingering(_engine.csv_split)
assert pd.read_csv("big\\x1b[2J.csv").equals(frame)
_engine.csv_split = real
pd.read_csv("big\\x1b[2J.csv", converters={"a": lambda text: text == "299999" and linger()})
import pyarrow.parquet as pq
pq.read_table = lingering(pq.read_table)
assert pd.read_parquet("big.parquet").equals(frame)
"""


def run(source, folder, *options, terminal=True, **variables):
    reader, writer = pty.openpty() if terminal else os.pipe()
    command = [sys.executable, "-m", "towpath", *options, "-c", PRELUDE + textwrap.dedent(source)]
    environment = os.environ | {"TERM": "xterm"} | variables
    with subprocess.Popen(command, cwd=folder, env=environment, stderr=writer) as process:
        os.close(writer)
        output = b""
        try:
            while part := os.read(reader, 4096):
                output += part
        except OSError:  # How a terminal says that its other side has closed.
            pass
    os.close(reader)
    assert process.returncode == 0, output
    return output.decode()


def test_reads_show_how_far_they_are(tmp_path):
    output = run(READS, tmp_path)
    assert re.search(r"reading big\?\[2J.csv, finding rows at \d+% of 2 MiB, [\d.]+ s", output)
    assert re.search(r"reading big\?\[2J.csv, at 100% of 2 MiB", output)
    assert "towpath: reading big.parquet, " in output
    assert "\x1b[2J" not in output
    assert "\n" not in output
    assert output.endswith("\x1b8\x1b[K")


def test_a_short_read_shows_nothing(tmp_path):
    source = "progress.PATIENCE = 60; frame.to_csv('a.csv'); pd.read_csv('a.csv')"
    assert run(source, tmp_path) == ""


@pytest.mark.parametrize("where", [{"terminal": False}, {"TOWPATH_PROGRESS": "0"}], ids=str)
def test_it_is_silent_elsewhere(tmp_path, where):
    assert run(READS, tmp_path, **where) == ""


@pytest.mark.parametrize("terminal", [True, False])
def test_a_spill_shows_on_a_terminal(disk, terminal):
    source = "kept = [np.ones(2**20) for _ in range(20)]; linger()"
    output = run(source, disk, "--memory-limit=64M", f"--spill-dir={disk}", terminal=terminal)
    if terminal:
        assert re.search(r"towpath: spilling, with \d+ MiB on disk and \d+ MiB in memory", output)
        assert output.endswith("\x1b[K")
    else:
        assert output == ""

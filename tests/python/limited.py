"""Runs a program under a memory limit, perhaps with one of the guards undone."""

import functools
import os
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest

PRELUDE = """
import os, resource, sys, threading, time
import numpy as np
import towpath

MIB = 2**20

def spillable(size, fill=1):
    buffer = towpath.as_buffer(np.full(size, fill, np.uint8), copy=True)
    return buffer, np.frombuffer(buffer, np.uint8)

def spill_files():
    links = [f"/proc/self/fd/{name}" for name in os.listdir("/proc/self/fd")]
    folder = towpath.memory_stats().spill_dir
    return [link for link in links if os.path.realpath(link).startswith(folder + "/")]

def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, towpath.memory_stats()
        time.sleep(0.01)
"""


@pytest.fixture
def disk():
    """An empty folder that can hold a spill file. `tmp_path` may be on tmpfs."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        yield folder


@functools.cache
def _saboteur():
    folder = tempfile.TemporaryDirectory()
    built, source = Path(folder.name, "saboteur.so"), Path(__file__).with_name("saboteur.c")
    flags = ["-std=c11", "-D_GNU_SOURCE", "-shared", "-fPIC", "-Wall", "-Wextra", "-Werror"]
    subprocess.run(["cc", *flags, source, "-o", built, "-ldl"], check=True)
    return folder, built


def launch(*words, sabotage=None, python=sys.executable, **variables):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("TOWPATH_")} | variables
    if sabotage:
        environment |= {"SABOTAGE": sabotage, "LD_PRELOAD": str(_saboteur()[1])}
    command = [python, *map(str, words)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)


def attempt(source, folder, limit="64M", **options):
    """Under the launcher, and after the prelude."""
    words = ["-m", "towpath", "--memory-limit", limit, "--spill-dir", folder]
    return launch(*words, "-c", PRELUDE + textwrap.dedent(source), **options)


def succeed(source, folder, limit="64M", **options):
    done = attempt(source, folder, limit, **options)
    assert done.returncode == 0, done.stderr
    return done

"""Runs a measurement in a process of its own."""

import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

# The name, among engines, of towpath with TOWPATH_THREADS=1.
ONE_THREAD = "one thread"

Result = TypeVar("Result")


def in_new_process(function: Callable[..., Result], *args: object, engine: str = "") -> Result:
    prepare = _use_one_thread if engine == ONE_THREAD else None
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), prepare) as process:
        return process.submit(function, *args).result()


def _use_one_thread() -> None:
    os.environ["TOWPATH_THREADS"] = "1"

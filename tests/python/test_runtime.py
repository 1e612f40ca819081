"""Threads, forks and signals."""

import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import threadpoolctl

import towpath
from comparison import assert_identical
from interpreter import run_python
from resetting import buffers_at_rest
from towpath import _engine
from towpath.rules import engine
from towpath.rules.callbacks.segments.caching import cached_property

PRELUDE = """
    import os, warnings, towpath, numpy as np, pandas as pd
    def our_threads():
        names = [open(f"/proc/self/task/{t}/comm").read() for t in os.listdir("/proc/self/task")]
        return names.count("towpath-worker\\n")
    frame = pd.DataFrame({"k": np.arange(400_000) * 7 % 1000, "v": np.arange(400_000) / 3})
    def group():
        return frame.groupby("k")["v"].sum()
    expected = group()
"""


def test_a_plan_does_not_wait_for_another_threads_property():
    """A child that is forked meanwhile would wait for ever."""
    entered, released, waits = threading.Event(), threading.Event(), []

    class Owner:
        @cached_property
        def value(self):
            if not entered.is_set():
                entered.set()
                waits.append(released.wait(30))
            return object()

    thread = threading.Thread(target=lambda: Owner().value)
    thread.start()
    entered.wait()
    owner = Owner()
    assert owner.value is owner.value
    released.set()
    thread.join()
    assert waits == [True]


def test_a_forked_child_finishes_its_own_group_by():
    run_python(
        PRELUDE,
        """
        import signal
        def fork(work):
            with warnings.catch_warnings(record=True, action="always") as caught:
                child = os.fork()
            if child == 0:
                signal.alarm(60)
                os._exit(0 if work() else 1)
            assert os.waitpid(child, 0)[1] == 0
            return len(caught)
        def runs_on_threads():
            return group().equals(expected) and our_threads() == 2

        assert len(os.listdir("/proc/self/task")) == 1, "another library's thread hides ours"
        towpath.install(threads=3)
        for _ in range(2):
            assert runs_on_threads()
            assert fork(lambda: runs_on_threads() and fork(runs_on_threads) == 0) == 0
        """,
        OPENBLAS_NUM_THREADS="1",
        JE_ARROW_MALLOC_CONF="background_thread:false",
    )


def test_affinity_and_threadpoolctl_bound_the_workers():
    run_python(
        PRELUDE,
        """
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        towpath.install()
        assert group().equals(expected) and our_threads() == 0
        towpath.install(threads=4)
        import threadpoolctl
        with threadpoolctl.threadpool_limits(2):
            assert group().equals(expected) and our_threads() == 1
        assert group().equals(expected) and our_threads() == 3
        """,
    )


def test_threadpoolctl_sees_the_engine():
    towpath.install(threads=5)
    towpath.install(threads=5)
    [info] = [each for each in threadpoolctl.threadpool_info() if each["user_api"] == "towpath"]
    assert (info["num_threads"], info["version"]) == (5, towpath.__version__)
    with threadpoolctl.threadpool_limits(1, user_api="towpath"):
        assert _engine.get_threads() == 1
    assert _engine.get_threads() == 5


def test_the_interpreter_exits_while_a_daemon_thread_is_in_an_op():
    run_python(
        PRELUDE,
        """
        import threading
        towpath.install(threads=3)
        keys, started = np.random.default_rng(0).random(2_000_000), threading.Event()
        def work():
            while True:
                pd.factorize(keys[: None if started.is_set() else 100_000])
                started.set()
        threading.Thread(target=work, daemon=True).start()
        started.wait()
        """,
    )


def test_concurrent_callers_get_their_own_results():
    def compute(seed):
        random = np.random.default_rng(seed)
        data = pd.DataFrame({"k": random.integers(0, 3000, 5000), "v": random.random(5000)})
        data["s"] = data["k"].astype(str)
        return [data.groupby("s").sum(), data.merge(data, on="k"), data.sort_values(["s", "v"])]

    expected = list(map(compute, range(8)))
    towpath.install(threads=3, min_rows=0)
    _engine.set_step(256)
    with ThreadPoolExecutor(4) as executor:
        actual = list(executor.map(compute, range(8)))
    towpath.uninstall()
    assert_identical(actual, expected)


def test_an_op_releases_the_gil():
    column = ((np.random.default_rng(0).random(200_000), None),)
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: go.wait() and ran.append(True))
    interval = sys.getswitchinterval()
    other.start()
    # With so long an interval, the other thread runs only if this one lets go.
    sys.setswitchinterval(1000)
    try:
        go.set()
        for _ in range(1000):
            if not ran:
                _engine.factorize(column, False, False, False)
        assert ran
    finally:
        sys.setswitchinterval(interval)
        other.join()


@pytest.mark.parametrize("threads", [1, 3])
def test_ctrl_c_stops_a_long_op(threads):
    def press_during_the_op():
        while _engine.buffer_count() == buffers and not ended.wait(0.001):
            pass
        if not ended.is_set():
            os.kill(os.getpid(), signal.SIGINT)

    # A trillion rows that take no memory, and that no machine finishes reading.
    endless = ((np.broadcast_to(np.int64(1), 10**12), None),)
    towpath.install(threads=threads, min_rows=0)
    buffers, ended = buffers_at_rest(), threading.Event()
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    presser = threading.Thread(target=press_during_the_op)
    presser.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            engine.trend(endless)
    finally:
        ended.set()
        presser.join()
        signal.signal(signal.SIGINT, previous)
    assert _engine.buffer_count() == buffers
    assert pd.Series([1, 2, 3]).groupby([0, 1, 0]).sum().tolist() == [4, 2]


def test_an_interruption_does_not_fall_back_to_stock(monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    towpath.install(min_rows=0)
    data = pd.DataFrame({"k": [2, 1, 2], "v": [1, 2, 3]})
    with monkeypatch.context() as patches:
        patches.setattr(_engine, "factorize", interrupted)
        with pytest.raises(KeyboardInterrupt):
            data.groupby("k").sum()
    assert data.groupby("k").sum()["v"].tolist() == [2, 4]

"""Runs mixed calls from several threads, among forks, Ctrl-C, `install` and `uninstall`.

It fails on a result that differs from stock's, a thread that stalls, or memory that grows.
"""

import argparse
import faulthandler
import gc
import os
import random
import signal
import sys
import threading
import time
import traceback
import warnings
from collections import Counter

from calls import CALLS, inputs, run

import towpath
from bench.measure import memory_status
from comparison import assert_identical, totals
from towpath import _engine
from towpath.rules import tally

THREADS = 3
STALL_SECONDS = 300
CHECKPOINTS = 10
# The larger is past every threshold, and its columns come from the pool.
SMALL_ROWS, LARGE_ROWS = 600, 150_000
LARGE_SHARE = 0.02


class Soak:
    def __init__(self, calls_in_child):
        self.calls_in_child = calls_in_child
        self.names = {rows: inputs(rows) for rows in (SMALL_ROWS, LARGE_ROWS)}
        self.expected = {(call, SMALL_ROWS): run(call, self.names[SMALL_ROWS]) for call in CALLS}
        for call in random.Random(0).sample([c for c in CALLS if "lambda" not in c], 60):
            self.expected[call, LARGE_ROWS] = run(call, self.names[LARGE_ROWS])
        self.cases = [[case for case in self.expected if case[1] == rows] for rows in self.names]
        self.counts, self.may_interrupt = Counter(), False

    def pick(self, generator):
        return generator.choice(self.cases[generator.random() < LARGE_SHARE])

    def check(self, case, result):
        try:
            with towpath.disabled():
                assert_identical(result, self.expected[case])
        except AssertionError as error:
            error.add_note(f"in {case}")
            raise

    def call(self, generator):
        case = self.pick(generator)
        self.check(case, run(case[0], self.names[case[1]]))

    def work(self, generator, until, done):
        try:
            while time.monotonic() < until:
                self.call(generator)
                done["calls"] += 1
        except BaseException:
            traceback.print_exc()
            os._exit(1)

    def on_interrupt(self, *_):
        if self.may_interrupt:
            self.may_interrupt = False
            raise KeyboardInterrupt

    def interrupt(self, generator):
        call, rows = case = generator.choice(self.cases[generator.random() < 0.5])
        timer = threading.Timer(generator.random() / 100, os.kill, (os.getpid(), signal.SIGINT))
        timer.start()
        try:
            self.may_interrupt = True
            result = run(call, self.names[rows])
            self.may_interrupt = False
        except KeyboardInterrupt:
            self.counts["interrupted calls"] += 1
        else:
            self.check(case, result)
        timer.join()

    def fork(self, generator):
        if (child := os.fork()) == 0:
            try:
                signal.alarm(STALL_SECONDS // 2)
                for _ in range(self.calls_in_child):
                    self.call(generator)
            except BaseException:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        assert os.waitpid(child, 0)[1] == 0, "a forked child failed"
        self.counts["forks"] += 1

    def switch(self, generator):
        if generator.random() < 0.5:
            towpath.uninstall()
            self.call(generator)
        isa = generator.choice(_engine.supported_isas())
        towpath.install(threads=generator.choice([1, 2, 7]), min_rows=0, isa=isa)
        _engine.set_step(generator.choice([0, 0, 64, 1024]))
        self.counts["switches"] += 1

    def spell(self, seed, seconds):
        """The main thread disturbs the others, and then waits for them."""
        until, done = time.monotonic() + seconds, [Counter() for _ in range(THREADS)]
        threads = [
            threading.Thread(target=self.work, args=(random.Random(f"{seed} {i}"), until, done[i]))
            for i in range(THREADS)
        ]
        for thread in threads:
            thread.start()
        generator = random.Random(seed)
        while time.monotonic() < until:
            signal.alarm(STALL_SECONDS)
            generator.choices([self.interrupt, self.fork, self.switch], [6, 1, 1])[0](generator)
        for thread in threads:
            thread.join()
        self.counts.update(sum(done, Counter()))


def memory_at_rest():
    gc.collect()
    time.sleep(2.5)  # For the pool to give back what it holds idle.
    return _engine.buffer_count(), sys.getallocatedblocks(), memory_status("VmRSS") >> 20


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=1200)
    parser.add_argument("--sanitized", action="store_true", help="the extension is built with TSan")
    options = parser.parse_args()
    faulthandler.enable()
    faulthandler.register(signal.SIGALRM, chain=True)
    warnings.simplefilter("ignore", DeprecationWarning)  # Of forking with threads.
    # TSan cannot follow the threads of a child whose parent had several.
    soak = Soak(calls_in_child=0 if options.sanitized else 3)
    signal.signal(signal.SIGINT, soak.on_interrupt)
    towpath.install(min_rows=0)

    print("engine's buffers, Python's blocks, resident MiB")
    checkpoints = []
    for seed in range(CHECKPOINTS):
        soak.spell(seed, options.seconds / CHECKPOINTS)
        checkpoints.append(memory_at_rest())
        print(*checkpoints[-1], flush=True)
    steps, reasons = totals()
    print({**soak.counts, "fast steps": steps.total()})

    assert all(soak.counts[kind] for kind in ["calls", "interrupted calls", "forks", "switches"])
    assert steps.total() > soak.counts["calls"]
    assert not [reason for reason in reasons if reason.startswith(tally.UNEXPECTED)], reasons
    # Caches fill during the first half.
    middle, last = checkpoints[CHECKPOINTS // 2 - 1], checkpoints[-1]
    assert last[0] <= middle[0], "the engine's buffers leak"
    assert last[1] <= middle[1] * 1.01, "Python objects leak"
    assert options.sanitized or last[2] <= middle[2] * 1.1, "the resident size grows"


if __name__ == "__main__":
    main()

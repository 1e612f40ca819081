"""The workers of joblib and of PyTorch's DataLoader, from programs of their own."""

import os
import textwrap
from pathlib import Path

import pytest

from limited import launch

THREADS = 4 * len(os.sched_getaffinity(0))
LAUNCHER = ["-m", "towpath", f"--threads={THREADS}"]
PRELUDE = f"""
import os, towpath, worker_jobs as jobs
THREADS = {THREADS}
def install():
    towpath.install(min_rows=0, threads=THREADS)
"""


def run(source, *launcher, **variables):
    path = str(Path(__file__).parents[1] / "python")
    done = launch(*launcher, "-c", PRELUDE + textwrap.dedent(source), PYTHONPATH=path, **variables)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize("backend", ["loky", "multiprocessing"])
def test_joblib_workers_follow_the_launcher_and_the_switch(backend, tmp_path):
    source = f"""
        from joblib import Parallel, delayed
        def twice(job, *arguments):
            return Parallel(2, {backend!r})(delayed(job)(*arguments) for _ in range(2))

        launched = twice(jobs.group)
        assert twice(jobs.threads_among, {str(tmp_path)!r}, 2) == [THREADS // 2] * 2
        towpath.uninstall()  # loky still has those workers, and must not use them again.
        assert twice(jobs.is_on) == [False] * 2
        sums, _ = jobs.group()
        del os.environ["TOWPATH_MIN_ROWS"]
        install()
        assert launched == twice(jobs.group) == [(sums, True)] * 2
    """
    assert run(source, *LAUNCHER, TOWPATH_MIN_ROWS="0").stderr == ""


def test_the_memory_limit_covers_all_of_a_loky_worker(disk):
    source = """
        from joblib import Parallel, delayed
        assert Parallel(2)([delayed(jobs.limits)()]) == [(2**26, True, os.getenv("LD_PRELOAD"))]
    """
    assert run(source, *LAUNCHER, "--memory-limit=64M", f"--spill-dir={disk}").stderr == ""


def test_data_loader_workers(tmp_path):
    source = f"""
        from functools import partial
        from operator import call
        from torch.utils.data import DataLoader
        def load(method, *tasks):
            options = dict(num_workers=len(tasks), multiprocessing_context=method)
            return list(DataLoader(tasks, batch_size=None, collate_fn=call, **options))

        [(sums, ran_fast)] = load("fork", jobs.group)
        assert not ran_fast
        install()
        assert load("fork", jobs.group) == load("spawn", jobs.group) == [(sums, True)]
        share = partial(jobs.threads_among, {str(tmp_path)!r}, 2)
        assert load("fork", share, share) == [THREADS // 2] * 2

        import numpy as np, pandas as pd, torch
        class Days(torch.utils.data.Dataset):
            sales = pd.DataFrame({{"day": np.arange(200_000) % 4, "x": np.arange(200_000) / 7}})
            def __len__(self):
                return 4
            def __getitem__(self, day):
                return torch.from_numpy(np.array(self.sales.groupby("day")["x"].cumsum()[day::4]))
        fast = torch.cat(list(DataLoader(Days(), batch_size=2, num_workers=2)))
        towpath.uninstall()
        assert load("fork", jobs.is_on) == [False]
        assert torch.equal(fast, torch.cat(list(DataLoader(Days(), batch_size=2, num_workers=2))))
    """
    run(source)

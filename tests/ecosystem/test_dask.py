"""`towpath.dask.Plugin`, on a real cluster of processes that listens only on loopback."""

import contextlib
import os
import signal
import subprocess
import time

import dask
import dask.dataframe as dd
import numpy as np
import pytest
from distributed import Client, LocalCluster
from work import tables

import towpath
import worker_jobs as jobs
from comparison import assert_identical
from doc_blocks import block_with

Plugin = towpath.dask.Plugin
THREADS = 12 * len(os.sched_getaffinity(0))


@contextlib.contextmanager
def start_cluster(folder, **options):
    settings = {"dataframe.shuffle.method": "p2p", "temporary-directory": str(folder)}
    addresses = {
        "host": "127.0.0.1",
        "protocol": "tcp",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        dask.config.set(settings),
        LocalCluster(n_workers=2, threads_per_worker=2, **addresses, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with start_cluster(tmp_path_factory.mktemp("cluster")) as client:
        yield client


@pytest.fixture
def client(cluster):
    yield cluster
    with contextlib.suppress(ValueError):  # The test may have removed it.
        cluster.unregister_worker_plugin("towpath")


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parquet")
    for name, table, parts in zip(["sales", "shops"], tables(), [4, 2], strict=True):
        dd.from_pandas(table, parts).to_parquet(folder / name, compute_kwargs={"scheduler": "sync"})
    return folder


def run_job(files, half_way=lambda part: part):
    sales, shops = (dd.read_parquet(files / name) for name in ("sales", "shops"))
    merged = sales.merge(shops, on="shop", broadcast=False)
    merged = merged.map_partitions(half_way, meta=merged._meta)
    groups = merged.groupby(["shop", "day"]).agg({"amount": ["sum", "mean"]}, split_out=3)
    assert "P2P" in groups.optimize(fuse=False).expr.tree_repr()
    ordered = merged.sort_values(["amount", "number"])
    return dask.compute(groups, ordered, sales.shuffle("shop"))


@pytest.fixture(scope="module")
def expected(cluster, files):
    assert not any(cluster.run(jobs.is_on).values())
    return run_job(files)


def everywhere(client, job):
    return list(client.run(job).values())


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_job_gives_the_same_bits_and_runs_fast_on_every_worker(expected, client, files):
    client.register_plugin(Plugin(min_rows=0))
    assert_identical(run_job(files), expected)
    workers = everywhere(client, towpath.stats)
    assert all(stats["DataFrame.merge"].fast for stats in workers)
    for call in ("DataFrame.sort_values", "SeriesGroupBy.sum"):
        assert any(call in stats and stats[call].fast for stats in workers), call


def test_a_job_survives_a_worker_that_is_killed_half_way(expected, client, files, tmp_path):
    def kill_once(part, partition_info):
        if partition_info["number"] == 2:
            with contextlib.suppress(FileExistsError):
                (tmp_path / "killed").touch(exist_ok=False)
                os.kill(os.getpid(), signal.SIGKILL)
        return part

    client.register_plugin(Plugin(min_rows=0, threads=THREADS))
    before = set(everywhere(client, os.getpid))
    assert_identical(run_job(files, kill_once), expected)
    client.wait_for_workers(2, timeout=60)
    assert len(set(everywhere(client, os.getpid)) - before) == 1
    eventually(lambda: everywhere(client, jobs.is_on) == [True] * 2)
    assert [ran_fast for _, ran_fast in everywhere(client, jobs.group)] == [True] * 2
    eventually(lambda: everywhere(client, jobs.threads) == [THREADS // 4] * 2)


def test_a_late_worker_is_switched_on_and_takes_its_share(client):
    client.register_plugin(Plugin(threads=THREADS))
    for count in (2, 3, 2):
        client.cluster.scale(count)
        eventually(lambda count=count: len(client.nthreads()) == count)
        eventually(lambda count=count: everywhere(client, jobs.is_on) == [True] * count)
        eventually(
            lambda count=count: set(everywhere(client, jobs.threads)) == {THREADS // 2 // count}
        )


def test_tasks_use_the_pool_until_the_plugin_is_removed(client):
    def pooled():
        before = towpath._engine.pool_usage()[0]
        held = np.ones(2**19), b"." * 2**22
        return (towpath._engine.pool_usage()[0] - before) // len(held[1])

    client.register_plugin(Plugin())
    assert client.submit(pooled, pure=False).result() == 2
    client.unregister_worker_plugin("towpath")
    assert everywhere(client, jobs.is_on) == [False] * 2
    assert client.submit(pooled, pure=False).result() == 0


def test_bad_options_are_named(client):
    with pytest.raises(TypeError, match="thread"):
        Plugin(thread=2)
    with pytest.raises(ValueError, match="threads must be from 1"):
        client.register_plugin(Plugin(threads=0))
    assert everywhere(client, jobs.is_on) == [False] * 2


def test_a_worker_without_towpath_is_named_and_keeps_working(client, plain_python, tmp_path):
    client.register_plugin(Plugin())
    command = [plain_python, "-m", "dask", "worker", client.scheduler.address, "--name=plain"]
    command += ["--host=127.0.0.1", "--dashboard-address=127.0.0.1:0", "--no-dashboard"]
    command += ["--no-nanny", "--nthreads=1", f"--local-directory={tmp_path}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as worker:
        try:
            client.wait_for_workers(3, timeout=60)
            assert client.submit(abs, -1, workers=["plain"]).result() == 1
            with pytest.raises(ImportError, match=f"cannot import towpath.*{plain_python}"):
                client.register_plugin(Plugin())
        finally:
            worker.kill()
            eventually(lambda: len(client.nthreads()) == 2)
        assert "cannot import towpath" in worker.stderr.read()


def test_the_documented_example(client):
    example = block_with("ecosystem.md", "register_plugin").text
    start, end = example.replace("tcp://scheduler:8786", client.scheduler.address).split("...\n")
    assert "scheduler:" not in start
    names = {}
    exec(start, names)
    with names["client"]:
        assert all(everywhere(client, jobs.is_on))
        exec(end, names)
    assert not any(everywhere(client, jobs.is_on))


def test_workers_in_the_program_s_own_process_leave_it_as_it_was(tmp_path):
    towpath.install(threads=5)
    with start_cluster(tmp_path, processes=False) as client:
        client.register_plugin(Plugin(threads=THREADS))
        assert jobs.threads() == THREADS // 4
    assert (towpath.is_installed(), jobs.threads()) == (True, 5)

"""The workers that `multiprocessing` starts. Those of other libraries are in tests/ecosystem."""

import os
import sys
import textwrap
import venv
from pathlib import Path

import pytest

from limited import launch

PRELUDE = """
import multiprocessing, os, subprocess, sys, time
from concurrent.futures import ProcessPoolExecutor
import towpath, worker_jobs as jobs

def ask(job, *arguments):
    with context.Pool(1) as pool:
        return pool.apply_async(job, arguments).get(100)
"""
THREADS = 12 * len(os.sched_getaffinity(0))

each_method = pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])


def run(method, source, *launcher, **variables):
    program = f"{PRELUDE}context = multiprocessing.get_context({method!r})\n"
    program += textwrap.dedent(source)
    done = launch(*launcher, "-c", program, PYTHONPATH=str(Path(__file__).parent), **variables)
    assert done.returncode == 0, done.stderr
    return done


@each_method
def test_workers_follow_the_switch_and_its_options(method):
    source = """
        assert not ask(jobs.is_on)  # A fork server now runs, and knows nothing of what follows.
        towpath.install(min_rows=0, threads=3, isa="baseline")
        with ProcessPoolExecutor(1, context) as executor:
            sums, ran_fast = executor.submit(jobs.group).result()
            assert executor.submit(towpath._engine.get_isa).result() == "baseline"
        assert ask(jobs.threads) == 3
        towpath.install(threads=5)
        assert ask(jobs.threads) == 5
        towpath.uninstall()
        assert not ask(jobs.is_on)
        assert ran_fast and jobs.group() == (sums, False)
    """
    assert run(method, source).stderr == ""


@each_method
def test_workers_share_the_cores_while_they_live(method, tmp_path):
    source = f"""
        def share(folder, count):
            with context.Pool(count) as pool:
                return pool.starmap(jobs.threads_among, [(folder, count)] * count, 1)
        assert share({str(tmp_path / "a")!r}, 3) == [{THREADS // 3}] * 3
        assert jobs.threads() == {THREADS}

        sleeper = context.Process(target=time.sleep, args=[100], daemon=True)
        sleeper.start()
        with context.Pool(1) as pool:
            def reaches(count):
                waits = (time.sleep(0.01) for _ in range(5000))
                return any(pool.apply(jobs.threads) == count for _ in waits)
            assert reaches({THREADS // 2})
            sleeper.kill()
            assert reaches({THREADS})

        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
        del os.environ["TOWPATH_THREADS"]
        towpath.install()
        if context.get_start_method() != "forkserver":  # Its workers have the server's affinity.
            assert ask(jobs.threads) == len(os.sched_getaffinity(0))
            assert share({str(tmp_path / "b")!r}, 3) == [1] * 3
    """
    run(method, source, "-m", "towpath", f"--threads={THREADS}")


def test_workers_of_workers_are_accelerated():
    inner = """if True:
        import multiprocessing, worker_jobs
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            assert pool.apply(worker_jobs.threads) == 3
    """
    source = f"""
        towpath.install(threads=3)
        with ProcessPoolExecutor(1, context) as executor:
            executor.submit(exec, {inner!r}, {{}}).result()
    """
    run("spawn", source)


def test_other_subprocesses_see_no_change():
    source = """
        import multiprocessing.spawn, multiprocessing.util
        def observe():
            report = "import os, sys; print(sorted(os.environ.items()), sorted(sys.modules))"
            return subprocess.check_output([sys.executable, "-c", report])
        def functions():
            return {**vars(multiprocessing.spawn), **vars(multiprocessing.util)}
        before, stock = observe(), functions()
        towpath.install(threads=3)
        towpath.install(threads=3)
        assert observe() == before and functions() != stock
        towpath.uninstall()
        assert functions() == stock
    """
    run("spawn", source)


def test_an_interpreter_without_towpath_runs_in_stock(tmp_path):
    venv.create(tmp_path, symlinks=True)
    source = f"""
        towpath.install()
        sys.path.remove(os.path.dirname(towpath.__path__[0]))
        context.set_executable({str(tmp_path / "bin" / "python")!r})
        assert ask(eval, "__import__('sys').prefix") != {sys.prefix!r}
        assert not ask(jobs.is_on)
    """
    assert run("spawn", source).stderr == ""


def test_a_worker_that_cannot_take_the_options_says_so_and_runs(disk):
    source = f"""
        os.mkdir(folder := {disk + "/gone"!r})
        towpath.install(memory_limit="64M", spill_dir=folder)
        os.rmdir(folder)
        assert not ask(jobs.is_on)
    """
    assert "a worker cannot take its parent's options (spill_dir" in run("spawn", source).stderr


@pytest.mark.parametrize("method", ["forkserver", "spawn"])
def test_the_limit_covers_all_of_a_worker_and_none_of_its_subprocesses(method, disk):
    source = "assert ask(jobs.limits) == (2**26, True, os.environ.get('LD_PRELOAD'))"
    done = run(method, source, "-m", "towpath", "--memory-limit=64M", f"--spill-dir={disk}")
    assert done.stderr == ""


def test_a_worker_that_reuses_our_descriptor_keeps_its_file(tmp_path):
    source = f"""
        towpath.install()
        if not os.fork():
            os.closerange(3, 100)
            files = [os.open({str(tmp_path)!r}, os.O_RDONLY) for _ in range(20)]
            if not os.fork():
                os._exit(any(os.fstat(file) != os.fstat(files[0]) for file in files))
            os._exit(bool(os.wait()[1]))
        assert os.wait()[1] == 0
    """
    run("fork", source)

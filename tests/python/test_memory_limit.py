"""The options of the memory limit, what it covers, and its reports."""

import os
import re
import shutil
from pathlib import Path

import pytest

import towpath
from limited import PRELUDE, attempt, launch, succeed
from towpath.memory import limit

MIB = 2**20
HAS_SHIM = "print('_shim' in open('/proc/self/maps').read())"


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("4G", 2**32),
        (" 512 mb", 2**29),
        ("1.5GiB", 3 * 2**29),
        (".5t", 2**39),
        ("2048K", 2**21),
        ("3000000", 3_000_000),
        ("3000000B", 3_000_000),
        (2**30, 2**30),
    ],
)
def test_sizes(text, size):
    assert limit.parse_size("limit", text) == size


def test_auto_leaves_some_of_the_machine():
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    assert 0 < limit.parse_size("limit", "Auto") <= machine * 3 // 4


@pytest.mark.parametrize(
    "bad",
    ["", "lots", "0", "4", "-1G", "1X", "1e9", "nan", "1GG", "\u0664G", "9" * 400, "2000000T"],
)
def test_a_bad_limit_is_refused_by_name(bad):
    with pytest.raises(ValueError, match=r"^memory_limit must be"):
        towpath.install(memory_limit=bad)
    assert not towpath.is_installed()


@pytest.mark.parametrize(
    "options", [{"memory_limit": True}, {"memory_limit": 1e9}, {"spill_dir": 3}]
)
def test_a_wrong_type_is_refused_by_name(options):
    with pytest.raises(TypeError, match=rf"^{next(iter(options))} must be"):
        towpath.install(**options)


@pytest.mark.parametrize(
    ("folder", "reason"),
    [
        ("/dev/shm", "tmpfs, which is itself held in RAM"),
        ("/no/such", "No such file"),
        (__file__, "Not a directory"),
        ("", "No such file"),
        ("a\0b", "null"),
        ("x" * 5000, "too long"),
    ],
    ids=lambda text: text[-12:].strip("\0"),
)
def test_a_bad_folder_is_refused_by_name(folder, reason):
    with pytest.raises(
        ValueError, match=f"^spill_dir cannot be {re.escape(repr(folder))}: .*{reason}"
    ):
        towpath.install(memory_limit="8G", spill_dir=folder)
    assert towpath.memory_stats().limit is None


@pytest.mark.parametrize(
    ("words", "variables", "message"),
    [
        (["--memory-limit", "lots"], {}, "--memory-limit must be a size"),
        (["--memory-limit="], {}, "--memory-limit must be a size"),
        ([], {"TOWPATH_MEMORY_LIMIT": "5"}, "TOWPATH_MEMORY_LIMIT must be from 1M"),
        (["--memory-limit=1G", "--spill-dir", "/dev/shm"], {}, "--spill-dir cannot be '/dev/shm'"),
        (["--spill-dir", "/no/such"], {}, "--spill-dir cannot be '/no/such'"),
        (["--memory-limit=1G"], {"TOWPATH_SPILL_DIR": "/no"}, "TOWPATH_SPILL_DIR cannot be '/no'"),
    ],
)
def test_the_launcher_refuses_at_the_start(words, variables, message):
    done = launch("-m", "towpath", *words, "-c", "print('ran')", **variables)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith(f"towpath: {message}")


def test_the_default_folder_is_on_a_disk(disk):
    program = "import towpath; print(towpath.memory_stats().spill_dir)"
    for temporary, expected in (disk, disk), ("/dev/shm", "/var/tmp"):
        done = launch("-m", "towpath", "-c", program, TOWPATH_MEMORY_LIMIT="1G", TMPDIR=temporary)
        assert done.stdout == f"{expected}\n"


def test_nothing_is_preloaded_without_a_limit():
    assert launch("-m", "towpath", "-c", HAS_SHIM).stdout == "False\n"


@pytest.mark.parametrize("own", [None, "libm.so.6"])
def test_other_programs_do_not_inherit_the_shim(disk, own):
    program = f"""
    {HAS_SHIM}
    sys.stdout.flush()
    os.system("grep -c _shim /proc/self/maps; echo ${{LD_PRELOAD-none}}; env | grep -c ^_TOWPATH")
    """
    done = succeed(program, disk, **({"LD_PRELOAD": own} if own else {}))
    assert done.stdout.split() == ["True", "0", own or "none", "0"]


def test_a_package_whose_path_has_a_space(disk, tmp_path, monkeypatch):
    shutil.copytree(Path(towpath.__file__).parent, tmp_path / "a b:c" / "towpath")
    monkeypatch.chdir(tmp_path / "a b:c")
    done = succeed(f"{HAS_SHIM}; assert 'a b:c' in towpath.__file__", disk)
    assert (done.stdout, done.stderr) == ("True\n", "")


def test_the_program_sees_what_it_would_without_a_limit(disk, tmp_path):
    (script := tmp_path / "show.py").write_text(
        "import sys; print(sys.argv, sys.path, sys.flags, sys.executable, __file__); sys.exit(7)"
    )
    plain, limited = (
        launch("-O", "-m", "towpath", *options, script, "--memory-limit", "")
        for options in ([], ["--memory-limit=1G", "--spill-dir", disk])
    )
    assert (limited.returncode, limited.stdout, limited.stderr) == (7, plain.stdout, "")


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_workers_are_limited_too(disk, tmp_path, method):
    (script := tmp_path / "workers.py").write_text(f"""
import multiprocessing, numpy as np, towpath

def work(number):
    data = np.full(2**23, number)
    return int(data.sum()), towpath.as_buffer(data).spill(), towpath.memory_stats().limit

if __name__ == "__main__":
    with multiprocessing.get_context({method!r}).Pool(1) as pool:
        print(pool.map(work, [1, 2]))
""")
    done = launch("-m", "towpath", "--memory-limit=64M", "--spill-dir", disk, script)
    assert (done.stdout, done.stderr) == (f"{[(n * 2**23, True, 2**26) for n in (1, 2)]}\n", "")


KINDS = {
    "NumPy": "[np.full(MIB, n) for n in range(30)]",
    "small arrays": "[np.full(5000, n) for n in range(6000)]",
    "a growing array": "np.fromiter((bytes(4000) for _ in range(60_000)), 'S4000')",
    "Arrow": "[pa.repeat('abcdefghijkl', MIB) for _ in range(15)]",
    "hash tables": "[table_of(np.arange(2 * MIB)) for _ in range(4)]",
    "small objects": "[bytes(400) + b'.' for _ in range(550_000)]",
    "larger objects": "['x' * (600 + n % 3000) for n in range(120_000)]",
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_launcher_covers_every_kind_in_any_thread(disk, kind):
    program = f"""
    import pandas as pd, pyarrow as pa
    from concurrent.futures import ThreadPoolExecutor

    def table_of(keys):
        table = pd._libs.hashtable.Int64HashTable()
        table.map_locations(keys)
        return table

    before = towpath.memory_stats()
    kept = ThreadPoolExecutor().submit(lambda: {KINDS[kind]}).result()
    eventually(lambda: towpath.memory_stats().resident < 128 * MIB * 1.25)
    after = towpath.memory_stats()
    assert after.spilled > 100 * MIB and after.spillable >= after.spilled, after
    assert after.resident - after.cached < before.resident - before.cached + 32 * MIB, after
    """
    succeed(program, disk, "128M")


def test_install_covers_what_it_can_and_says_what_it_does_not(disk):
    program = f"""{PRELUDE}
for _ in range(2):
    towpath.install(memory_limit="64M", spill_dir={disk!r})
arrays = [np.full(size, 3) for size in [MIB] * 10 + [5000] * 2000]
objects = [bytes(400) + b'.' for _ in range(200_000)]
arrays[-1].resize(MIB, refcheck=False)
eventually(lambda: towpath.memory_stats().spilled > 150 * MIB)
towpath.uninstall()
assert type(towpath.as_buffer(b"")) is towpath.Buffer
assert all((array[:5000] == 3).all() for array in arrays) and not arrays[-1][5000:].any()
before = towpath.memory_stats().spillable
fresh = np.ones(10 * MIB)
assert towpath.memory_stats().spillable <= before
"""
    done = launch("-c", program)
    assert done.returncode == 0, done.stderr
    (notice,) = done.stderr.splitlines()
    assert "but not Arrow" in notice


JOB = """
import hashlib, numpy as np, pandas as pd
rng, rows = np.random.default_rng(0), 1_000_000
text = pd.Series(rng.integers(0, rows // 3, rows)).astype("str")
df = pd.DataFrame({"key": "k" + text, "id": rng.integers(0, rows, rows), "x": rng.random(rows)})
df = df[df.x > 0.1].drop_duplicates(["id", "key"])
df = df.merge(df.groupby("key", as_index=False).x.sum(), on="key").sort_values(["key", "id"])
print(hashlib.sha256(df.to_csv().encode()).hexdigest())
"""


def test_a_job_gives_stocks_answer(disk):
    done = succeed(JOB + "assert towpath.memory_stats().spilled > 0", disk, "96M")
    assert done.stdout == launch("-c", JOB).stdout


@pytest.mark.parametrize("action", ["default", "error"])
def test_one_warning_names_the_call_that_thrashes(disk, action):
    program = """
    import pandas as pd, warnings
    series, shown, show = pd.Series(np.zeros(12 * MIB) * 1), [], warnings.showwarning
    warnings.showwarning = lambda *details: shown.append(show(*details))
    with towpath.disabled():
        deadline = time.monotonic() + 60
        while not shown and time.monotonic() < deadline:
            series.take(np.random.randint(0, len(series), 500))
    """
    done = attempt(program, disk, PYTHONWARNINGS=action)
    assert done.returncode == 0, done.stderr
    assert re.findall(r"<string>:\d+: ThrashingWarning: (\S+) is thr", done.stderr) == [
        "Series.take"
    ]


def test_thrashing_is_reported_while_the_gil_is_held(disk):
    program = """
    import itertools, mmap, operator, tempfile
    zeros = memoryview(np.zeros(12 * MIB, np.int64) * 1)
    rows = itertools.cycle(np.random.randint(0, len(zeros), 10_000).tolist())
    errors = tempfile.TemporaryFile()
    errors.truncate(4096)
    os.dup2(errors.fileno(), 2)
    text = mmap.mmap(errors.fileno(), 4096)
    # No bytecode runs until there is some text.
    any(map(operator.or_, map(zeros.__getitem__, rows), map(text.__getitem__, itertools.repeat(0))))
    print(text.readline().decode())
    """
    assert succeed(program, disk).stdout.startswith("towpath: a call is thrashing")


def test_data_still_spills_after_a_change_of_folder(disk):
    program = """
    kept = []
    for number in range(10):
        kept.append(spillable(4 * MIB, number))
        os.mkdir(folder := f"{os.environ['TOWPATH_SPILL_DIR']}/{number}")
        towpath.install(spill_dir=folder)
        kept[-1][1][:] += 1
        assert kept[-1][0].spill() or number >= 4  # Then it runs out of files.
    if (child := os.fork()) == 0:
        os._exit(not all((data == n + 1).all() for n, (_, data) in enumerate(kept)))
    assert os.waitpid(child, 0)[1] == 0
    """
    succeed(program, disk, "256M")


def test_what_is_written_after_a_fork_does_not_count_as_spilled(disk):
    program = """
    buffer, data = spillable(32 * MIB)
    assert buffer.spill()
    if (child := os.fork()) == 0:
        os._exit(0)
    os.waitpid(child, 0)
    before = towpath.memory_stats().spilled
    data += 1
    assert not buffer.spill()
    assert towpath.memory_stats().spilled <= before - 32 * MIB
    """
    succeed(program, disk, "1G")

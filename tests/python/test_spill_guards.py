"""What must hold however memory is spilled. Each test is also run with its guard undone."""

import os
import signal

import pytest

from limited import attempt, succeed

RACE = """
buffer, data = spillable(8 * MIB, 0)
counters, rounds, spills = data.view(np.int64)[::512], 0, 0

def evict():
    global spills
    while spills < 20:
        buffer.spill()
        others = [np.ones(MIB) for _ in range(3)]  # So that the evictor has work too.
        spills += 1

(evictor := threading.Thread(target=evict)).start()
while evictor.is_alive():
    counters += 1
    rounds += 1
buffer.spill()
assert spills == 20 and (counters == rounds).all(), "lost writes"
"""

FORK = """
import signal
buffer, data = spillable(8 * MIB)
objects = [[number] for number in range(100_000)]
assert buffer.spill()
(to_child, from_parent), (to_parent, from_child) = os.pipe(), os.pipe()
if (child := os.fork()) == 0:
    signal.alarm(60)  # Without the guard, its objects are overwritten as it runs.
    data[: 4 * MIB] = 2
    fresh = np.full(MIB, 5.0)
    os.write(from_child, b".")
    os.read(to_child, 1)
    buffer.spill()
    is_own = (data[: 4 * MIB] == 2).all() and (data[4 * MIB :] == 1).all() and (fresh == 5).all()
    os._exit(0 if is_own and objects[-1] == [99_999] else 3)
os.close(from_child)
os.read(to_parent, 1)
data[4 * MIB :] = 3
buffer.spill()
is_own = (data[: 4 * MIB] == 1).all() and (data[4 * MIB :] == 3).all()
del buffer, data, objects  # The child still needs what these held.
fresh = [np.full(MIB, 7.0) for _ in range(12)]
os.write(from_parent, b".")
status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
assert is_own and status == 0, "saw the other's writes"
"""

# To a file, this limit is a full disk: a page past it is SIGBUS.
FILL_THE_DISK = """
import pandas as pd
kept = np.arange(2 * MIB)
(file,) = spill_files()
resource.setrlimit(resource.RLIMIT_FSIZE, (os.stat(file).st_size + 32 * MIB,) * 2)
"""

MANY_BUFFERS = """
before = len(os.listdir("/proc/self/fd"))
buffers = [towpath.as_buffer(n.to_bytes(4) * 2000, copy=True) for n in range(10_000)]
assert all(buffer.spill() for buffer in buffers[::500])
assert len(os.listdir("/proc/self/fd")) < before + 3, "many descriptors"
assert all(bytes(buffer) == n.to_bytes(4) * 2000 for n, buffer in enumerate(buffers))
with open("/proc/self/maps") as maps:
    assert sum("(deleted)" in line for line in maps) < 200
"""

KILLED = """
buffer, _ = spillable(8 * MIB)
assert buffer.spill()
os.kill(os.getpid(), 9)
"""

ARROW = """
import pandas as pd, pyarrow as pa
column = pd.Series(np.arange(4 * MIB))
shared = pa.array(column.to_numpy())
buffer = towpath.as_buffer(column.to_numpy())
assert shared.buffers()[1].address == buffer.ptr and buffer.spill() and buffer.is_spilled
assert shared.sum().as_py() == sum(range(4 * MIB)), "wrong values"
"""


@pytest.mark.parametrize(
    ("program", "guard", "failure"),
    [
        (RACE, "copy", "lost writes"),
        (MANY_BUFFERS, "descriptors", "many descriptors"),
        (ARROW, "forget", "wrong values"),
    ],
    ids=["a writer races eviction", "10,000 buffers", "Arrow shares a spilled column"],
)
def test_with_and_without_the_guard(disk, program, guard, failure):
    succeed(program, disk, "160M")
    assert f"AssertionError: {failure}" in attempt(program, disk, "160M", sabotage=guard).stderr


@pytest.mark.parametrize("limit", ["16M", "1G"])
def test_neither_side_of_a_fork_sees_the_others_writes(disk, limit):
    succeed(FORK, disk, limit)


def test_without_the_guard_a_fork_shares_writes(disk):
    assert "saw the other's writes" in attempt(FORK, disk, "1G", sabotage="fork").stderr


def test_a_child_that_cannot_have_its_own_view_exits(disk):
    program = """
    data = np.ones(40 * MIB)
    with open("/proc/self/statm") as sizes:
        mapped = int(sizes.read().split()[5]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_DATA, (mapped + 100 * MIB,) * 2)
    if (child := os.fork()) == 0:
        data[:] = 2
        os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 1
    assert data.sum() == np.ones(40 * MIB).sum()
    """
    assert "cannot have its own view of spilled memory" in succeed(program, disk).stderr


def test_many_forks_keep_few_files(disk):
    program = """
    kept = []
    for number in range(20):
        kept.append(spillable(3 * MIB, number)[1])
        if (child := os.fork()) == 0:
            os._exit(not all((data == n).all() for n, data in enumerate(kept)))
        assert os.waitpid(child, 0)[1] == 0
    assert len(spill_files()) <= 6
    assert all((data == n).all() for n, data in enumerate(kept))
    """
    succeed(program, disk)


def test_subprocess_is_no_fork(disk):
    program = """
    import subprocess
    buffer, data = spillable(8 * MIB)
    subprocess.run(["true"], check=True)
    os.system("true")
    data[:] = 2
    assert buffer.spill() and len(spill_files()) == 1
    """
    succeed(program, disk)


@pytest.mark.parametrize(
    "request_",
    [
        "np.ones(40 * MIB)",
        "bytearray(200 * MIB)",
        "towpath.as_buffer(np.broadcast_to(1, 40 * MIB), copy=True)",
        "pd.Series(kept).astype('str').str.repeat(30)",
        "[str(number) for number in range(10**8)]",
    ],
)
def test_a_full_disk_is_a_memory_error(disk, request_):
    program = f"""{FILL_THE_DISK}
try:
    {request_}
except MemoryError:
    print("refused", kept.sum() == sum(range(2 * MIB)))
"""
    done = succeed(program, disk)
    assert done.stdout == "refused True\n"
    assert done.stderr.count("the spill file cannot grow") == 1


def test_without_the_guard_a_full_disk_is_sigbus(disk):
    done = attempt(FILL_THE_DISK + "np.ones(40 * MIB)", disk, sabotage="reserve")
    assert done.returncode == -signal.SIGBUS


def test_a_full_disk_under_a_hash_table_is_a_clear_exit(disk):
    done = attempt(FILL_THE_DISK + "pd._libs.hashtable.Int64HashTable().map_locations(kept)", disk)
    assert done.returncode == 1
    assert "memory has run out in code that would crash" in done.stderr


def test_a_disk_that_fails_is_a_clear_exit(disk):
    done = attempt("spillable(8 * MIB)[0].spill()", disk, "1G", sabotage="broken disk")
    assert done.returncode == 1
    assert "could not be written: Input/output error" in done.stderr


@pytest.mark.parametrize(
    ("sabotage", "leaves"), [(None, False), ("no O_TMPFILE", False), ("name", True)]
)
def test_a_killed_process_leaves_no_file(disk, sabotage, leaves):
    assert attempt(KILLED, disk, sabotage=sabotage).returncode == -signal.SIGKILL
    assert bool(os.listdir(disk)) == leaves


def test_the_file_is_private(disk):
    program = """
    (file,) = spill_files()
    assert (os.stat(file).st_mode & 0o777, os.stat(file).st_nlink) == (0o600, 0)
    assert not os.get_inheritable(int(os.path.basename(file)))
    """
    succeed(program, disk)


def test_a_file_that_takes_the_descriptors_number_is_left_alone(disk, tmp_path):
    (own := tmp_path / "own").write_bytes(b"x" * 2**25)
    program = f"""
    buffer, data = spillable(8 * MIB)
    buffer.spill()
    (file,) = spill_files()
    os.dup2(os.open({str(own)!r}, os.O_RDWR), int(os.path.basename(file)))
    assert (data == 1).all()
    del buffer, data
    try:
        spillable(64 * MIB)
    except MemoryError:
        print("refused")
    """
    assert succeed(program, disk, "1G").stdout == "refused\n"
    assert own.read_bytes() == b"x" * 2**25

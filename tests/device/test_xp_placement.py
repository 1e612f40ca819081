"""Where `towpath.xp` puts arrays, which it refuses to mix, and what goes through the host."""

import copy
import gc
import pickle

import numpy as np
import pytest
from card_checks import download, upload, whole_numbers

import towpath
from towpath import DeviceError, _engine, xp
from xp_checks import assert_alike


def test_the_default_device(device, monkeypatch):
    info, on_cpu = xp.__array_namespace_info__(), np.arange(3)
    assert {"cpu", "emulated", device} <= set(info.devices())
    monkeypatch.setenv("TOWPATH_DEVICE", device)
    assert info.default_device() == device
    made = [xp.asarray([1]), xp.array(on_cpu), xp.asarray(2.5), xp.fft.fftfreq(4), xp.tri(2)]
    made += [xp.arange(0, 1, 0.5), xp.linspace(0, 1j, 3), *xp.triu_indices(2)]
    made += [*xp.ix_([0], [1]), xp.mgrid[:2], xp.random.default_rng(0).random(2)]
    made += [xp.hstack([1, made[0]]), xp.r_[made[0], 2]]
    assert {each.device for each in made} == {device}
    assert all(map(xp.isscalar, [made[0][0], made[0].argmax(), xp.median(made[0])]))
    assert xp.full(2, xp.ones((), device="emulated:1")).device == "emulated:1"
    stays = [xp.asarray(towpath.asarray(on_cpu)), xp.asarray(on_cpu, copy=False)]
    stays += [xp.asarray([1], device="cpu"), xp.ones_like(stays[0]), xp.tril(stays[0][None])]
    assert {each.device for each in stays} == {"cpu"}


MIXES = [
    lambda a, b: a + b,
    lambda a, b: xp.add(a, 1, out=b),
    lambda a, b: xp.where(a > 0, a, b),
    lambda a, b: xp.concat([a, b]),
    lambda a, b: a.__setitem__(..., b),
    lambda a, b: a.__setitem__(a >= 0, b),
    lambda a, b: a[b],
    lambda a, b: a[b > 0],
    lambda a, b: xp.take(a, b),
    lambda a, b: a @ b,
    lambda a, b: xp.isin(a, b),
    lambda a, b: xp.sum(b, out=a[0, ...]) if a.device == "cpu" else a * b,
]


@pytest.mark.parametrize("mix", MIXES)
@pytest.mark.parametrize("other", ["cpu", "emulated:1"])
def test_devices_do_not_mix(device, other, mix):
    a, b = xp.arange(3, device=device), xp.arange(3, device=other)
    for pair in ((a, b), (b, a)):
        with pytest.raises(ValueError, match="different devices") as caught:
            mix(*pair)
        assert f"'{device}'" in str(caught.value)
        assert f"'{other}'" in str(caught.value)
    assert a.tolist() == b.tolist() == [0, 1, 2]


def test_an_ndarray_is_on_the_cpu(device):
    x = xp.arange(3, device=device)
    for mix in (lambda: x + np.arange(3), lambda: np.arange(3) + x, lambda: x @ np.arange(3)):
        with pytest.raises(ValueError, match="different devices"):
            mix()


def test_numbers_and_lists_have_no_device(device):
    def compute(xp, x):
        return (
            x + np.float32(2),
            x * towpath.asarray(3) if xp is not np else x * 3,
            [1, 2, 3] - x,
            xp.where([True, False, True], x, [7, 8, 9]),
            xp.concat([x, [4]]),
            xp.clip(x, [1, 1, 1], 1),
            xp.isin(x, [2]),
            xp.repeat(x, [1, 0, 2]),
            xp.searchsorted(x, [1, 5]),
            xp.quantile(x, [0.25, 0.5]),
            xp.dot(x, [1, 2, 3]),
            x @ [1, 2, 3],
        )

    x = np.arange(3)
    assert_alike(download(compute(xp, upload(x, device)), device), compute(np, x))


def test_the_rest_goes_through_the_host_and_is_counted(device, transfers):
    matrix = whole_numbers("float64", (4, 4)) + 9 * np.eye(4)
    x = upload(matrix, device)
    for compute, counts in [
        (lambda xp, x: x @ x, (1, 1)),
        (lambda xp, x: xp.linalg.qr(x), (2, 1)),
        (lambda xp, x: xp.fft.fft(x.T), (1, 1)),
        (lambda xp, x: xp.median(x, 0), (1, 1)),
        (lambda xp, x: xp.histogram(x, np.arange(5.0)), (2, 1)),
        (lambda _, x: np.kron(x, x[0]), (1, 2)),
    ]:
        transfers()
        result = compute(xp, x)
        assert transfers() == counts
        assert_alike(download(result, device), compute(np, matrix))


def test_writes_on_the_host_come_back(device):
    def compute(xp, x):
        out = xp.zeros_like(x)
        assert xp.matmul(x, x, out=out) is out
        np.fill_diagonal(x, -1)
        xp.add.at(x.T, [0, 0, 2], 10)
        x.put([1, 2], [70, 80])
        return x, out

    x = whole_numbers("int64", (3, 3))
    assert_alike(download(compute(xp, upload(x, device)), device), compute(np, x))


def test_copies_on_the_host_cannot_say_what_is_shared(device):
    x = xp.arange(3, device=device)
    with pytest.raises(ValueError, match="shares_memory cannot compare"):
        xp.shares_memory(x, x[1:])


def test_other_spaces(device):
    prefix = "emulated_" if device.startswith("emulated") else ""
    managed, pinned = (xp.arange(3, device=prefix + name) for name in ("managed", "pinned"))
    assert [xp.ones(2, device=x.device).device for x in (managed, pinned)] == [
        prefix + "managed",
        prefix + "pinned",
    ]
    managed += xp.ones(3, dtype="int8", device=device)
    assert ((managed * 2).device, (pinned * 2).device) == (device, "cpu")
    assert managed[[2, 0]].tolist() == [3, 1]


def test_text_and_pickles(device):
    x = xp.arange(6, dtype="int8", device=device).reshape(2, 3).T[1:]
    assert repr(x) == f"Array([[1, 4],\n       [2, 5]], dtype=int8, device={device!r})"
    assert f"{x[0, 1]:.1f}" == "4.0"
    for given in (x, x.astype("bfloat16")):
        for again in (pickle.loads(pickle.dumps(given)), copy.deepcopy(given)):
            assert (again.device, again.dtype) == (device, given.dtype)
            assert again.tolist() == [[1, 4], [2, 5]]


def test_an_item_of_another_makers_memory_is_a_view():
    memory = towpath.Buffer.from_pointer(4096, 32, object(), device="opencl")
    x = towpath.asarray(memory).view("int64")
    assert (x[2].ptr, x[2].device) == (4096 + 16, "opencl")
    for compute in (lambda: x + 1, lambda: x[[0]], lambda: xp.sort(x), lambda: x @ x):
        with pytest.raises(ValueError, match="to the CPU"):
            compute()


def test_operands_come_back_from_a_spill(device, leave_room):
    def make(value):
        return xp.full(1 << 18, value, dtype="complex128", device=device)

    def total(x):
        return xp.sum(x[::4096] + 1).item()

    assert total(make(1)) == 128  # Its kernels need room on a GPU too.
    leave_room(16 << 20)
    arrays = list(map(make, range(6)))
    assert towpath.memory_stats().devices[device].spilled > 0
    assert list(map(total, arrays)) == [64 * i for i in range(1, 7)]


def test_any_call_of_the_driver_may_fail(emulated):
    def work(x):
        places = xp.argsort(x * -1)
        x = xp.cumsum(x[places])
        x[places] = x * 2
        return [xp.sum(x).item(), xp.argmax(x).item(), x[x % 7 == 0].tolist()]

    x = xp.arange(100, device=emulated)
    expected = work(x)
    gc.collect()
    resident = towpath.memory_stats().devices[emulated].resident
    for count in range(1000):
        _engine.fail_emulated_after(count)
        try:
            found = work(x)
        except (DeviceError, MemoryError):
            found = None
        has_failed = _engine.fail_emulated_after(-1) < 0
        assert found in (None, expected)
        assert towpath.memory_stats().devices[emulated].resident == resident
        if not has_failed:
            break
    assert count > 20
    assert found == expected

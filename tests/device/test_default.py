"""`--device`, TOWPATH_DEVICE and `install(device=)`."""

import subprocess
import sys

import pytest

import towpath
from towpath import DeviceError, _engine, devices


@pytest.fixture(autouse=True)
def _without_variable(monkeypatch):
    monkeypatch.delenv("TOWPATH_DEVICE", raising=False)


def test_the_variable_alone_is_enough(device, monkeypatch):
    assert _engine.default_device() == "cpu"
    monkeypatch.setenv("TOWPATH_DEVICE", f"{device}:0")
    assert _engine.default_device() == device
    assert towpath.asarray([1]).device == "cpu"


def test_install_overrides_it_until_uninstall(device, monkeypatch):
    monkeypatch.setenv("TOWPATH_DEVICE", "emulated:1")
    for given, expected in [
        (device, device),
        ("cpu", "cpu"),
        (None, "emulated:1"),
        (device, device),
    ]:
        towpath.install(device=given)
        assert _engine.default_device() == expected
    towpath.uninstall()
    assert _engine.default_device() == "emulated:1"


@pytest.mark.parametrize(
    ("name", "error", "words"),
    [
        ("gpu", ValueError, "must be cpu, cuda, cuda:N or emulated, not 'gpu'"),
        ("managed", ValueError, "not 'managed'"),
        ("opencl", ValueError, "not 'opencl'"),
        ("emulated:7", DeviceError, "cannot use the device 'emulated:7'"),
    ],
)
def test_a_bad_device_changes_nothing(monkeypatch, name, error, words):
    with pytest.raises(error, match=words):
        towpath.install(device=name)
    assert (towpath.is_installed(), _engine.default_device()) == (False, "cpu")
    monkeypatch.setenv("TOWPATH_DEVICE", name)
    for use in (towpath.install, _engine.default_device):
        with pytest.raises(error, match=words):
            use()


def test_a_device_is_a_name():
    with pytest.raises(TypeError, match="device must be a name"):
        towpath.install(device=0)


def launch(*words):
    return subprocess.run([sys.executable, "-m", "towpath", *words], capture_output=True, text=True)


def test_the_option(device):
    code = "import towpath; print(towpath._engine.default_device())"
    assert launch("--device", device, "-c", code).stdout == f"{device}\n"
    for name in ("gpu", ""):
        failed = launch(f"--device={name}", "-c", code)
        assert (failed.returncode, failed.stdout) == (2, "")
        assert failed.stderr.startswith("towpath: --device must be cpu, cuda")


def test_describe(device):
    towpath.install(device=device)
    assert devices.describe() == f"{device} ({_engine.describe_device(device)})"
    towpath.install(device="cpu")
    assert devices.describe().startswith("cpu (cuda: ")

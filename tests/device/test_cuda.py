"""CUDA's side of the driver interface: against NVIDIA's headers, and against a mock libcuda."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import nvidia
import pytest

from interpreter import run_python

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
MOCK = ROOT / "build/mock-cuda"


@pytest.fixture(scope="module")
def mock(tmp_path_factory):
    """The environment in which the mock is libcuda."""
    assert (MOCK / "libcuda.so.1").exists(), "run `make mock-cuda`"
    cache = tmp_path_factory.mktemp("kernels")
    return {"LD_LIBRARY_PATH": str(MOCK), "TOWPATH_CACHE_DIR": str(cache)}


def declarations(folder, *flags, api=lambda text: text):
    """What declarations.c prints, or the compiler's complaint."""
    header = folder / "device/cuda/api.h"
    header.parent.mkdir(parents=True, exist_ok=True)
    header.write_text(api((ROOT / "src/device/cuda/api.h").read_text()))
    wheels = Path(nvidia.__path__[0])
    includes = [f"-I{wheels / name / 'include'}" for name in ("cuda_runtime", "cuda_nvrtc")]
    source, program = HERE / "declarations.c", folder / "declarations"
    command = [os.environ.get("CC", "cc"), f"-I{folder}", *includes, *flags, source, "-o", program]
    built = subprocess.run(command, capture_output=True, text=True)
    return built.stderr if built.returncode else subprocess.check_output([program], text=True)


def test_every_declaration_is_nvidias(tmp_path):
    theirs = declarations(tmp_path)
    assert theirs == declarations(tmp_path, "-DOURS")
    assert "\ncuMemAlloc_v2\n" in theirs


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("X(cuMemAlloc, _v2,", "X(cuMemAlloc, ,"),
        ("(CUdeviceptr *, size_t))", "(CUdeviceptr *, unsigned))"),
        ("MULTIPROCESSOR_COUNT, 16", "MULTIPROCESSOR_COUNT, 15"),
        ("typedef unsigned long long CUdeviceptr", "typedef unsigned CUdeviceptr"),
    ],
)
def test_a_wrong_declaration_is_noticed(tmp_path, right, wrong):
    def api(text):
        assert right in text
        return text.replace(right, wrong)

    assert declarations(tmp_path, api=api) != declarations(tmp_path, "-DOURS", api=api)


def test_the_tests_of_memory_and_exchange_pass_through_it(mock):
    files = [HERE / f"test_{name}.py" for name in ("spaces", "spilling", "exchange")]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *files],
        env=os.environ | mock | {"TOWPATH_TEST_DEVICE": "cuda"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout


def test_each_thread_and_card_gets_its_context_and_is_left_without(mock):
    run_python(
        """
        import ctypes, threading, towpath
        from concurrent.futures import ThreadPoolExecutor
        from types import SimpleNamespace

        cuda = ctypes.CDLL("libcuda.so.1")

        def use(device):
            array = towpath.asarray([1, 2, 3], device=device)
            interface = SimpleNamespace(__cuda_array_interface__=array.__cuda_array_interface__)
            found = towpath.asarray(interface)
            return found.device, found[::-1].tolist(), cuda.mock_cuda_depth()

        devices = ["cuda", "cuda:1"] * 3
        with ThreadPoolExecutor(3) as pool:
            assert list(pool.map(use, devices)) == [(name, [3, 2, 1], 0) for name in devices]

        for count in range(100):
            cuda.mock_cuda_fail_after(ctypes.c_int64(count))
            try:
                assert towpath.asarray([0] * 300 * (count + 1), device="cuda")[::2].tolist()
                break
            except towpath.DeviceError as error:
                assert str(error).startswith("CUDA error 700 in cu"), error
            assert cuda.mock_cuda_depth() == 0
        assert 4 < count < 99
        """,
        **mock,
    )


def test_a_card_that_is_newer_than_the_compiler(mock):
    code = "import towpath; assert towpath.asarray([1, 2], device='cuda')[::-1].tolist() == [2, 1]"
    run_python(code, **mock, MOCK_CUDA_ARCHITECTURE="990")


def test_a_full_card_makes_room_for_a_kernels_code(mock):
    run_python(
        """
        import ctypes, towpath
        from towpath import _engine

        array = towpath.asarray([1, 2], device="cuda")
        cold = _engine.empty_bytes("cuda", 254 << 20)
        assert array[::-1].tolist() == [2, 1]
        assert towpath.memory_stats().devices["cuda"].spilled == cold.nbytes
        assert ctypes.CDLL("libcuda.so.1").mock_cuda_modules() == 1
        """,
        **mock,
        MOCK_CUDA_CODE_BYTES=str(4 << 20),
    )


def test_pandas_uses_it_and_a_forked_child_does_not(mock):
    run_python(
        """
        import os, numpy as np, pandas as pd, towpath

        frame = pd.DataFrame({"key": np.random.default_rng(0).integers(0, 90, 200)}).reset_index()

        def compute():
            return frame.merge(frame, on="key").sort_values(["key", "index_y"]).groupby("key").max()

        expected = compute()
        towpath.install(device="cuda", min_rows=0)
        assert compute().equals(expected)
        steps = towpath.stats()["on_device"].steps
        assert set(steps) == {"factorize", "sort", "join"}
        if (child := os.fork()) == 0:
            is_right = compute().equals(expected) and towpath.stats()["on_device"].steps == steps
            os._exit(not (is_right and towpath.stats()["on_device"].reasons["a forked process"]))
        assert os.waitpid(child, 0)[1] == 0
        """,
        **mock,
    )


def test_a_forked_child_is_told_and_does_no_harm(mock):
    run_python(
        """
        import os, towpath

        array = towpath.asarray([1, 2], device="cuda")
        pinned = array.to_device("pinned")
        if (child := os.fork()) == 0:
            try:
                array.tolist()
            except towpath.DeviceError as error:
                del array, pinned
                os._exit(0 if "'spawn'" in str(error) else 1)
            os._exit(2)
        assert os.waitpid(child, 0)[1] == 0
        assert array.tolist() == [1, 2]
        """,
        **mock,
    )


def start(device, environment, *python_options):
    command = [
        sys.executable,
        *python_options,
        "-m",
        "towpath",
        "--device",
        device,
        "-c",
        "print()",
    ]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith(f"towpath: cannot use the device '{device}': ")
    assert done.stderr.count("\n") == 1
    return done.stderr


@pytest.mark.parametrize(
    ("device", "machine", "complaint"),
    [
        ("cuda", {"MOCK_CUDA_CARDS": "0"}, "CUDA_ERROR_NO_DEVICE"),
        ("cuda:5", {}, "there is no GPU 5: NVIDIA's driver sees 2"),
        ("cuda", {"MOCK_CUDA_VERSION": "11080"}, "is for CUDA 11.8, and towpath needs 12"),
        ("cuda", {"MOCK_CUDA_ARCHITECTURE": "61"}, "is sm_61, and towpath needs sm_70"),
    ],
)
def test_it_stops_at_start_for_an_unusable_gpu(mock, device, machine, complaint):
    assert complaint in start(device, mock | machine)


def test_it_stops_at_start_without_a_driver(tmp_path):
    (tmp_path / "libcuda.so.1").write_bytes(b"")  # It hides any real one.
    assert "NVIDIA's driver is missing" in start("cuda", {"LD_LIBRARY_PATH": str(tmp_path)})


def test_it_stops_at_start_without_nvrtc(mock, tmp_path):
    if any(Path("/usr/local/cuda/lib64").glob("libnvrtc.so.1[23]")):
        pytest.skip("this machine's toolkit has one")
    (tmp_path / "towpath").symlink_to(Path(sysconfig.get_path("platlib")) / "towpath")
    (tmp_path / "libnvrtc.so.12").write_bytes(b"")
    alone = {"PYTHONPATH": str(tmp_path), "LD_LIBRARY_PATH": f"{MOCK}:{tmp_path}"}
    alone |= {"CUDA_HOME": "", "CUDA_PATH": ""}
    assert "pip install 'towpath[cuda]'" in start("cuda", mock | alone, "-S")

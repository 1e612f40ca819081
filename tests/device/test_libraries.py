"""Hand-overs to and from the real CuPy and PyTorch, which only `make test-gpu` runs."""

import gc
import json
import subprocess
import sys

import cupy
import numpy as np
import pytest
import torch

import towpath

VALUES = np.arange(12.0).reshape(3, 4)


def address_of(array):
    return array.data_ptr() if isinstance(array, torch.Tensor) else array.data.ptr


@pytest.mark.parametrize("to", ["cupy", "torch"])
def test_convert_shares_and_pins_until_the_result_goes(device, to):
    array = towpath.asarray(VALUES, device=device).T
    gc.collect()
    pinned = towpath.memory_stats().devices[device].pinned
    assert towpath.explain(array, to).action == "shares"
    theirs = towpath.convert(array, to, copy=False)
    theirs += 1
    assert array.tolist() == theirs.tolist() == (VALUES.T + 1).tolist()
    assert towpath.memory_stats().devices[device].pinned == pinned + array.nbytes
    del theirs
    assert towpath.memory_stats().devices[device].pinned == pinned


def test_torch_gets_a_copy_of_a_reversed_array(device):
    array = towpath.asarray(VALUES, device=device)[::-1]
    assert towpath.explain(array, "torch").action == "copies"
    assert towpath.convert(array, "torch").tolist() == VALUES[::-1].tolist()


def test_the_interface(device):
    array = towpath.asarray(VALUES, device=device)
    for theirs in (cupy.asarray(array), torch.as_tensor(array, device=device)):
        assert (address_of(theirs), theirs.tolist()) == (array.ptr, VALUES.tolist())
        assert towpath.Buffer(theirs).ptr == array.ptr


@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_long_work_on_a_stream_of_theirs_is_waited_for(device, library):
    if library == "cupy":
        on_stream, module = cupy.cuda.Stream(non_blocking=True), cupy
    else:
        on_stream, module = torch.cuda.stream(torch.cuda.Stream()), torch
    with on_stream:
        theirs = module.zeros(1 << 26, **({"device": device} if module is torch else {}))
        for _ in range(200):
            theirs += 1
        ours = towpath.asarray(theirs, copy=False)
    assert (ours.device, ours.ptr) == (device, address_of(theirs))
    assert ours[-2:].tolist() == [200, 200]


def test_the_conformance_suite_finds_no_fault_of_towpaths(device):
    command = [sys.executable, "-m", "towpath.conformance", "towpath", "cupy", "torch"]
    done = subprocess.run([*command, "--device", device, "--json", "-"], stdout=subprocess.PIPE)
    cells = json.loads(done.stdout)["cells"]
    shared = {
        (cell["producer"], cell["consumer"])
        for cell in cells
        if cell["protocol"] == "dlpack-device" and cell["outcome"] == "shared"
    }
    assert len(shared) == 4 * 4 - 1
    assert [cell for cell in cells if (cell["violation"] or {}).get("culprit") == "towpath"] == []

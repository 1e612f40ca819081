"""Compares what `towpath.xp` gives on a device with what NumPy does."""

import numpy as np

import towpath
from towpath import _engine, xp
from xp_checks import assert_alike, outcome


def upload(array, device):
    """With the ndarray's own strides, and its offset from a multiple of the widest item."""
    if array.size == 0:
        return towpath.asarray(array, device=device)
    low, high = np.lib.array_utils.byte_bounds(array)
    padding, first = low % 16, array.__array_interface__["data"][0]
    memory = towpath.Buffer.from_pointer(low, high - low, array, readonly=True)
    padded = np.concatenate([np.zeros(padding, np.uint8), np.frombuffer(memory, np.uint8)])
    on_device = towpath.asarray(padded, device=device)
    return _engine.restride(
        on_device, array.dtype, array.shape, array.strides, padding + first - low
    )


def download(result, device):
    if isinstance(result, tuple | list):
        return [download(each, device) for each in result]
    if type(result) is not towpath.Array:
        return result
    assert result.device == device
    return result.to_device("cpu")


def run(device, compute, *arrays, reads=0, uploads=0):
    """Only so many counts or checks, of 16 bytes at most, may cross to the host meanwhile."""
    moved = [upload(each, device) if type(each) is np.ndarray else each for each in arrays]
    before = np.array(_engine.device_traffic())
    result = outcome(lambda: compute(xp, *moved))
    (up, _), (down, down_bytes) = np.array(_engine.device_traffic()) - before
    assert up <= uploads
    assert down <= reads
    assert down_bytes <= 16 * reads
    return download(result, device)


def check(device, compute, *arrays, zero_signs=True, may_fail=False, **transfers):
    """`compute(namespace, *arrays)` must do on the device what it does in NumPy, and stay there."""
    actual = run(device, compute, *arrays, **transfers)
    expected = outcome(lambda: compute(np, *arrays))
    if isinstance(expected, Exception) and not may_fail:
        raise expected
    assert_alike(actual, expected, zero_signs=zero_signs)
    return expected


def whole_numbers(dtype, shape, seed=0):
    """So small that sums of them are exact in any order."""
    parts = np.random.default_rng(seed).integers(-3, 4, (2, *np.atleast_1d(shape)))
    return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)

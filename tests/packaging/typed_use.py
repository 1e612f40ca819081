"""A user's program, which `mypy --strict` must accept, and which must run.

Strict mode reports an `ignore` that is not needed, so each of those shows that a mistake is caught.
"""

from typing import TYPE_CHECKING, assert_type

import numpy as np

import towpath
from towpath import Array, Buffer, xp


def switch() -> None:
    towpath.install(threads=2, memory_limit=None)
    with towpath.disabled():
        assert_type(towpath.is_installed(), bool)
    for entry in towpath.stats().values():
        assert_type(entry.fast + entry.stock, int)
    assert_type(towpath.memory_stats(), towpath.MemoryStats)
    towpath.uninstall()


def compute() -> Array:
    x = towpath.asarray([[1, 2], [3, 4]], towpath.float32, copy=True)
    x += 1
    x[0] = -x[1]
    assert_type((2 * x @ x.T) ** 2 > x.mT, Array)
    assert_type(divmod(x, 2), tuple[Array, Array])
    assert_type(x.astype(towpath.bool).any(axis=0), Array)
    assert_type(x.reshape(-1).cumsum().argsort(), Array)
    assert_type((x.shape, x.dtype.name, x.flags.c_contiguous), tuple[tuple[int, ...], str, bool])
    assert_type([float(row.max()) for row in x], list[float])
    assert_type(xp.sort(xp.zeros(3, dtype=xp.int8)), Array)
    assert_type(towpath.xp.arange(3), Array)
    assert np.sum(np.asarray(x)) == np.from_dlpack(x).sum()
    assert xp.linalg.det(x) == xp.nansum(0) * xp.pi
    return xp.add(x, xp.sqrt(xp.abs(x)))


def hand_over() -> None:
    table = towpath.table({"a": towpath.from_dlpack(np.arange(3))})
    assert_type((table.num_rows, table.column_names), tuple[int, list[str]])
    assert len(towpath.convert(table, "pandas", copy=None)) == len(table)
    assert towpath.explain(table, "numpy").action == "shares"
    buffer = towpath.as_buffer(b"abc")
    like: towpath.DeviceBufferLike = Buffer.from_pointer(buffer.ptr, buffer.size, buffer)
    assert_type(buffer[1:], Buffer)
    assert bytes(memoryview(buffer)) == b"abc"[: like.size]
    if isinstance(buffer, towpath.SpillableBuffer):
        with buffer.pinned():
            assert_type(buffer.spill(), bool)


if TYPE_CHECKING:
    assert_type(towpath.dask.Plugin(min_rows=0).name, str)

    towpath.instal()  # type: ignore[attr-defined]
    towpath.install(threads="2")  # type: ignore[arg-type]
    towpath.asarray([1]).summ()  # type: ignore[attr-defined]
    towpath.asarray([1]).sum(axes=0)  # type: ignore[call-arg]
    towpath.as_buffer(b"").ptr = 0  # type: ignore[misc]
    xp.zeroes(3)  # type: ignore[attr-defined]

switch()
compute()
hand_over()

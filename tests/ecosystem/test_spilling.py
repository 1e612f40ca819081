"""Other libraries' pointers into memory that goes to disk."""

import pytest

from limited import attempt, succeed

SHARED_COLUMN = """
import pandas as pd, torch
ballast = np.ones(32 * MIB)  # Takes the share of ordinary memory.
frame = pd.DataFrame({"a": np.arange(8 * MIB, dtype=np.float64)})
tensor = towpath.convert(frame["a"], "torch", copy=False)
buffer = towpath.as_buffer(frame["a"].to_numpy())
assert tensor.data_ptr() == buffer.ptr and buffer.spill() and buffer.is_spilled
assert tensor.sum().item() == sum(range(8 * MIB)), "wrong values"
tensor += 1
assert buffer.spill()
assert frame["a"].sum() == sum(range(8 * MIB + 1))
"""

COMPUTATIONS = {
    "torch": "torch.arange(8 * MIB).flip(0).sort().values.numpy()",
    "jax.numpy": "np.asarray(jax.numpy.arange(8 * MIB)[::-1][::-1])",
    "polars": "polars.int_range(8 * MIB, eager=True).reverse().sort().to_numpy()",
    "duckdb": "duckdb.sql(f'from range({8 * MIB}) order by 1').fetchnumpy()['range']",
}


def test_a_tensor_that_shares_a_spilled_column_stays_right(disk):
    succeed(SHARED_COLUMN, disk, "1G")
    lossy = attempt(SHARED_COLUMN, disk, "1G", sabotage="forget").stderr
    assert "AssertionError: wrong values" in lossy


@pytest.mark.parametrize("module", COMPUTATIONS)
def test_a_library_works_under_the_shim(disk, module):
    program = f"""
    import {module}
    result = {COMPUTATIONS[module]}
    ballast = [np.ones(8 * MIB) for _ in range(5)]
    eventually(lambda: towpath.memory_stats().spilled)
    assert (result == np.arange(8 * MIB)).all()
    """
    succeed(program, disk, "256M")

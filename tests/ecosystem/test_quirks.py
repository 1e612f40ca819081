"""What each library does to a plain hand-over, and what ours does instead.

A test's name gives the library, the quirk and our answer. None fails if the quirk is mended.
"""

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import tensorflow as tf
import torch
from handovers import (
    TENSOR_LIBRARIES,
    address,
    aligned,
    assert_copied,
    assert_refused,
    assert_shared,
    chunks,
    floats,
    frozen,
    values,
)

import towpath
from interpreter import run_python
from towpath import CopyNeeded, ExchangeError, convert, explain


def test_what_would_abort_the_process_does_not():
    """First, and in a process of its own, so that a fault shows as a failure."""
    run_python("""
        import numpy as np, pandas as pd, tensorflow as tf, torch, towpath

        column = pd.Series(np.arange(64.0))[::-1]
        assert towpath.convert(column, "torch")[0] == 63
        assert torch.from_dlpack(towpath.asarray(column))[0] == 63

        room = np.asarray(towpath.asarray(np.ones(1025, np.float32), copy=True))
        tensor = towpath.convert(room[1:], "tensorflow")
        assert tf.reduce_sum(tensor + tensor) == 2048
    """)


def test_pytorch_aborts_on_a_negative_stride_so_it_gets_a_copy():
    assert_copied(floats()[::-1], "torch", "negative stride")
    assert_copied(pd.Series(floats())[::-1], "torch", "negative stride")
    with pytest.raises(CopyNeeded, match="negative stride"):
        torch.from_dlpack(towpath.asarray(floats()[::-1]), copy=False)


READ_ONLY = {
    "numpy": lambda: frozen(floats()),
    "pyarrow": lambda: pa.array(floats()),
    "jax": lambda: jnp.array(floats()),
    "tensorflow": lambda: tf.constant(floats()),
    "pandas": lambda: pd.DataFrame({"a": floats()})["a"],
    "polars": lambda: pl.Series(floats()),
}


@pytest.mark.parametrize("library", READ_ONLY)
def test_pytorch_ignores_read_only_so_it_gets_a_copy_unless_the_caller_opts_in(library):
    source = READ_ONLY[library]()
    verdict = explain(source, "torch")
    assert (verdict.action, "read-only" in verdict, "copy=False" in verdict) == ("copies", 1, 1)
    convert(source, "torch").fill_(-1)
    assert values(source).tolist() == floats().tolist()
    assert convert(source, "torch", copy=False).data_ptr() == address(source)


def test_pytorch_ignores_read_only_but_cannot_reach_a_frames_sibling():
    frame = pd.DataFrame(floats().reshape(4, 4))
    sibling = frame.copy(deep=False)
    convert(frame, "torch").fill_(-1)
    assert sibling.to_numpy().ravel().tolist() == floats().tolist()


@pytest.mark.parametrize("to", ["numpy", "jax", "tensorflow", "pyarrow", "pandas", "polars"])
def test_pytorch_negates_lazily_so_that_is_resolved_first(to):
    negated = torch.tensor([1 + 2j, 3 - 4j]).conj().imag
    assert_copied(negated, to, "lazily", np.float32([-2, 4]))
    assert towpath.from_dlpack(negated).tolist() == [-2, 4]


@pytest.mark.parametrize("to", ["numpy", "jax", "tensorflow", "pandas"])
def test_pytorch_conjugates_lazily_so_that_is_resolved_first(to):
    conjugate = torch.tensor([1 + 2j, 3 - 4j]).conj()
    assert_copied(conjugate, to, "lazily", np.complex64([1 - 2j, 3 + 4j]))


def test_pytorch_will_not_export_what_requires_grad_so_that_is_shared_read_only():
    weights = torch.arange(4.0, requires_grad=True)
    assert not assert_shared(weights, "numpy").flags.writeable
    assert towpath.from_dlpack(weights * 2).tolist() == [0, 2, 4, 6]


@pytest.mark.parametrize("past", [4, 16, 32])
def test_tensorflow_aborts_on_unaligned_memory_so_it_gets_a_copy(past):
    assert address(assert_copied(floats(past=past), "tensorflow", "64 bytes")) % 64 == 0
    assert_shared(floats(), "tensorflow")


def test_tensorflow_takes_only_c_order_so_others_are_copied():
    assert_copied(floats().reshape(4, 4).T, "tensorflow", "C order")
    assert_copied(floats()[::2], "tensorflow", "C order")


def test_tensorflow_once_had_no_dlpack_method_and_is_shared_without_it(monkeypatch):
    tensor = tf.constant(floats())
    for kind in type(tensor).__mro__:
        if "__dlpack__" in vars(kind):
            monkeypatch.delattr(kind, "__dlpack__")
    assert not assert_shared(tensor, "numpy").flags.writeable
    assert towpath.from_dlpack(tensor).ptr == address(tensor)


@pytest.mark.parametrize("dtype", ["int64", "uint64", "float64", "complex128"])
def test_jax_narrows_wide_types_so_they_are_refused_with_the_setting_named(dtype):
    wide = aligned(np.array([2**40 + 1], dtype))
    with jax.enable_x64(False):
        assert_refused(wide, "jax", ExchangeError, "jax_enable_x64")
    with jax.enable_x64(True):
        assert assert_shared(wide, "jax")[0] == 2**40 + 1


def test_jax_copies_unaligned_memory_in_silence_so_the_copy_is_reported():
    assert_copied(floats(past=16), "jax", "64 bytes")
    assert_shared(floats(), "jax")


def test_jax_takes_transposes_but_not_steps_so_only_steps_are_copied():
    matrix = floats().reshape(2, 8).T
    shared = assert_shared(matrix, "jax")
    assert (shared @ shared.T).tolist() == (matrix @ matrix.T).tolist()
    assert_copied(floats()[::2], "jax", "not contiguous")


@pytest.mark.parametrize("to", ["jax", "tensorflow"])
def test_jax_and_tensorflow_refuse_read_only_dlpack_but_still_share(to):
    series = pd.Series(floats(), copy=False)
    assert not series.to_numpy().flags.writeable
    assert_shared(series.to_numpy(), to)
    shared = assert_shared(series, to)
    series.iloc[0] = -1
    assert values(shared)[0] == 0


@pytest.mark.parametrize("to", ["jax", "tensorflow"])
def test_numpy_does_not_align_large_arrays_but_does_after_install(to):
    towpath.install()
    for count in 1 << 18, (1 << 22) + 3:
        assert_shared(np.ones(count, np.float32), to)


@pytest.mark.parametrize("library", ["torch", "jax", "tensorflow"])
def test_numpy_has_no_bfloat16_over_dlpack_so_ml_dtypes_is_used(library):
    halves = aligned(np.array([1.5, -3e38, np.nan], ml_dtypes.bfloat16))
    assert assert_shared(assert_shared(halves, library), "numpy").dtype == ml_dtypes.bfloat16


@pytest.mark.parametrize("to", ["torch", "jax", "tensorflow"])
def test_numpy_drops_masks_over_dlpack_so_they_are_refused(to):
    masked = np.ma.array(floats(3), mask=[False, True, False])
    assert_refused(masked, to, ExchangeError, "filled")
    with pytest.raises(ExchangeError, match="mask"):
        towpath.from_dlpack(masked)
    assert convert(masked, "polars").to_list() == [0, None, 2]


@pytest.mark.parametrize("to", TENSOR_LIBRARIES)
def test_arrow_booleans_are_bits_so_they_are_copied_from_any_offset(to):
    flags = np.arange(40) % 3 == 0
    for offset in 0, 3, 8, 13:
        assert_copied(pa.array(flags)[offset:], to, "bits", flags[offset:])


@pytest.mark.parametrize("to", ["pyarrow", "polars"])
def test_arrow_booleans_are_bits_so_bytes_are_packed(to):
    assert_copied(torch.arange(21) % 3 == 0, to, "bits")


@pytest.mark.parametrize("to", [*TENSOR_LIBRARIES, "polars"])
def test_arrow_adds_a_structs_offset_to_its_childrens_and_so_do_we(to):
    numbers = pa.array(floats(40))
    struct = pa.StructArray.from_arrays([numbers[3:23], numbers[9:29]], ["a", "b"])[5:7]
    result = convert(struct, to)
    if to == "polars":
        assert result.to_list() == [{"a": 8, "b": 14}, {"a": 9, "b": 15}]
    else:
        assert values(result).tolist() == [[8, 14], [9, 15]]


@pytest.mark.parametrize("to", TENSOR_LIBRARIES)
def test_pandas_makes_floats_of_nullable_integers_so_that_is_refused(to):
    assert_refused(pd.Series([2**53 + 1, None], dtype="Int64"), to, ExchangeError, "null")
    with jax.enable_x64(True):
        assert values(convert(pd.Series([2**53 + 1], dtype="Int64"), to)).tolist() == [2**53 + 1]


def test_pandas_makes_floats_of_nullable_integers_so_tables_keep_the_nulls():
    series = pd.Series([2**53 + 1, None], dtype="Int64")
    assert convert(series, "pyarrow").to_pylist() == [2**53 + 1, None]
    assert convert(series, "polars").to_list() == [2**53 + 1, None]
    assert convert(pl.Series([2**53 + 1, None]), "pandas").tolist() == [2**53 + 1, pd.NA]


@pytest.mark.parametrize("to", ["pyarrow", "polars"])
def test_pandas_writes_into_a_shared_table_unless_it_knows_of_the_sharing(to):
    frame = pd.DataFrame({"a": floats()})
    shared = assert_shared(frame, to)
    frame.loc[0, "a"] = -1
    assert (values(shared)[0, 0], frame.loc[0, "a"]) == (0, -1)


@pytest.mark.parametrize("make", [pa.table, pl.DataFrame])
def test_pandas_raises_at_a_write_to_a_shared_frame_unless_it_knows_of_the_sharing(make):
    source = make({"a": floats()})
    frame = assert_shared(source, "pandas")
    frame.loc[0, "a"] = -1
    assert (values(source)[0, 0], frame.loc[0, "a"]) == (0, -1)


def test_pandas_cannot_track_a_write_to_the_raw_array_so_only_a_copy_hides_it():
    raw = floats()
    series = pd.Series(raw, copy=False)
    shared, copied = convert(series, "polars"), convert(series, "polars", copy=True)
    raw[0] = -1
    assert (shared[0], copied[0]) == (-1, 0)


def test_polars_holds_strings_as_views_so_only_views_are_shared():
    words = ["a", None, "long enough to lie outside its view"]
    views = pa.array(words, pa.string_view())
    assert explain(views, "polars").action == "shares"
    back = convert(convert(views, "polars", copy=False), "pyarrow", copy=False)
    assert back.equals(views)
    assert [b.address for b in back.buffers()[1:]] == [b.address for b in views.buffers()[1:]]

    assert explain(pa.array(words), "polars").action == "copies"
    assert convert(pa.array(words), "polars").to_list() == words
    with pytest.raises(CopyNeeded, match="own layout"):
        convert(pa.array(words), "polars", copy=False)


def test_polars_joins_chunks_by_default_but_ours_stay_shared():
    column = pa.chunked_array([floats(), floats(5)])
    series, frame = (
        assert_shared(column, "polars"),
        assert_shared(pa.table({"a": column}), "polars"),
    )
    for result in series, frame["a"], assert_shared(frame, "pyarrow")["a"]:
        assert list(map(address, chunks(result))) == list(map(address, column.chunks))


def test_polars_drops_the_order_of_categories_so_explain_says_so():
    sizes = pd.Categorical(["small", "large"], ["small", "medium", "large"], ordered=True)
    frame = pd.DataFrame({"size": sizes, "kind": sizes.as_unordered()})
    result, verdict = convert(frame, "polars"), explain(frame, "polars")
    assert result["size"].to_list() == ["small", "large"]
    is_dropped = result["size"].dtype != pl.Enum
    assert ("drops the order of the categories in column 'size'" in verdict) == is_dropped
    assert verdict.action == "copies"

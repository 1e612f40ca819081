"""The reference counts, poisons and decodes as it says. NumPy and pyarrow are the witnesses."""

import ctypes

import numpy as np
import pyarrow as pa
import pytest

from towpath.conformance import check, reference, samples, shims
from towpath.conformance._reference import Malformed, peek
from towpath.conformance.rules import Violation
from versions import needs_dlpack_1

POISON = b"\xa5" * 4
PRODUCERS = [
    (reference.Tensor, np.from_dlpack),
    (reference.Buffer, memoryview),
    (reference.Column, pa.array),
    (reference.Table, pa.table),
]


def pointer_in(capsule, name):
    get = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    return get(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, name)


def loans(ledger):
    return sum(block.loans for block in ledger)


@pytest.mark.parametrize(("produce", "consume"), PRODUCERS)
def test_memory_is_poisoned_when_the_last_holder_lets_go(produce, consume):
    x = produce("int32")
    address, ledger, y = x.spot.address, x.ledger, consume(x)
    del x
    assert loans(ledger) > 0
    assert peek(address, 4) != POISON
    del y
    assert loans(ledger) == 0
    assert peek(address, 4) == POISON


def test_a_structure_that_is_copied_but_not_marked_counts_as_released_twice():
    x = reference.Column("string")
    schema, array = x.__arrow_c_array__()
    duplicate = ctypes.create_string_buffer(peek(pointer_in(array, b"arrow_array"), 80))
    y = pa.Array._import_from_c(ctypes.addressof(duplicate), pa.string())
    del schema, array, y
    with pytest.raises(Violation, match="released twice"):
        check.returned(x.ledger)


@pytest.mark.parametrize("layout", samples.ROWS)
@pytest.mark.parametrize("dtype", samples.ARROW_VALUES)
def test_arrow_data_is_valid_and_comes_back(dtype, layout):
    table = pa.table(reference.Table(dtype, layout))
    table.validate(full=True)
    expected = samples.arrow_sample(dtype, layout).expected
    assert table["a"].to_pylist() == expected
    assert reference.from_stream(table).tolist() == expected


@pytest.mark.parametrize(
    ("position", "value", "message"),
    [
        (0, -1, "length or offset is negative"),
        (1, 3, "null_count is 3, with 0 nulls"),
        (3, 1, "comes with 1 buffers"),
        (5, 0, "buffers is NULL"),
    ],
)
def test_a_malformed_array_is_a_violation(position, value, message):
    class Damaged:
        def __arrow_c_array__(self, requested_schema):
            schema, array = reference.Column("int32").__arrow_c_array__()
            (ctypes.c_int64 * 10).from_address(pointer_in(array, b"arrow_array"))[position] = value
            return schema, array

    with pytest.raises((Malformed, Violation), match=message):
        reference.from_array(Damaged())


def test_a_capsule_is_taken_only_once():
    capsule = np.ones(3).__dlpack__()
    x = shims.offer(lambda _: capsule, None)
    reference.from_dlpack(shims.only(x, "__dlpack__"))
    with pytest.raises(Malformed, match="no capsule named dltensor"):
        reference.from_dlpack(shims.only(x, "__dlpack__"))


@needs_dlpack_1
def test_a_read_only_array_that_is_exported_as_writable_is_a_violation():
    frozen = shims.frozen(np.ones(3))
    check.read_only(frozen, reference.from_dlpack(frozen), shared=True)
    with pytest.raises(Violation, match="exported as writable"):
        check.read_only(frozen, reference.from_dlpack(np.ones(3)), shared=True)


@pytest.mark.parametrize("flags", ["SIMPLE", "ND", "C_CONTIGUOUS"])
def test_the_exporter_honours_a_request(flags):
    assert reference.from_buffer(reference.Buffer("int8", "matrix"), flags).shape == (2, 3)
    with pytest.raises(BufferError):
        reference.from_buffer(reference.Buffer("int8", "transposed"), flags)

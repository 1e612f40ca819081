"""TensorFlow's variables, its reuse of buffers, and its kinds of tensor."""

import keras
import pytest
import tensorflow as tf
from handovers import address, assert_refused, floats, frozen

import towpath
from towpath import CopyNeeded, convert, explain

COUNT = 1 << 12


def test_no_result_or_variable_reuses_memory_that_tensorflow_has_borrowed():
    memory = frozen(floats(COUNT))

    def borrow():
        return convert(memory, "tensorflow", copy=False)

    assert (borrow() + 1)[0] == 1
    assert tf.tensor_scatter_nd_update(borrow(), [[0]], [1.0])[0] == 1
    assert tf.function(lambda x: x + 1, jit_compile=True)(borrow())[0] == 1
    variable = tf.Variable(borrow())
    assert variable.assign_add(tf.ones(COUNT))[0] == 1
    variable.assign(borrow())
    assert variable.scatter_nd_update([[0]], [1.0])[0] == 1
    assert memory.tolist() == list(range(COUNT))


@pytest.mark.parametrize("make", [tf.Variable, keras.Variable])
def test_a_variable_gives_its_present_value(make):
    variable = make(floats())
    view = convert(variable, "numpy", copy=False)
    assert view.ctypes.data == address(tf.convert_to_tensor(variable))
    variable.assign_add(tf.ones(16))
    assert (view[0], convert(variable, "numpy")[0]) == (0, 1)


def test_a_variable_that_is_copied_at_each_read_is_reported_so():
    variable = tf.Variable(floats())
    variable.sparse_read([0])
    first, second = convert(variable, "numpy"), convert(variable, "numpy")
    assert first.tolist() == floats().tolist()
    if address(first) == address(second):
        assert explain(variable, "numpy").action == "shares"
    else:
        assert explain(variable, "numpy").action == "copies"
        with pytest.raises(CopyNeeded, match="each read"):
            convert(variable, "numpy", copy=False)


REFUSED = {
    "string": lambda: tf.constant(["a"]),
    "qint8": lambda: tf.bitcast(tf.ones(2, tf.int8), tf.qint8),
    "float8_e4m3fn": lambda: tf.cast(tf.ones(2), tf.dtypes.experimental.float8_e4m3fn),
    "RaggedTensor": lambda: tf.ragged.constant([[1], [1, 2]]),
    "SparseTensor": lambda: tf.sparse.from_dense([1]),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_an_array_cannot_hold_is_refused_by_name(name):
    assert_refused(REFUSED[name](), "numpy", TypeError, name)


def test_a_traced_tensor_goes_only_to_tensorflow():
    add = tf.function(
        lambda x: convert(x, "tensorflow") + convert(floats(2), "tensorflow"), autograph=False
    )
    assert add(tf.ones(2)).numpy().tolist() == [1, 2]
    with pytest.raises(TypeError, match="traced"):
        tf.function(lambda x: towpath.asarray(x), autograph=False)(tf.ones(2))

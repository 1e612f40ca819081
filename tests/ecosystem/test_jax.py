"""JAX's donation, transformations and shards."""

import jax
import jax.numpy as jnp
import pytest
from handovers import assert_refused, assert_shared, floats, frozen
from jax.experimental import sparse

import towpath
from interpreter import run_python
from towpath import ExchangeError, convert

COUNT = 1 << 16
increment_in_place = jax.jit(lambda x: x + 1, donate_argnums=0)


@pytest.mark.filterwarnings("ignore:Some donated buffers")
def test_donation_never_writes_to_memory_that_jax_has_borrowed():
    memory = frozen(floats(COUNT))
    assert increment_in_place(convert(memory, "jax", copy=False))[0] == 1
    reference = jax.new_ref(convert(memory, "jax", copy=False))
    reference[...] += 1
    assert (reference[0], memory[0]) == (1, 0)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_memory_that_jax_has_lent_outlives_donation_and_deletion(dtype):
    source = jnp.ones(COUNT, dtype)
    view = assert_shared(source, "numpy")
    assert increment_in_place(source)[0] == 2
    source.delete()
    assert (view == 1).all()
    assert not view.flags.writeable
    with pytest.raises((BufferError, RuntimeError)):
        convert(source, "numpy")


def test_a_wide_array_leaves_whole_after_x64_is_turned_off():
    with jax.enable_x64(True):
        wide = jnp.array([2**40])
    assert convert(wide, "torch").tolist() == convert(wide, "jax", copy=True).tolist() == [2**40]


def test_a_key_is_refused_but_its_data_is_shared():
    key = jax.random.key(7)
    assert_refused(key, "numpy", TypeError, "key_data")
    assert_shared(jax.random.key_data(key), "numpy")


def test_a_tracer_goes_only_to_jax():
    add = jax.jit(lambda x: convert(x, "jax") + convert(floats(2), "jax"))
    assert add(1.0).tolist() == [1, 2]
    for copy in None, False:
        with pytest.raises(TypeError, match="trace"):
            jax.jit(lambda x, copy=copy: convert(x, "numpy", copy))(1.0)


def test_what_an_array_cannot_hold_is_refused():
    assert_refused(sparse.BCOO.fromdense(jnp.ones(3)), "numpy", TypeError, "todense")
    assert_refused(jnp.ones(3, "int4"), "numpy", TypeError, "int4")
    with pytest.raises((TypeError, ExchangeError), match=r"dtype|float8"):
        towpath.asarray(jnp.ones(3, "float8_e4m3fn"))


def test_shards_are_gathered_by_a_copy():
    run_python("""
        import jax, numpy as np, towpath

        jax.config.update("jax_num_cpu_devices", 2)
        mesh = jax.sharding.Mesh(jax.devices(), "x")
        whole = np.arange(64, dtype=np.float32)

        split = jax.device_put(whole, jax.NamedSharding(mesh, jax.P("x")))
        assert towpath.explain(split, "numpy").startswith("copies: the array's shards")
        assert towpath.convert(split, "numpy").tolist() == whole.tolist()

        repeated = jax.device_put(whole, jax.NamedSharding(mesh, jax.P()))
        shards = [shard.data.unsafe_buffer_pointer() for shard in repeated.addressable_shards]
        assert towpath.convert(repeated, "numpy", copy=False).ctypes.data in shards
    """)

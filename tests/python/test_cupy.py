"""The adapter for CuPy, against a stand-in whose "GPU" memory is NumPy's."""

from interpreter import run_python

CUPY = """
    import sys, types
    import numpy as np, pytest, towpath
    from towpath import CopyNeeded, ExchangeError, convert, explain

    class OnGpu:
        "Any library's array there."

        def __init__(self, memory, stream=None):
            self.memory, self.dtype = memory, memory.dtype
            self.__cuda_array_interface__ = memory.__array_interface__ | {"stream": stream}

    class ndarray(OnGpu):
        __module__ = "cupy"

        def copy(self, order="C"):
            return ndarray(self.memory.copy(order))

        def astype(self, dtype):
            return ndarray(self.memory.astype(dtype))

        def get(self):
            return self.memory.copy()

    def asarray(obj):
        if isinstance(obj, np.ndarray):
            return ndarray(obj.copy())
        seen.append(obj.__cuda_array_interface__)
        interface = seen[-1] | {"data": (seen[-1]["data"][0] or 1, False)}
        return ndarray(np.asarray(types.SimpleNamespace(__array_interface__=interface, base=obj)))

    seen = []
    cupy = sys.modules["cupy"] = types.ModuleType("cupy")
    cupy.ndarray, cupy.asarray = ndarray, asarray
    memory = np.arange(12.0).reshape(3, 4)

    def shares(result):
        return np.shares_memory(result.memory, memory)
"""


def test_memory_on_the_gpu_is_shared_with_its_stream():
    run_python(
        CUPY,
        """
        for view in memory, memory.T, memory[::-1, ::2]:
            source = OnGpu(view, stream=7)
            assert explain(source, "cupy").action == "shares"
            for copy in None, False, True:
                result = convert(source, "cupy", copy)
                assert (result.memory.tolist(), shares(result)) == (view.tolist(), not copy)
                assert seen[-1]["stream"] == 7

        assert convert(OnGpu(memory[:0]), "cupy").memory.shape == (0, 4)
        assert seen[-1]["data"][0] == 0

        memory.flags.writeable = False
        assert "read-only" in explain(OnGpu(memory), "cupy")
        assert not shares(convert(OnGpu(memory), "cupy"))
        assert shares(convert(OnGpu(memory), "cupy", copy=False))
        """,
    )


def test_memory_on_the_cpu_is_copied_and_the_impossible_refused():
    run_python(
        CUPY,
        """
        import pandas as pd

        for source in memory, memory.astype(">f8"), memory.tolist(), pd.DataFrame(memory):
            assert explain(source, "cupy") == "copies: the array must go from the CPU to the GPU"
            result = convert(source, "cupy")
            assert (result.memory.tolist(), shares(result)) == (memory.tolist(), False)
            with pytest.raises(CopyNeeded):
                convert(source, "cupy", copy=False)

        unaligned = OnGpu(np.zeros(17, np.uint8)[1:].view(np.float64))
        halves = towpath.asarray([1.0], "bfloat16")
        for source, why in (unaligned, "not aligned"), (halves, "bfloat16"):
            assert explain(source, "cupy").action == "refused"
            with pytest.raises((ExchangeError, TypeError), match=why):
                convert(source, "cupy")
        """,
    )


def test_cupy_as_a_source():
    run_python(
        CUPY,
        """
        own = ndarray(memory)
        assert convert(own, "cupy") is own and not shares(convert(own, "cupy", copy=True))

        array, copy = towpath.asarray(own), towpath.asarray(own, copy=True)
        assert (array.device, array.ptr) == ("cuda", memory.ctypes.data)
        assert copy.device == "cuda" and copy.ptr != array.ptr
        cast = convert(towpath.asarray(own, "float32"), "cupy").memory
        assert (cast.dtype, cast.tolist()) == ("float32", memory.tolist())

        for to in "numpy", "pandas":
            assert explain(own, to) == "copies: the array must come from a device to the CPU"
            assert np.asarray(convert(own, to)).tolist() == memory.tolist()
            with pytest.raises(CopyNeeded):
                convert(own, to, copy=False)
        """,
    )

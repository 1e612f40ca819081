"""NumPy arrays of every dtype and layout that an Array can have, and what tests ask of them."""

import numpy as np

DTYPES = [
    "bool",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "float16",
    "float32",
    "float64",
    "complex64",
    "complex128",
]


def random_bits(dtype, count, seed=0):
    """Every pattern is as likely as any other, so floats have NaNs and subnormals among them."""
    dtype = np.dtype(dtype)
    bits = np.random.default_rng(seed).integers(
        0, 2 if dtype.kind == "b" else 256, count * dtype.itemsize, np.uint8
    )
    return bits.view(dtype).copy()


def _unaligned(cube):
    result = np.empty(cube.nbytes + 1, np.uint8)[1:].view(cube.dtype).reshape(cube.shape)
    result[...] = cube
    return result


def _field(cube):
    records = np.zeros(cube.shape, [("pad", "u1"), ("value", cube.dtype)])
    records["value"] = cube
    return records["value"]


def _frozen(cube):
    cube.flags.writeable = False
    return cube


LAYOUTS = {
    "c": lambda cube: cube,
    "fortran": np.asfortranarray,
    "permuted": lambda cube: cube.transpose(1, 0, 2),
    "stepped": lambda cube: cube[::2, :, 1::2],
    "reversed": lambda cube: cube[::-1, :, ::-1],
    "broadcast": lambda cube: np.broadcast_to(cube[0, 0], (3, 5)),
    "row": lambda cube: cube[1, 2],
    "column": lambda cube: cube[1, :, 2],
    "unaligned": _unaligned,
    "field": _field,
    "read-only": _frozen,
    "empty": lambda cube: cube[:, :0],
    "one item": lambda cube: cube[:1, 2:1:-1, 3:4],
    "0-d": lambda cube: cube[1, 2, 3, ...],
}


def laid_out(layout, dtype="float64"):
    return LAYOUTS[layout](random_bits(dtype, 60).reshape(3, 4, 5))


def assert_same_bits(actual, expected):
    actual = np.asarray(actual)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()


def address(array):
    return np.asarray(array).__array_interface__["data"][0]


def assert_shares(actual, expected):
    assert_same_bits(actual, expected)
    assert expected.size == 0 or address(actual) == address(expected)


class Only:
    """Offers just these attributes of an object, so that just one protocol can read it."""

    def __init__(self, source, *names):
        self.source = source
        for name in names:
            setattr(self, name, getattr(source, name))

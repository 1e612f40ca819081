"""The drivers of array libraries. Each is made in a worker that has imported its library."""

import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib import metadata

from towpath.conformance import samples
from towpath.conformance.driver import Driver, Spelling
from towpath.conformance.reference.on_device import chosen_device

SLICES = {"offset": "{x}[1:]", "stepped": "{x}[::2]", "reversed": "{x}[::-1]", "empty": "{x}[0:0]"}
PLAIN_VIEWS = {**SLICES, "transposed": "{x}.T"}
# Slicing cannot make the last two, so they come from the reference, through the library's import.
VIEWS = {**PLAIN_VIEWS, "unaligned": "{imported}", "read-only": "{imported}"}

_CASE_NAMES = {"x", "y", "source", "ledger", "other", "shared", "refused", "check", "shims"}
_CASE_NAMES |= {"reference", "suppress", "datetime", "Decimal"}


def on_device(arrays: Spelling, interface_take: str) -> dict[str, Spelling]:
    """The protocols of arrays on the chosen device. Their `make` ends by queueing a copy there."""
    if not chosen_device().startswith("cuda"):
        return {"dlpack-device": arrays}
    return {"dlpack-device": arrays, "cuda-interface": replace(arrays, take=interface_take)}


def namespace(name: str) -> Driver:
    """Any module that has `asarray` and `from_dlpack`."""
    module = sys.modules[name]
    is_taken = name.partition(".")[0] in _CASE_NAMES
    xp = f"{name.replace('.', '_')}_" if is_taken else name
    arrays = Spelling(
        make=f"{xp}.asarray({{values}}, dtype={xp}.{{dtype}})",
        make_on=f"{xp}.asarray({{values}}, dtype={xp}.{{dtype}}, device={{device}})",
        take=f"{xp}.from_dlpack({{x}}{{options}})",
        layouts={**VIEWS, "broadcast": f"{xp}.broadcast_to({{x}}, (2, 6))"},
    )
    numbers = {dtype: dtype for dtype in samples.REAL_DTYPES}
    protocols = {
        "dlpack": arrays,
        "buffer": replace(arrays, take=f"{xp}.asarray(memoryview({{x}}){{options}})"),
        "arrow-array": replace(arrays, take="", layouts=SLICES, dtypes=numbers),
    }
    if not _takes_dtype(module.asarray):  # Then only its import can give it data of a known type.
        layouts = dict.fromkeys(arrays.layouts, "{imported}")
        protocols = {"dlpack": Spelling(make="{imported}", take=arrays.take, layouts=layouts)}
    return Driver(
        f"import {name} as {xp}" if is_taken else f"import {name}",
        protocols,
        version=repr(_version_of(name)),
        devices=f"{xp}.__array_namespace_info__().devices()"
        if hasattr(module, "__array_namespace_info__")
        else "[]",
        # The standard has `asarray` take a buffer, but a lesser namespace has made no such promise.
        optional=() if hasattr(module, "__array_api_version__") else ("buffer",),
    )


def _takes_dtype(asarray: Callable[..., object]) -> bool:
    try:
        inspect.signature(asarray).bind([], dtype=None)
    except (TypeError, ValueError) as error:
        return isinstance(error, ValueError)  # A function in C may have no signature.
    return True


def _version_of(name: str) -> str:
    package = name.partition(".")[0]
    for module in (name, package):
        if version := getattr(sys.modules[module], "__version__", None):
            return str(version)
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(package)
    return ""


def numpy() -> Driver:
    has_keywords = int(sys.modules["numpy"].__version__.partition(".")[0]) >= 2
    arrays = Spelling(
        make="shims.aligned(numpy.asarray({values}, dtype='{dtype}'))",
        take="numpy.from_dlpack({x}{options})",
        layouts={
            **VIEWS,
            "broadcast": "numpy.broadcast_to({x}, (2, 6))",
            "unaligned": "shims.aligned({x}, past=1)",
            "read-only": "shims.frozen({x})",
            "big-endian": "shims.aligned({x}.astype({x}.dtype.newbyteorder('>')))",
        },
        dtypes={dtype: dtype for dtype in samples.TENSOR_VALUES if dtype != "bfloat16"},
    )
    from_buffer = f"numpy.asarray(memoryview({{x}}){'{options}' if has_keywords else ''})"
    protocols = {"dlpack": arrays, "buffer": replace(arrays, take=from_buffer)}
    devices = "numpy.__array_namespace_info__().devices()"
    has_info = hasattr(sys.modules["numpy"], "__array_namespace_info__")
    return Driver("import numpy", protocols, "numpy.__version__", devices if has_info else "[]")


def torch() -> Driver:
    layouts = {layout: view for layout, view in VIEWS.items() if layout != "reversed"}
    arrays = Spelling(
        make="torch.tensor({values}, dtype=torch.{dtype})",
        make_on="torch.tensor({values}, dtype=torch.{dtype}, device={device})",
        take="torch.from_dlpack({x}{options})",
        read="{x}.clone().tolist()",
        layouts={
            **layouts,
            "broadcast": "{x}.expand(2, 6)",
            "lazily negated": "torch.complex({x}, -{x}).conj().imag",
        },
    )
    from_buffer = Spelling(take="torch.frombuffer({x}, dtype=torch.{dtype})", read=arrays.read)
    devices = (
        "[torch.device('cpu'), *(torch.device(kind, number) for kind in ('cuda', 'xpu', 'mps')"
        " if hasattr(torch, kind) and getattr(torch, kind).is_available()"
        " for number in range(getattr(torch, kind).device_count()))]"
    )
    protocols = {"dlpack": arrays, "buffer": from_buffer}
    if chosen_device() == "cuda":
        there = Spelling(
            "torch.tensor({values}, dtype=torch.{dtype}, device='cuda').clone()",
            arrays.take,
            arrays.read,
            layouts={layout: layouts[layout] for layout in PLAIN_VIEWS if layout in layouts},
        )
        protocols |= on_device(there, interface_take="torch.as_tensor({x}, device='cuda')")
    return Driver("import torch", protocols, "torch.__version__", devices)


def tensorflow() -> Driver:
    make = "tensorflow.constant({values}, tensorflow.{dtype})"
    arrays = Spelling(
        make=make,
        make_on=f"shims.within(tensorflow.device({{device}}), lambda: {make})",
        # Only an operation shows whether a tensor can be used.
        read="tensorflow.stack([{x}, {x}]).numpy()[0].tolist()",
        layouts={
            **SLICES,
            "transposed": "tensorflow.transpose({x})",
            "broadcast": "tensorflow.broadcast_to({x}, (2, 6))",
        },
    )
    has_methods = hasattr(sys.modules["tensorflow"].__internal__.EagerTensor, "__dlpack__")
    dlpack = replace(
        arrays,
        export="{x}" if has_methods else "shims.offer(tensorflow_adapter.export_capsule, {x})",
        take="tensorflow_adapter.import_capsule({x}.__dlpack__())",
    )
    return Driver(
        "import tensorflow\n"
        "from towpath.exchange.libraries import tensorflow as tensorflow_adapter",
        {"dlpack": dlpack, "buffer": arrays},
        "tensorflow.__version__",
        "[device.name for device in tensorflow.config.list_logical_devices()]",
    )


def mxnet() -> Driver:
    # Only with NumPy's shapes does MXNet have arrays that are empty or have no dimensions.
    dlpack = Spelling(
        make="mxnet.nd.array({values}, dtype='{dtype}')",
        make_on="mxnet.nd.array({values}, dtype='{dtype}', ctx={device})",
        export="shims.offer(mxnet_adapter.export_capsule, {x})",
        take="mxnet_adapter.import_capsule({x}.__dlpack__())",
        # NumPy would get the bits of a bfloat16, as a record.
        read="({x}.astype('float32') if {x}.asnumpy().dtype.names else {x}).asnumpy().tolist()",
        layouts={**SLICES, "transposed": "{x}.T", "broadcast": "{x}.broadcast_to((2, 6))"},
    )
    return Driver(
        "import mxnet\n"
        "from towpath.exchange.libraries import mxnet as mxnet_adapter\n"
        "mxnet.set_np_shape(True)",
        {"dlpack": dlpack},
        "mxnet.__version__",
        "[mxnet.cpu(), *map(mxnet.gpu, range(mxnet.context.num_gpus()))]",
    )


def jax() -> Driver:
    layouts = {**VIEWS, "broadcast": "jax.numpy.broadcast_to({x}, (2, 6))"}
    arrays = Spelling(
        make="jax.numpy.asarray({values}, dtype='{dtype}')",
        make_on="jax.numpy.asarray({values}, dtype='{dtype}', device={device})",
        take="jax.numpy.from_dlpack({x}{options})",
        layouts=layouts,
    )
    from_buffer = replace(arrays, take="jax.numpy.asarray(memoryview({x}){options})")
    protocols = {"dlpack": arrays, "buffer": from_buffer}
    return Driver("import jax", protocols, "jax.__version__", "jax.devices()")


def cupy() -> Driver:
    make = "cupy.asarray({values}, dtype='{dtype}')"
    dlpack = Spelling(
        make=make,
        make_on=f"shims.within({{device}}, lambda: {make})",
        take="cupy.from_dlpack({x}{options})",
        layouts={**SLICES, "transposed": "{x}.T", "broadcast": "cupy.broadcast_to({x}, (2, 6))"},
    )
    devices = "[*map(cupy.cuda.Device, range(cupy.cuda.runtime.getDeviceCount()))]"
    protocols = {"dlpack": dlpack}
    if chosen_device() == "cuda":
        there = Spelling(f"{make}.copy()", dlpack.take, layouts=PLAIN_VIEWS)
        protocols |= on_device(there, interface_take="cupy.asarray({x})")
    return Driver("import cupy", protocols, "cupy.__version__", devices)


def pykokkos_base() -> Driver:
    """Views speak only the buffer protocol. One that is made from a buffer is unmanaged."""
    dtypes = [dtype for dtype in samples.REAL_DTYPES if hasattr(sys.modules["kokkos"], dtype)]
    views = Spelling(
        make="shims.filled(kokkos.array({shape}, dtype=kokkos.{dtype}), {values})",
        take="kokkos.unmanaged_array(memoryview({x}), dtype=kokkos.{dtype})",
        read="shims.indexed({x})",
        dtypes={dtype: dtype for dtype in dtypes},
        borrows=True,
    )
    return Driver(
        "import kokkos\nkokkos.initialize()",
        {"buffer": views},
        repr(metadata.version("pykokkos-base")),
    )

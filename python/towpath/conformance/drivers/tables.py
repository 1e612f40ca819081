"""The drivers of libraries that speak Arrow. A table has one column, "a"."""

import sys
from dataclasses import replace
from importlib.util import find_spec

from towpath.conformance import samples
from towpath.conformance.driver import Driver, Spelling
from towpath.conformance.drivers.arrays import PLAIN_VIEWS, SLICES, VIEWS, on_device
from towpath.conformance.reference import SIDES
from towpath.conformance.reference.on_device import chosen_device

_ROWS = {"nulls": "{x}", "offset": "{x}[3:]", "offset nulls": "{x}[3:]", "empty": "{x}[0:0]"}
_NUMBERS = {dtype: dtype for dtype in samples.REAL_DTYPES}
_TITLED = {dtype: dtype.title().replace("Uint", "UInt") for dtype in _NUMBERS}


def reference() -> Driver:
    spellings = {
        protocol: Spelling(
            f"reference.{producer.__name__}({{values}})",
            f"reference.{consumer.__name__}({{x}}{{options}})",
            "{x}.tolist()",
        )
        for protocol, (producer, consumer) in SIDES.items()
    }
    return Driver("", spellings)


def pyarrow() -> Driver:
    module = sys.modules["pyarrow"]
    types = {dtype: f"pyarrow.{dtype}()" for dtype in samples.ARROW_VALUES} | {
        "bool": "pyarrow.bool_()",
        "date": "pyarrow.date32()",
        "timestamp": "pyarrow.timestamp('us')",
        "decimal": "pyarrow.decimal128(9, 2)",
        "dictionary": "pyarrow.dictionary(pyarrow.int32(), pyarrow.string())",
        "list": "pyarrow.list_(pyarrow.int32())",
        "struct": "pyarrow.struct([('n', pyarrow.int32())])",
    }
    arrays = Spelling(
        make="pyarrow.array({values}, {dtype})",
        take="pyarrow.array({x})",
        read="{x}.to_pylist()",
        layouts={**_ROWS, "unaligned": "{imported}"},
        dtypes=types,
    )
    tables = replace(
        arrays,
        make="pyarrow.table([pyarrow.array({values}, {dtype})], ['a'])",
        take="pyarrow.table({x})",
        read="{x}['a'].to_pylist()",
        layouts={**arrays.layouts, "chunked": "pyarrow.concat_tables([{x}, {x}])"},
    )
    # A Tensor is made from NumPy's array, and has all but one dimension and all of the buffers.
    has_numpy = find_spec("numpy") is not None
    tensor = "pyarrow.Tensor.from_numpy(shims.aligned(numpy.asarray({values}, '{dtype}')))"
    transposed = {"transposed": "pyarrow.Tensor.from_numpy({x}.to_numpy().T)"}
    dlpack = Spelling(
        make="pyarrow.array({values}, '{dtype}')",
        make_nd=tensor,
        read="numpy.asarray({x}).tolist()" if has_numpy else Spelling.read,
        layouts={**transposed, "offset": "{x}[1:]", "empty": "{x}[0:0]"},
        dtypes=_NUMBERS,
    )
    if hasattr(module.Array, "from_dlpack"):
        dlpack = replace(
            dlpack,
            take="pyarrow.Array.from_dlpack({x}{options})",
            take_nd="pyarrow.Tensor.from_dlpack({x}{options})",
        )
    buffer = Spelling(
        make=tensor if has_numpy else "",
        take="pyarrow.Array.from_buffers("
        "pyarrow.{dtype}(), {shape}[0], [None, pyarrow.py_buffer({x})])",
        read=dlpack.read,
        layouts=transposed,
        dtypes={dtype: dtype for dtype in _NUMBERS if dtype != "bool"},
    )
    return Driver(
        "import numpy, pyarrow" if has_numpy else "import pyarrow",
        {"dlpack": dlpack, "buffer": buffer, "arrow-array": arrays, "arrow-stream": tables},
        "pyarrow.__version__",
    )


def pandas() -> Driver:
    module = sys.modules["pandas"]
    dtypes = {dtype: f"'{dtype}'" for dtype in _NUMBERS} | {
        "string": "'string'",
        "timestamp": "'datetime64[us]'",
        "dictionary": "'category'",
    }
    dtypes |= dict.fromkeys(["binary", "date", "decimal", "list", "struct"], "object")
    read = "[None if null else item for item, null in zip({0}.tolist(), {0}.isna())]"
    tables = Spelling(
        make="pandas.Series({values}, dtype={dtype}, name='a').to_frame()",
        take="pandas.DataFrame.from_arrow({x})" if hasattr(module.DataFrame, "from_arrow") else "",
        read=read.format("{x}['a']"),
        layouts={**_ROWS, "stepped": "{x}[::2]", "reversed": "{x}[::-1]"},
        dtypes=dtypes,
        nullable={dtype: f"'{name}'" for dtype, name in _TITLED.items() if "int" in dtype}
        | {"bool": "'boolean'"},
    )
    protocols = {"arrow-stream": tables}
    if hasattr(module.Series, "from_arrow"):
        protocols["arrow-array"] = Spelling(
            take="pandas.Series.from_arrow({x})", read=read.format("{x}")
        )
    return Driver("import pandas", protocols, "pandas.__version__")


def polars() -> Driver:
    names = _TITLED | {
        "bool": "Boolean",
        "string": "String",
        "binary": "Binary",
        "date": "Date",
        "timestamp": "Datetime('us')",
        "decimal": "Decimal(9, 2)",
        "dictionary": "Categorical",
        "list": "List(polars.Int32)",
        "struct": "Struct({'n': polars.Int32})",
    }
    tables = Spelling(
        make="polars.Series('a', {values}, polars.{dtype}).to_frame()",
        take="polars.DataFrame({x})",
        read="{x}['a'].to_list()",
        layouts={**_ROWS, "chunked": "polars.concat([{x}, {x}], rechunk=False)"},
        dtypes=names,
    )
    arrays = Spelling(take="polars.Series({x})", read="{x}.to_list()")
    protocols = {"arrow-array": arrays, "arrow-stream": tables}
    return Driver("import polars", protocols, "polars.__version__")


def duckdb() -> Driver:
    integers = {"int8": "TINYINT", "int16": "SMALLINT", "int32": "INTEGER", "int64": "BIGINT"}
    types = integers | {f"u{dtype}": f"U{name}" for dtype, name in integers.items()}
    types |= {
        "bool": "BOOLEAN",
        "float32": "FLOAT",
        "float64": "DOUBLE",
        "string": "VARCHAR",
        "binary": "BLOB",
        "date": "DATE",
        "timestamp": "TIMESTAMP",
        "decimal": "DECIMAL(9, 2)",
        "dictionary": "ENUM('a', 'b', 'c')",
        "list": "INTEGER[]",
        "struct": "STRUCT(n INTEGER)",
    }
    tables = Spelling(
        # A connection that is reading a stream cannot also be the one that feeds it.
        make='duckdb.cursor().sql("SELECT unnest(?::{dtype}[]) AS a", params=[{values}])',
        take="duckdb.from_arrow({x})",
        read="[row[0] for row in {x}.select('a').fetchall()]",
        layouts={
            "nulls": "{x}",
            "offset": "{x}.limit(3, 3)",
            "offset nulls": "{x}.limit(3, 3)",
            "empty": "{x}.limit(0)",
        },
        dtypes=types,
    )
    return Driver("import duckdb", {"arrow-stream": tables}, "duckdb.__version__")


def towpath() -> Driver:
    arrays = Spelling(
        make="towpath.asarray({values}, dtype=towpath.{dtype})",
        take="towpath.from_dlpack({x}{options})",
        layouts={**VIEWS, "broadcast": "{imported}"},
    )
    rows = {layout: SLICES[layout] for layout in ("stepped", "reversed", "empty")}
    columns = replace(
        arrays,
        take="towpath.asarray({x})",
        read="[None if item != item else item for item in {x}.tolist()]",  # A null becomes NaN.
        converts=["struct"],  # That is a table, and becomes a matrix.
        layouts={**rows, "offset": "{x}[3:]", "unaligned": "{imported}"},
        dtypes=_NUMBERS,
    )
    # A Table is made only from another library's.
    tables = Spelling(
        make="{imported}",
        take="towpath.table({x})",
        read="reference.from_stream({x}).tolist()",
        layouts=dict.fromkeys(samples.ROWS, "{imported}"),
    )
    protocols = {
        "dlpack": arrays,
        "buffer": replace(arrays, take="towpath.asarray(memoryview({x}){options})"),
        "arrow-array": columns,
        "arrow-stream": tables,
    }
    if device := chosen_device():
        moved = f"towpath.asarray({{values}}, dtype=towpath.{{dtype}}, device={device!r})"
        there = Spelling(f"towpath.asarray({moved}, copy=True)", arrays.take, layouts=PLAIN_VIEWS)
        protocols |= on_device(there, interface_take="towpath.asarray({x})")
        protocols["arrow-device"] = replace(
            there, take=columns.take, layouts={**rows, "offset": "{x}[3:]"}, dtypes=_NUMBERS
        )
    return Driver("import towpath", protocols, "towpath.__version__", "['cpu']")

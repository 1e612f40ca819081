"""The tables of `tpchgen-cli`, with floats for decimals and timestamps for dates, as Parquet."""

import shutil
import subprocess
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bench.data import CACHE

ROWS_AT_SCALE_ONE = 6_000_000  # In lineitem, roughly.

# The alternatives of q19: a brand, its containers, the least quantity and the largest size.
OFFERS = [
    ("Brand#12", ("SM CASE", "SM BOX", "SM PACK", "SM PKG"), 1, 5),
    ("Brand#23", ("MED BAG", "MED BOX", "MED PKG", "MED PACK"), 10, 10),
    ("Brand#34", ("LG CASE", "LG BOX", "LG PACK", "LG PKG"), 20, 15),
]


def files(rows: int) -> dict[str, Path]:
    """Returns the file of each table, generating them on first use."""
    folder = CACHE / f"pdsh-{rows}"
    if not folder.exists():
        if not (generator := shutil.which("tpchgen-cli")):
            raise FileNotFoundError("PDS-H needs tpchgen-cli on the path: pip install tpchgen-cli")
        partial = folder.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        scale = str(rows / ROWS_AT_SCALE_ONE)
        subprocess.run([generator, "parquet", "-s", scale, "--output-dir", partial], check=True)
        for path in partial.glob("*.parquet"):
            table = pq.read_table(path)
            pq.write_table(pa.table(list(map(_plain, table.columns)), table.column_names), path)
        partial.rename(folder)
    return {path.stem: path for path in sorted(folder.glob("*.parquet"))}


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_decimal(column.type):
        return pc.divide(pc.round(pc.multiply(column.cast(pa.float64()), 100)), 100)
    if pa.types.is_date(column.type):
        return column.cast(pa.timestamp("us"))
    return column.cast(pa.string()) if pa.types.is_string_view(column.type) else column

"""The group-by and join questions of the public db-benchmark, on four engines.

`python -m bench --help` lists the options. To profile one question in this process:

    from bench.engines.pandas_engine import Towpath

    engine = Towpath("groupby", rows=10_000_000, keys="str")
    engine.answer("q3")

`engine.tables` holds the frames.
"""

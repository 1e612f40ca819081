"""The queries in lazy Polars."""

from datetime import datetime
from types import SimpleNamespace
from typing import Any, Literal

import polars as pl
import pyarrow as pa
from polars import col

from bench.calls.engine import CallEngine
from bench.pdsh import data

Frame = pl.LazyFrame
Keys = str | list[str]
Tables = SimpleNamespace

day = datetime.fromisoformat
NET = col.l_extendedprice * (1 - col.l_discount)
TOTAL = NET.sum().alias("total")


def within(times: pl.Expr, start: str, end: str) -> pl.Expr:
    return times.is_between(day(start), day(end), closed="left")


def join(left: Frame, right: Frame, left_on: Keys, right_on: Keys, how: Any = "inner") -> Frame:
    return left.join(right, left_on=left_on, right_on=right_on, how=how)


def nations(t: Tables, region: str) -> Frame:
    return join(t.nation, t.region.filter(r_name=region), "n_regionkey", "r_regionkey")


def suppliers(t: Tables, *names: str) -> Frame:
    return join(t.supplier, t.nation.filter(col.n_name.is_in(names)), "s_nationkey", "n_nationkey")


def sales(customer: Frame, orders: Frame, lineitem: Frame) -> Frame:
    placed = join(customer, orders, "c_custkey", "o_custkey")
    return join(placed, lineitem, "o_orderkey", "l_orderkey")


def q1(t: Tables) -> Frame:
    x = t.lineitem.filter(col.l_shipdate <= day("1998-09-02"))
    x = x.group_by("l_returnflag", "l_linestatus").agg(
        col("l_quantity", "l_extendedprice").sum(),
        TOTAL,
        (NET * (1 + col.l_tax)).sum().alias("charge"),
        col("l_quantity", "l_extendedprice", "l_discount").mean().name.prefix("mean_"),
        pl.len(),
    )
    return x.sort("l_returnflag", "l_linestatus")


def q2(t: Tables) -> Frame:
    x = t.part.filter(col.p_type.str.ends_with("BRASS"), p_size=15)
    x = join(join(x, t.partsupp, "p_partkey", "ps_partkey"), t.supplier, "ps_suppkey", "s_suppkey")
    x = join(x, nations(t, "EUROPE"), "s_nationkey", "n_nationkey")
    x = x.filter(col.ps_supplycost == col.ps_supplycost.min().over("p_partkey"))
    x = x.sort(-col.s_acctbal, "n_name", "s_name", "p_partkey").head(100)
    first = ["s_acctbal", "s_name", "n_name", "p_partkey", "p_mfgr"]
    return x.select(*first, "s_address", "s_phone", "s_comment")


def q3(t: Tables) -> Frame:
    x = sales(
        t.customer.filter(c_mktsegment="BUILDING"),
        t.orders.filter(col.o_orderdate < day("1995-03-15")),
        t.lineitem.filter(col.l_shipdate > day("1995-03-15")),
    )
    x = x.group_by("o_orderkey", "o_orderdate", "o_shippriority").agg(TOTAL)
    return x.sort(-col.total, "o_orderdate").head(10)


def q4(t: Tables) -> Frame:
    late = t.lineitem.filter(col.l_commitdate < col.l_receiptdate)
    x = t.orders.filter(within(col.o_orderdate, "1993-07-01", "1993-10-01"))
    x = join(x, late, "o_orderkey", "l_orderkey", "semi")
    return x.group_by("o_orderpriority").len().sort("o_orderpriority")


def q5(t: Tables) -> Frame:
    buyers = join(nations(t, "ASIA"), t.customer, "n_nationkey", "c_nationkey")
    orders = t.orders.filter(within(col.o_orderdate, "1994-01-01", "1995-01-01"))
    x = sales(buyers, orders, t.lineitem)
    x = join(x, t.supplier, ["l_suppkey", "n_nationkey"], ["s_suppkey", "s_nationkey"])
    return x.group_by("n_name").agg(TOTAL).sort(-col.total)


def q6(t: Tables) -> Frame:
    x = t.lineitem.filter(
        within(col.l_shipdate, "1994-01-01", "1995-01-01"),
        col.l_discount.is_between(0.05, 0.07),
        col.l_quantity < 24,
    )
    return x.select((col.l_extendedprice * col.l_discount).sum())


def q7(t: Tables) -> Frame:
    pair = t.nation.filter(col.n_name.is_in(["FRANCE", "GERMANY"]))
    lines = t.lineitem.filter(within(col.l_shipdate, "1995-01-01", "1997-01-01"))
    x = sales(join(t.customer, pair, "c_nationkey", "n_nationkey"), t.orders, lines)
    x = join(x, suppliers(t, "FRANCE", "GERMANY"), "l_suppkey", "s_suppkey")
    x = x.filter(col.n_name != col.n_name_right)
    x = x.group_by("n_name_right", "n_name", year=col.l_shipdate.dt.year()).agg(TOTAL)
    return x.sort("n_name_right", "n_name", "year")


def q8(t: Tables) -> Frame:
    parts = t.part.filter(p_type="ECONOMY ANODIZED STEEL")
    x = sales(
        join(t.customer, nations(t, "AMERICA"), "c_nationkey", "n_nationkey"),
        t.orders.filter(within(col.o_orderdate, "1995-01-01", "1997-01-01")),
        join(parts, t.lineitem, "p_partkey", "l_partkey"),
    )
    x = join(join(x, t.supplier, "l_suppkey", "s_suppkey"), t.nation, "s_nationkey", "n_nationkey")
    share = (NET * (col.n_name_right == "BRAZIL")).sum() / NET.sum()
    return x.group_by(year=col.o_orderdate.dt.year()).agg(share).sort("year")


def q9(t: Tables) -> Frame:
    x = join(t.part.filter(col.p_name.str.contains("green")), t.partsupp, "p_partkey", "ps_partkey")
    x = join(join(x, t.supplier, "ps_suppkey", "s_suppkey"), t.nation, "s_nationkey", "n_nationkey")
    x = join(x, t.lineitem, ["p_partkey", "ps_suppkey"], ["l_partkey", "l_suppkey"])
    x = join(x, t.orders, "l_orderkey", "o_orderkey")
    profit = (NET - col.ps_supplycost * col.l_quantity).sum()
    return (
        x.group_by("n_name", year=col.o_orderdate.dt.year()).agg(profit).sort("n_name", -col.year)
    )


def q10(t: Tables) -> Frame:
    x = sales(
        join(t.customer, t.nation, "c_nationkey", "n_nationkey"),
        t.orders.filter(within(col.o_orderdate, "1993-10-01", "1994-01-01")),
        t.lineitem.filter(l_returnflag="R"),
    )
    keys = ["c_custkey", "c_name", "c_acctbal", "n_name", "c_address", "c_phone", "c_comment"]
    return x.group_by(keys).agg(TOTAL).sort(-col.total).head(20)


def q11(t: Tables) -> Frame:
    x = join(t.partsupp, suppliers(t, "GERMANY"), "ps_suppkey", "s_suppkey")
    x = x.group_by("ps_partkey").agg(total=(col.ps_supplycost * col.ps_availqty).sum())
    x = x.join(t.supplier.select(pl.len()), how="cross")
    return x.filter(col.total > col.total.sum() / col.len).drop("len").sort(-col.total)


def q12(t: Tables) -> Frame:
    x = t.lineitem.filter(
        col.l_shipmode.is_in(["MAIL", "SHIP"]),
        col.l_commitdate < col.l_receiptdate,
        col.l_shipdate < col.l_commitdate,
        within(col.l_receiptdate, "1994-01-01", "1995-01-01"),
    )
    x = join(t.orders, x, "o_orderkey", "l_orderkey")
    high = col.o_orderpriority.is_in(["1-URGENT", "2-HIGH"])
    return x.group_by("l_shipmode").agg(high=high.sum(), low=(~high).sum()).sort("l_shipmode")


def q13(t: Tables) -> Frame:
    orders = t.orders.filter(~col.o_comment.str.contains("special.*requests"))
    x = join(t.customer, orders, "c_custkey", "o_custkey", "left")
    x = x.group_by("c_custkey").agg(col.o_orderkey.count()).group_by("o_orderkey").len()
    return x.sort("len", "o_orderkey", descending=True)


def q14(t: Tables) -> Frame:
    x = t.lineitem.filter(within(col.l_shipdate, "1995-09-01", "1995-10-01"))
    x = join(x, t.part, "l_partkey", "p_partkey")
    return x.select(100 * (NET * col.p_type.str.starts_with("PROMO")).sum() / NET.sum())


def q15(t: Tables) -> Frame:
    x = t.lineitem.filter(within(col.l_shipdate, "1996-01-01", "1996-04-01"))
    x = x.group_by("l_suppkey").agg(TOTAL).filter(col.total == col.total.max())
    x = join(t.supplier, x, "s_suppkey", "l_suppkey")
    return x.select("s_suppkey", "s_name", "s_address", "s_phone", "total").sort("s_suppkey")


def q16(t: Tables) -> Frame:
    blamed = t.supplier.filter(col.s_comment.str.contains("Customer.*Complaints"))
    x = t.part.filter(
        col.p_brand != "Brand#45",
        ~col.p_type.str.starts_with("MEDIUM POLISHED"),
        col.p_size.is_in([49, 14, 23, 45, 19, 3, 36, 9]),
    )
    x = join(x, t.partsupp, "p_partkey", "ps_partkey")
    x = join(x, blamed, "ps_suppkey", "s_suppkey", "anti")
    keys = ["p_brand", "p_type", "p_size"]
    x = x.group_by(keys).agg(col.ps_suppkey.n_unique())
    return x.sort("ps_suppkey", *keys, descending=[True, False, False, False])


def q17(t: Tables) -> Frame:
    x = t.part.filter(p_brand="Brand#23", p_container="MED BOX")
    x = join(x, t.lineitem, "p_partkey", "l_partkey")
    x = x.filter(col.l_quantity < 0.2 * col.l_quantity.mean().over("p_partkey"))
    return x.select(col.l_extendedprice.sum() / 7)


def q18(t: Tables) -> Frame:
    x = t.lineitem.group_by("l_orderkey").agg(col.l_quantity.sum()).filter(col.l_quantity > 300)
    x = join(join(t.orders, x, "o_orderkey", "l_orderkey"), t.customer, "o_custkey", "c_custkey")
    x = x.select("c_name", "o_custkey", "o_orderkey", "o_orderdate", "o_totalprice", "l_quantity")
    return x.sort(-col.o_totalprice, "o_orderdate").head(100)


def q19(t: Tables) -> Frame:
    x = t.lineitem.filter(
        col.l_shipmode.is_in(["AIR", "AIR REG"]), l_shipinstruct="DELIVER IN PERSON"
    )
    offers = pl.any_horizontal(
        (col.p_brand == brand)
        & col.p_container.is_in(containers)
        & col.l_quantity.is_between(least, least + 10)
        & col.p_size.is_between(1, largest)
        for brand, containers, least, largest in data.OFFERS
    )
    return join(x, t.part, "l_partkey", "p_partkey").filter(offers).select(TOTAL)


def q20(t: Tables) -> Frame:
    x = t.lineitem.filter(within(col.l_shipdate, "1994-01-01", "1995-01-01"))
    x = join(x, t.part.filter(col.p_name.str.starts_with("forest")), "l_partkey", "p_partkey")
    x = x.group_by("l_partkey", "l_suppkey").agg(col.l_quantity.sum())
    x = join(x, t.partsupp, ["l_partkey", "l_suppkey"], ["ps_partkey", "ps_suppkey"])
    x = x.filter(col.ps_availqty > 0.5 * col.l_quantity)
    x = join(suppliers(t, "CANADA"), x, "s_suppkey", "l_suppkey", "semi")
    return x.select("s_name", "s_address").sort("s_name")


def q21(t: Tables) -> Frame:
    x = join(t.lineitem, t.orders.filter(o_orderstatus="F"), "l_orderkey", "o_orderkey", "semi")
    sellers = col.l_suppkey.n_unique().over("l_orderkey")
    x = x.filter(sellers > 1).filter(col.l_receiptdate > col.l_commitdate).filter(sellers == 1)
    x = join(x, suppliers(t, "SAUDI ARABIA"), "l_suppkey", "s_suppkey")
    return x.group_by("s_name").len().sort("len", "s_name", descending=[True, False]).head(100)


def q22(t: Tables) -> Frame:
    x = t.customer.with_columns(code=col.c_phone.str.head(2))
    x = x.filter(col.code.is_in(["13", "31", "23", "29", "30", "18", "17"]))
    x = x.filter(col.c_acctbal > col.c_acctbal.filter(col.c_acctbal > 0).mean())
    x = join(x, t.orders, "c_custkey", "o_custkey", "anti")
    return x.group_by("code").agg(pl.len(), col.c_acctbal.sum()).sort("code")


class Polars(CallEngine):
    executor: Literal["streaming", "in-memory"]

    def __init__(self, suite: str, rows: int, keys: str) -> None:
        files = data.files(rows)
        self.tables = Tables(
            **{name: pl.read_parquet(files[name]).rechunk().lazy() for name in files}
        )

    def answer(self, question: str) -> pl.DataFrame:
        return globals()[question](self.tables).collect(engine=self.executor)

    def to_arrow(self, answer: pl.DataFrame) -> pa.Table:
        return answer.to_arrow(compat_level=pl.CompatLevel.oldest())


class Streaming(Polars):
    executor = "streaming"


class InMemory(Polars):
    executor = "in-memory"

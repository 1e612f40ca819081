"""The queries in pandas. Stock and towpath run the same code."""

from types import SimpleNamespace

import pandas as pd
import pyarrow as pa

from bench.calls.engine import CallEngine
from bench.outcome import digest_outcome
from bench.pdsh import data

Frame = pd.DataFrame
Keys = str | list[str]
Tables = SimpleNamespace


def within(times: pd.Series, start: str, end: str) -> pd.Series:
    return (times >= start) & (times < end)


def net(x: Frame) -> pd.Series:
    return x.l_extendedprice * (1 - x.l_discount)


def join(left: Frame, right: Frame, left_on: Keys, right_on: Keys) -> Frame:
    return left.merge(right, left_on=left_on, right_on=right_on)


def total(x: Frame, keys: Keys, values: pd.Series) -> Frame:
    return x.assign(total=values).groupby(keys, as_index=False)["total"].sum()


def nations(t: Tables, region: str) -> Frame:
    return join(t.nation, t.region[t.region.r_name == region], "n_regionkey", "r_regionkey")


def suppliers(t: Tables, *names: str) -> Frame:
    return join(t.supplier, t.nation[t.nation.n_name.isin(names)], "s_nationkey", "n_nationkey")


def sales(customer: Frame, orders: Frame, lineitem: Frame) -> Frame:
    placed = join(customer, orders, "c_custkey", "o_custkey")
    return join(placed, lineitem, "o_orderkey", "l_orderkey")


def q1(t: Tables) -> Frame:
    x = t.lineitem[t.lineitem.l_shipdate <= "1998-09-02"]
    x = x.assign(net=net(x), charge=lambda x: x.net * (1 + x.l_tax))
    sums = {f"sum_{c}": (c, "sum") for c in ["l_quantity", "l_extendedprice", "net", "charge"]}
    means = {f"mean_{c}": (c, "mean") for c in ["l_quantity", "l_extendedprice", "l_discount"]}
    groups = x.groupby(["l_returnflag", "l_linestatus"], as_index=False)
    return groups.agg(**sums, **means, lines=("net", "size"))


def q2(t: Tables) -> Frame:
    x = t.part[(t.part.p_size == 15) & t.part.p_type.str.endswith("BRASS")]
    x = join(join(x, t.partsupp, "p_partkey", "ps_partkey"), t.supplier, "ps_suppkey", "s_suppkey")
    x = join(x, nations(t, "EUROPE"), "s_nationkey", "n_nationkey")
    x = x[x.ps_supplycost == x.groupby("p_partkey").ps_supplycost.transform("min")]
    x = x.sort_values(
        ["s_acctbal", "n_name", "s_name", "p_partkey"], ascending=[False, True, True, True]
    )
    first = ["s_acctbal", "s_name", "n_name", "p_partkey", "p_mfgr"]
    return x[[*first, "s_address", "s_phone", "s_comment"]].head(100)


def q3(t: Tables) -> Frame:
    x = sales(
        t.customer[t.customer.c_mktsegment == "BUILDING"],
        t.orders[t.orders.o_orderdate < "1995-03-15"],
        t.lineitem[t.lineitem.l_shipdate > "1995-03-15"],
    )
    x = total(x, ["l_orderkey", "o_orderdate", "o_shippriority"], net(x))
    return x.sort_values(["total", "o_orderdate"], ascending=[False, True]).head(10)


def q4(t: Tables) -> Frame:
    late = t.lineitem.l_orderkey[t.lineitem.l_commitdate < t.lineitem.l_receiptdate]
    x = t.orders[within(t.orders.o_orderdate, "1993-07-01", "1993-10-01")]
    return x[x.o_orderkey.isin(late)].groupby("o_orderpriority", as_index=False).size()


def q5(t: Tables) -> Frame:
    buyers = join(nations(t, "ASIA"), t.customer, "n_nationkey", "c_nationkey")
    orders = t.orders[within(t.orders.o_orderdate, "1994-01-01", "1995-01-01")]
    x = sales(buyers, orders, t.lineitem)
    x = join(x, t.supplier, ["l_suppkey", "c_nationkey"], ["s_suppkey", "s_nationkey"])
    return total(x, "n_name", net(x)).sort_values("total", ascending=False)


def q6(t: Tables) -> Frame:
    x = t.lineitem
    in_year = within(x.l_shipdate, "1994-01-01", "1995-01-01")
    x = x[in_year & x.l_discount.between(0.05, 0.07) & (x.l_quantity < 24)]
    return Frame({"revenue": [(x.l_extendedprice * x.l_discount).sum()]})


def q7(t: Tables) -> Frame:
    pair = t.nation[t.nation.n_name.isin(["FRANCE", "GERMANY"])]
    lines = t.lineitem[within(t.lineitem.l_shipdate, "1995-01-01", "1997-01-01")]
    x = sales(join(t.customer, pair, "c_nationkey", "n_nationkey"), t.orders, lines)
    x = join(x, suppliers(t, "FRANCE", "GERMANY"), "l_suppkey", "s_suppkey")
    x = x[x.n_name_x != x.n_name_y].assign(year=lambda x: x.l_shipdate.dt.year)
    return total(x, ["n_name_y", "n_name_x", "year"], net(x))


def q8(t: Tables) -> Frame:
    parts = t.part[t.part.p_type == "ECONOMY ANODIZED STEEL"]
    x = sales(
        join(t.customer, nations(t, "AMERICA"), "c_nationkey", "n_nationkey"),
        t.orders[within(t.orders.o_orderdate, "1995-01-01", "1997-01-01")],
        join(parts, t.lineitem, "p_partkey", "l_partkey"),
    )
    own = net(x).where(x.l_suppkey.isin(suppliers(t, "BRAZIL").s_suppkey), 0)
    year = x.o_orderdate.dt.year
    return (own.groupby(year).sum() / net(x).groupby(year).sum()).reset_index()


def q9(t: Tables) -> Frame:
    x = join(t.part[t.part.p_name.str.contains("green")], t.partsupp, "p_partkey", "ps_partkey")
    x = join(join(x, t.supplier, "ps_suppkey", "s_suppkey"), t.nation, "s_nationkey", "n_nationkey")
    x = join(x, t.lineitem, ["p_partkey", "ps_suppkey"], ["l_partkey", "l_suppkey"])
    x = join(x, t.orders, "l_orderkey", "o_orderkey").assign(year=lambda x: x.o_orderdate.dt.year)
    x = total(x, ["n_name", "year"], net(x) - x.ps_supplycost * x.l_quantity)
    return x.sort_values(["n_name", "year"], ascending=[True, False])


def q10(t: Tables) -> Frame:
    x = sales(
        join(t.customer, t.nation, "c_nationkey", "n_nationkey"),
        t.orders[within(t.orders.o_orderdate, "1993-10-01", "1994-01-01")],
        t.lineitem[t.lineitem.l_returnflag == "R"],
    )
    keys = ["c_custkey", "c_name", "c_acctbal", "n_name", "c_address", "c_phone", "c_comment"]
    return total(x, keys, net(x)).sort_values("total", ascending=False).head(20)


def q11(t: Tables) -> Frame:
    x = join(t.partsupp, suppliers(t, "GERMANY"), "ps_suppkey", "s_suppkey")
    x = total(x, "ps_partkey", x.ps_supplycost * x.ps_availqty)
    return x[x.total > x.total.sum() / len(t.supplier)].sort_values("total", ascending=False)


def q12(t: Tables) -> Frame:
    x = t.lineitem
    x = x[
        x.l_shipmode.isin(["MAIL", "SHIP"])
        & (x.l_commitdate < x.l_receiptdate)
        & (x.l_shipdate < x.l_commitdate)
        & within(x.l_receiptdate, "1994-01-01", "1995-01-01")
    ]
    x = join(t.orders, x, "o_orderkey", "l_orderkey")
    high = x.o_orderpriority.isin(["1-URGENT", "2-HIGH"])
    return x.assign(high=high, low=~high).groupby("l_shipmode")[["high", "low"]].sum().reset_index()


def q13(t: Tables) -> Frame:
    orders = t.orders[~t.orders.o_comment.str.contains("special.*requests")]
    x = t.customer.merge(orders, how="left", left_on="c_custkey", right_on="o_custkey")
    x = x.groupby("c_custkey").o_orderkey.count().value_counts().reset_index()
    return x.sort_values(["count", "o_orderkey"], ascending=False)


def q14(t: Tables) -> Frame:
    x = t.lineitem[within(t.lineitem.l_shipdate, "1995-09-01", "1995-10-01")]
    x = join(x, t.part, "l_partkey", "p_partkey")
    return Frame({"share": [100 * net(x)[x.p_type.str.startswith("PROMO")].sum() / net(x).sum()]})


def q15(t: Tables) -> Frame:
    x = t.lineitem[within(t.lineitem.l_shipdate, "1996-01-01", "1996-04-01")]
    x = total(x, "l_suppkey", net(x))
    x = join(t.supplier, x[x.total == x.total.max()], "s_suppkey", "l_suppkey")
    return x[["s_suppkey", "s_name", "s_address", "s_phone", "total"]].sort_values("s_suppkey")


def q16(t: Tables) -> Frame:
    blamed = t.supplier.s_suppkey[t.supplier.s_comment.str.contains("Customer.*Complaints")]
    x = t.part[
        (t.part.p_brand != "Brand#45")
        & ~t.part.p_type.str.startswith("MEDIUM POLISHED")
        & t.part.p_size.isin([49, 14, 23, 45, 19, 3, 36, 9])
    ]
    x = join(x, t.partsupp[~t.partsupp.ps_suppkey.isin(blamed)], "p_partkey", "ps_partkey")
    x = x.groupby(["p_brand", "p_type", "p_size"], as_index=False).ps_suppkey.nunique()
    return x.sort_values("ps_suppkey", ascending=False, kind="stable")


def q17(t: Tables) -> Frame:
    x = t.part[(t.part.p_brand == "Brand#23") & (t.part.p_container == "MED BOX")]
    x = join(x, t.lineitem, "p_partkey", "l_partkey")
    x = x[x.l_quantity < 0.2 * x.groupby("p_partkey").l_quantity.transform("mean")]
    return Frame({"yearly": [x.l_extendedprice.sum() / 7]})


def q18(t: Tables) -> Frame:
    x = t.lineitem.groupby("l_orderkey", as_index=False).l_quantity.sum()
    x = join(t.orders, x[x.l_quantity > 300], "o_orderkey", "l_orderkey")
    x = join(x, t.customer, "o_custkey", "c_custkey")
    x = x[["c_name", "c_custkey", "o_orderkey", "o_orderdate", "o_totalprice", "l_quantity"]]
    return x.sort_values(["o_totalprice", "o_orderdate"], ascending=[False, True]).head(100)


def q19(t: Tables) -> Frame:
    x = t.lineitem
    x = x[x.l_shipmode.isin(["AIR", "AIR REG"]) & (x.l_shipinstruct == "DELIVER IN PERSON")]
    x = join(x, t.part, "l_partkey", "p_partkey")
    small, medium, large = (
        (x.p_brand == brand)
        & x.p_container.isin(containers)
        & x.l_quantity.between(least, least + 10)
        & x.p_size.between(1, largest)
        for brand, containers, least, largest in data.OFFERS
    )
    return Frame({"revenue": [net(x[small | medium | large]).sum()]})


def q20(t: Tables) -> Frame:
    x = t.lineitem[within(t.lineitem.l_shipdate, "1994-01-01", "1995-01-01")]
    x = x[x.l_partkey.isin(t.part.p_partkey[t.part.p_name.str.startswith("forest")])]
    x = total(x, ["l_partkey", "l_suppkey"], x.l_quantity)
    x = join(x, t.partsupp, ["l_partkey", "l_suppkey"], ["ps_partkey", "ps_suppkey"])
    chosen = suppliers(t, "CANADA")
    chosen = chosen[chosen.s_suppkey.isin(x.ps_suppkey[x.ps_availqty > 0.5 * x.total])]
    return chosen[["s_name", "s_address"]].sort_values("s_name")


def q21(t: Tables) -> Frame:
    x = t.lineitem[["l_orderkey", "l_suppkey", "l_receiptdate", "l_commitdate"]]
    x = x[x.l_orderkey.isin(t.orders.o_orderkey[t.orders.o_orderstatus == "F"])]
    shared = x.groupby("l_orderkey").l_suppkey.transform("nunique") > 1
    x = x[shared & (x.l_receiptdate > x.l_commitdate)]
    x = x[x.groupby("l_orderkey").l_suppkey.transform("nunique") == 1]
    x = join(x, suppliers(t, "SAUDI ARABIA"), "l_suppkey", "s_suppkey")
    x = x.groupby("s_name", as_index=False).size()
    return x.sort_values(["size", "s_name"], ascending=[False, True]).head(100)


def q22(t: Tables) -> Frame:
    x = t.customer.assign(code=t.customer.c_phone.str[:2])
    x = x[x.code.isin(["13", "31", "23", "29", "30", "18", "17"])]
    x = x[x.c_acctbal > x.c_acctbal[x.c_acctbal > 0].mean()]
    x = x[~x.c_custkey.isin(t.orders.o_custkey)]
    return x.groupby("code").c_acctbal.agg(["size", "sum"]).reset_index()


class Stock(CallEngine):
    def __init__(self, suite: str, rows: int, keys: str) -> None:
        self.tables = Tables(
            **{name: pd.read_parquet(path) for name, path in data.files(rows).items()}
        )

    def answer(self, question: str) -> Frame:
        return globals()[question](self.tables)

    def to_arrow(self, answer: Frame) -> pa.Table:
        return pa.Table.from_pandas(answer.rename(columns=str), preserve_index=False)

    def digest(self, answer: Frame) -> str:
        return digest_outcome(answer)


class Towpath(Stock):
    def __init__(self, suite: str, rows: int, keys: str) -> None:
        import towpath  # Stock's process must not load it.

        towpath.install()
        super().__init__(suite, rows, keys)

"""The queries in SQL."""

import duckdb
import pyarrow as pa

from bench.calls.engine import CallEngine
from bench.pdsh import data

NET = "l_extendedprice * (1 - l_discount)"
LINES = "lineitem JOIN orders ON l_orderkey = o_orderkey"
SALES = f"{LINES} JOIN customer ON o_custkey = c_custkey"
PARTS = "lineitem JOIN part ON l_partkey = p_partkey"
SUPPLIERS = "supplier JOIN nation ON s_nationkey = n_nationkey"
REGION = "JOIN region ON n_regionkey = r_regionkey"


def within(column: str, start: str, end: str) -> str:
    return f"{column} >= '{start}' AND {column} < '{end}'"


OFFERS = " OR ".join(
    f"""p_brand = '{brand}' AND p_container IN {containers}
    AND l_quantity BETWEEN {least} AND {least + 10} AND p_size BETWEEN 1 AND {largest}"""
    for brand, containers, least, largest in data.OFFERS
)

QUERIES = {
    "q1": f"""SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice), sum({NET}),
        sum({NET} * (1 + l_tax)), avg(l_quantity), avg(l_extendedprice), avg(l_discount), count(*)
        FROM lineitem WHERE l_shipdate <= '1998-09-02' GROUP BY ALL ORDER BY 1, 2""",
    "q2": f"""SELECT s_acctbal, s_name, n_name, p_partkey, p_mfgr, s_address, s_phone, s_comment
        FROM {SUPPLIERS} {REGION} JOIN partsupp ON s_suppkey = ps_suppkey
        JOIN part ON p_partkey = ps_partkey
        WHERE p_size = 15 AND p_type LIKE '%BRASS' AND r_name = 'EUROPE'
        QUALIFY ps_supplycost = min(ps_supplycost) OVER (PARTITION BY p_partkey)
        ORDER BY 1 DESC, 3, 2, 4 LIMIT 100""",
    "q3": f"""SELECT l_orderkey, o_orderdate, o_shippriority, sum({NET}) FROM {SALES}
        WHERE c_mktsegment = 'BUILDING' AND o_orderdate < '1995-03-15' AND l_shipdate > '1995-03-15'
        GROUP BY ALL ORDER BY 4 DESC, 2 LIMIT 10""",
    "q4": f"""SELECT o_orderpriority, count(*) FROM orders
        WHERE {within("o_orderdate", "1993-07-01", "1993-10-01")} AND EXISTS
        (FROM lineitem WHERE l_orderkey = o_orderkey AND l_commitdate < l_receiptdate)
        GROUP BY ALL ORDER BY 1""",
    "q5": f"""SELECT n_name, sum({NET}) FROM {SALES}, {SUPPLIERS} {REGION}
        WHERE l_suppkey = s_suppkey AND c_nationkey = s_nationkey AND r_name = 'ASIA'
        AND {within("o_orderdate", "1994-01-01", "1995-01-01")} GROUP BY ALL ORDER BY 2 DESC""",
    "q6": f"""SELECT sum(l_extendedprice * l_discount) FROM lineitem
        WHERE {within("l_shipdate", "1994-01-01", "1995-01-01")}
        AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24""",
    "q7": f"""SELECT a.n_name AS seller, b.n_name AS buyer, year(l_shipdate), sum({NET})
        FROM {SALES} JOIN supplier ON l_suppkey = s_suppkey
        JOIN nation a ON s_nationkey = a.n_nationkey JOIN nation b ON c_nationkey = b.n_nationkey
        WHERE (a.n_name = 'FRANCE' AND b.n_name = 'GERMANY'
        OR a.n_name = 'GERMANY' AND b.n_name = 'FRANCE')
        AND {within("l_shipdate", "1995-01-01", "1997-01-01")} GROUP BY ALL ORDER BY 1, 2, 3""",
    "q8": f"""SELECT year(o_orderdate), sum(if(b.n_name = 'BRAZIL', {NET}, 0)) / sum({NET})
        FROM {SALES} JOIN nation ON c_nationkey = n_nationkey {REGION}
        JOIN part ON l_partkey = p_partkey JOIN supplier ON l_suppkey = s_suppkey
        JOIN nation b ON s_nationkey = b.n_nationkey
        WHERE r_name = 'AMERICA' AND p_type = 'ECONOMY ANODIZED STEEL'
        AND {within("o_orderdate", "1995-01-01", "1997-01-01")} GROUP BY 1 ORDER BY 1""",
    "q9": f"""SELECT n_name, year(o_orderdate), sum({NET} - ps_supplycost * l_quantity)
        FROM {LINES}, {SUPPLIERS}, part, partsupp
        WHERE s_suppkey = l_suppkey AND ps_suppkey = l_suppkey AND ps_partkey = l_partkey
        AND p_partkey = l_partkey AND p_name LIKE '%green%' GROUP BY ALL ORDER BY 1, 2 DESC""",
    "q10": f"""SELECT c_custkey, c_name, c_acctbal, n_name, c_address, c_phone, c_comment,
        sum({NET}) FROM {SALES} JOIN nation ON c_nationkey = n_nationkey
        WHERE {within("o_orderdate", "1993-10-01", "1994-01-01")} AND l_returnflag = 'R'
        GROUP BY ALL ORDER BY 8 DESC LIMIT 20""",
    "q11": f"""WITH stock AS (SELECT ps_partkey, sum(ps_supplycost * ps_availqty) AS worth
        FROM {SUPPLIERS} JOIN partsupp ON ps_suppkey = s_suppkey WHERE n_name = 'GERMANY'
        GROUP BY ALL) FROM stock
        WHERE worth > (SELECT sum(worth) FROM stock) / (SELECT count(*) FROM supplier)
        ORDER BY 2 DESC""",
    "q12": f"""SELECT l_shipmode, count(*) FILTER (o_orderpriority IN ('1-URGENT', '2-HIGH')),
        count(*) FILTER (o_orderpriority NOT IN ('1-URGENT', '2-HIGH')) FROM {LINES}
        WHERE l_shipmode IN ('MAIL', 'SHIP') AND l_commitdate < l_receiptdate
        AND l_shipdate < l_commitdate AND {within("l_receiptdate", "1994-01-01", "1995-01-01")}
        GROUP BY ALL ORDER BY 1""",
    "q13": """SELECT placed, count(*) FROM (SELECT count(o_orderkey) AS placed FROM customer
        LEFT JOIN orders ON c_custkey = o_custkey AND o_comment NOT LIKE '%special%requests%'
        GROUP BY c_custkey) GROUP BY ALL ORDER BY 2 DESC, 1 DESC""",
    "q14": f"""SELECT 100 * sum(if(p_type LIKE 'PROMO%', {NET}, 0)) / sum({NET}) FROM {PARTS}
        WHERE {within("l_shipdate", "1995-09-01", "1995-10-01")}""",
    "q15": f"""WITH sales AS MATERIALIZED (SELECT l_suppkey, sum({NET}) AS net FROM lineitem
        WHERE {within("l_shipdate", "1996-01-01", "1996-04-01")} GROUP BY ALL)
        SELECT s_suppkey, s_name, s_address, s_phone, net FROM supplier, sales
        WHERE s_suppkey = l_suppkey AND net = (SELECT max(net) FROM sales) ORDER BY 1""",
    "q16": """SELECT p_brand, p_type, p_size, count(DISTINCT ps_suppkey)
        FROM partsupp JOIN part ON p_partkey = ps_partkey WHERE p_brand <> 'Brand#45'
        AND p_type NOT LIKE 'MEDIUM POLISHED%' AND p_size IN (49, 14, 23, 45, 19, 3, 36, 9)
        AND ps_suppkey NOT IN
        (SELECT s_suppkey FROM supplier WHERE s_comment LIKE '%Customer%Complaints%')
        GROUP BY ALL ORDER BY 4 DESC, 1, 2, 3""",
    "q17": f"""SELECT sum(l_extendedprice) / 7 FROM {PARTS}
        WHERE p_brand = 'Brand#23' AND p_container = 'MED BOX'
        AND l_quantity <
        (SELECT 0.2 * avg(l_quantity) FROM lineitem WHERE l_partkey = p_partkey)""",
    "q18": f"""SELECT c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice, sum(l_quantity)
        FROM {SALES} WHERE o_orderkey IN
        (SELECT l_orderkey FROM lineitem GROUP BY 1 HAVING sum(l_quantity) > 300)
        GROUP BY ALL ORDER BY 5 DESC, 4 LIMIT 100""",
    "q19": f"""SELECT sum({NET}) FROM {PARTS}
        WHERE l_shipmode IN ('AIR', 'AIR REG') AND l_shipinstruct = 'DELIVER IN PERSON'
        AND ({OFFERS})""",
    "q20": f"""SELECT s_name, s_address FROM {SUPPLIERS} WHERE n_name = 'CANADA' AND s_suppkey IN
        (SELECT ps_suppkey FROM partsupp
        WHERE ps_partkey IN (SELECT p_partkey FROM part WHERE p_name LIKE 'forest%')
        AND ps_availqty > (SELECT 0.5 * sum(l_quantity) FROM lineitem WHERE l_partkey = ps_partkey
        AND l_suppkey = ps_suppkey AND {within("l_shipdate", "1994-01-01", "1995-01-01")}))
        ORDER BY 1""",
    "q21": f"""SELECT s_name, count(*) FROM {SUPPLIERS} JOIN lineitem a ON s_suppkey = a.l_suppkey
        JOIN orders ON o_orderkey = a.l_orderkey
        WHERE o_orderstatus = 'F' AND a.l_receiptdate > a.l_commitdate AND n_name = 'SAUDI ARABIA'
        AND EXISTS (FROM lineitem b WHERE b.l_orderkey = a.l_orderkey
        AND b.l_suppkey <> a.l_suppkey)
        AND NOT EXISTS (FROM lineitem b WHERE b.l_orderkey = a.l_orderkey
        AND b.l_suppkey <> a.l_suppkey AND b.l_receiptdate > b.l_commitdate)
        GROUP BY ALL ORDER BY 2 DESC, 1 LIMIT 100""",
    "q22": """WITH chosen AS (SELECT c_phone[:2] AS code, c_acctbal, c_custkey FROM customer
        WHERE code IN ('13', '31', '23', '29', '30', '18', '17'))
        SELECT code, count(*), sum(c_acctbal) FROM chosen
        WHERE c_acctbal > (SELECT avg(c_acctbal) FROM chosen WHERE c_acctbal > 0)
        AND NOT EXISTS (FROM orders WHERE o_custkey = c_custkey) GROUP BY ALL ORDER BY 1""",
}


class DuckDB(CallEngine):
    def __init__(self, suite: str, rows: int, keys: str) -> None:
        self.database = duckdb.connect()
        for name, path in data.files(rows).items():
            self.database.execute(f"CREATE TABLE {name} AS FROM read_parquet(?)", [str(path)])

    def answer(self, question: str) -> pa.Table:
        return pa.table(self.database.sql(QUERIES[question]))

    def to_arrow(self, answer: pa.Table) -> pa.Table:
        return answer

"""Reads orders, filters, groups, merges, sorts and writes: python job.py ORDERS CUSTOMERS OUT"""

import sys

import pandas as pd


def read(path: str) -> pd.DataFrame:
    return pd.read_csv(path) if path.endswith(".csv") else pd.read_parquet(path)


def main(orders_path: str, customers_path: str, out_path: str) -> None:
    orders, customers = read(orders_path), read(customers_path)
    orders = orders[(orders["status"] != "cancelled") & (orders["quantity"] > 0)]
    orders = orders.drop_duplicates("order")
    orders["revenue"] = orders["quantity"] * orders["price"]
    totals = orders.groupby("customer", as_index=False).agg(
        spent=("revenue", "sum"), orders=("order", "count")
    )
    report = orders.merge(customers.merge(totals, on="customer"), on="customer")
    report["share"] = report["revenue"] / report["spent"]
    report = report.sort_values(["country", "customer", "second"])
    report.to_parquet(out_path, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])

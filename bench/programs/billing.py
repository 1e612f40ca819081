"""Billing: reconcile a European ledger with bank payments, age the debts and track revenue."""

from pathlib import Path

import numpy as np
import pandas as pd

from bench.outcome import Outcome

RATES = {"USD": 0.92, "GBP": 1.16, "CHF": 1.03, "EUR": 1.0}


def make(folder: str, rows: int) -> None:
    rng = np.random.default_rng(15)
    accounts = rows // 20
    account = rng.integers(0, accounts, rows)
    issued = pd.Timestamp("2022-01-01") + pd.to_timedelta(rng.integers(0, 1000, rows), unit="D")
    net = rng.lognormal(5, 1, rows).round(2)
    pd.DataFrame(
        {
            "Invoice": np.arange(rows) + 1,
            "Account": [f"{n:07d}" for n in account],
            "Issued": issued.strftime("%d.%m.%Y"),
            "Plan": rng.choice(["Starter", "Team", "Société"], accounts)[account],
            "Currency": rng.choice(list(RATES), accounts)[account],
            "Net": net,
            "Terms": rng.choice(["net 14", "net 30", "net 60"], rows),
        }
    ).to_csv(f"{folder}/invoices.csv", sep=";", decimal=",", encoding="latin-1", index=False)
    paid = np.flatnonzero(rng.random(rows) < 0.9)
    pd.DataFrame(
        {
            "booked": issued[paid] + pd.to_timedelta(rng.integers(0, 7e6, len(paid)), unit="s"),
            "memo": [f"Payment ref INV-{n + 1:08d} thank you" for n in paid],
            "amount": (net[paid] * rng.choice([1.2, 0.6], len(paid), p=[0.95, 0.05])).round(2),
        }
    ).sort_values("booked").to_csv(f"{folder}/bank.csv.gz", index=False)
    days = pd.bdate_range("2021-12-01", "2024-12-31")
    drift = 1 + rng.normal(0, 0.002, (len(days), len(RATES))).cumsum(axis=0) * [1, 1, 1, 0]
    rates = pd.DataFrame(drift * list(RATES.values()), days, list(RATES))
    rates.to_csv(f"{folder}/rates.csv", index_label="date")


def run(folder: str) -> dict[str, Outcome]:
    inv = pd.read_csv(
        f"{folder}/invoices.csv", sep=";", decimal=",", encoding="latin-1", dtype={"Account": str}
    ).rename(columns=str.lower)
    bank = pd.read_csv(f"{folder}/bank.csv.gz", parse_dates=["booked"])
    rates = pd.read_csv(f"{folder}/rates.csv", parse_dates=["date"])
    rates = rates.melt(id_vars="date", var_name="currency", value_name="rate").sort_values("date")

    inv["issued"] = pd.to_datetime(inv["issued"], format="%d.%m.%Y")
    inv["reference"] = "INV-" + inv["invoice"].astype(str).str.zfill(8)
    days = inv["terms"].str.replace("net ", "").astype(int)
    inv["due"] = inv["issued"] + pd.to_timedelta(days, unit="D")
    inv["gross"] = (inv["net"] * 1.2).round(2)
    inv = inv.sort_values(["issued", "invoice"])
    inv = pd.merge_asof(inv, rates, left_on="issued", right_on="date", by="currency")
    inv["eur"] = inv["net"] * inv["rate"]

    bank["reference"] = bank["memo"].str.extract(r"(INV-\d+)")
    paid = bank.groupby("reference", as_index=False).agg(
        paid=("amount", "sum"), paid_on=("booked", "max")
    )
    df = inv.merge(paid, on="reference", how="left", validate="one_to_one")
    df["open"] = (df["gross"] - df["paid"].fillna(0)).round(2)
    df["status"] = "partial"
    df.loc[df["paid"].isna(), "status"] = "unpaid"
    df.loc[df["open"].abs() < 0.02, "status"] = "paid"
    df["days_late"] = (df["paid_on"].dt.normalize() - df["due"]).dt.days.clip(lower=0)
    df["balance"] = df.groupby("account")["open"].cumsum()

    debts = df.query("status != 'paid'").copy()
    debts["overdue"] = (pd.Timestamp("2024-12-31") - debts["due"]).dt.days
    debts["bucket"] = pd.cut(debts["overdue"], [-np.inf, 30, 90, 180, 365, np.inf])
    debts["note"] = debts.apply(
        lambda r: f"{r['reference']}: {r['open']:.2f} {r['currency']}", axis=1
    )
    ageing = debts.pivot_table("open", "currency", "bucket", aggfunc="sum", margins=True)

    df["quarter"] = df["issued"].dt.to_period("Q")
    revenue = df.groupby(["account", "quarter"])["eur"].sum().unstack(fill_value=0)
    change = revenue.diff(axis=1)
    bridge = pd.DataFrame(
        {
            "growth": change.where(change > 0).sum(),
            "shrinkage": change.where(change < 0).sum(),
            "lapsed": ((revenue == 0) & (revenue.shift(axis=1) > 0)).sum(),
        }
    )
    report = df[["reference", "account", "issued", "due", "gross", "open", "balance", "status"]]
    report.to_csv(f"{folder}/ledger.csv", sep=";", decimal=",", float_format="%.2f", index=False)
    return {
        "ageing": ageing,
        "bridge": bridge,
        "lateness": df.groupby(["plan", "terms"])["days_late"].agg(["mean", "median", "count"]),
        "reminders": debts.groupby("account")["note"].agg("; ".join),
        "ledger": Path(folder, "ledger.csv"),
    }

"""Messy text: clean an untidy contact list, and find its duplicates."""

from pathlib import Path

import numpy as np
import pandas as pd

from bench.outcome import Outcome

FIRST = ["Ana", "Björn", "Chloé", "Dev", "Emma", "Farid", "Grace", "Hiro", "Inès", "José", "Kim"]
SYLLABLES = [
    "an",
    "ber",
    "cor",
    "dal",
    "en",
    "fitz",
    "gar",
    "hol",
    "is",
    "kov",
    "lin",
    "mor",
    "son",
]
CITIES = ["New York", "NYC", "Los Angeles", "L.A.", "Chicago", "St. Louis", "Saint Louis", "Boston"]
WORDS = ["great", "late", "refund", "the", "delivery", "was", "broken", "thanks!", "very", "price,"]


def make(folder: str, rows: int) -> None:
    rng = np.random.default_rng(13)

    def mangle(texts: list[str]) -> list[str]:
        ways = [str, str, str, str.upper, str.lower, " {} ".format, lambda _: "n/a"]
        chosen = rng.choice(len(ways), rows, p=[0.25, 0.25, 0.2, 0.1, 0.1, 0.08, 0.02])
        return [ways[way](text) for way, text in zip(chosen, texts, strict=True)]

    ids = rng.integers(0, 4 * rows, rows).tolist()
    first = [FIRST[n % 11] for n in ids]
    last = ["".join(SYLLABLES[n // 13**k % 13] for k in range(3)).title() for n in ids]
    phones = ["({}) 555-{:04d}", "{}.555.{:04d}", "+1 {} 555 {:04d}"]
    joined = pd.Timestamp("2015") + pd.to_timedelta(rng.integers(0, 3000, rows), unit="D")
    pd.DataFrame(
        {
            "Full Name ": mangle([f"{a}  {b}" for a, b in zip(first, last, strict=True)]),
            "E-mail": mangle([f"{b}{n}@mail{n % 40}.test" for b, n in zip(last, ids, strict=True)]),
            "Phone": mangle([phones[n % 3].format(200 + n % 700, n % 9973) for n in ids]),
            "Address": mangle([f"{n % 997} {SYLLABLES[n % 13]} St., {n % 89999:05d}" for n in ids]),
            "City": mangle(rng.choice(CITIES, rows).tolist()),
            "Joined": np.where(rng.random(rows) < 0.03, "unknown", joined.strftime("%m/%d/%Y")),
            "Spent": mangle([f"${x:,.2f}" for x in rng.lognormal(6, 1.3, rows)]),
            "Subscribed": rng.choice(["Y", "yes", "Yes", "N", "no", ""], rows),
            "Comment": [" ".join(row) for row in rng.choice(WORDS, (rows, 5)).tolist()],
        }
    ).to_csv(f"{folder}/contacts.csv", index=False)


def run(folder: str) -> dict[str, Outcome]:
    df = pd.read_csv(f"{folder}/contacts.csv")
    df.columns = df.columns.str.strip().str.lower().str.replace(" ", "_").str.replace("-", "")
    for column in df.columns:
        df[column] = df[column].str.strip()
    df = df.dropna(subset=["full_name", "email"])

    df["full_name"] = df["full_name"].str.replace(r"\s+", " ", regex=True).str.title()
    df[["first", "last"]] = df["full_name"].str.split(" ", n=1, expand=True)
    df["initials"] = df["first"].str[0] + df["last"].str[0]
    df["email"] = df["email"].str.lower()
    df = df[df["email"].str.match(r"^[\w.]+@[\w.]+\.[a-z]{2,}$")]
    df["domain"] = df["email"].str.split("@").str[1]
    digits = df["phone"].str.replace(r"\D", "", regex=True).str[-10:]
    df["phone"] = digits.str[:3] + "-" + digits.str[3:6] + "-" + digits.str[6:]
    df["zip"] = df["address"].str.extract(r"(\d{5})$")
    df["city"] = df["city"].str.title()
    df["city"] = df["city"].replace(
        {"Nyc": "New York", "L.A.": "Los Angeles", "Saint Louis": "St. Louis"}
    )
    df["joined"] = pd.to_datetime(df["joined"], format="%m/%d/%Y", errors="coerce")
    df["spent"] = pd.to_numeric(df["spent"].str.replace("[$,]", "", regex=True), errors="coerce")
    df["subscribed"] = df["subscribed"].str.lower().isin(["y", "yes"])
    df["complaint"] = df["comment"].str.contains("late|broken|refund", case=False)
    df["length"] = df["comment"].str.len()

    repeats = df[df.duplicated("email", keep=False)].groupby("domain").size()
    df = df.sort_values(["joined", "email"]).drop_duplicates("email", keep="last")
    words = df["comment"].str.replace(r"[^\w\s]", "", regex=True).str.split().explode()
    cities = df.groupby("city").agg(
        people=("email", "count"), spent=("spent", "median"), complaints=("complaint", "mean")
    )
    df.drop(columns=["comment", "address"]).to_csv(f"{folder}/clean.csv", index=False)
    return {
        "repeats": repeats,
        "words": words.value_counts(),
        "cities": cities,
        "joiners": df.groupby(df["joined"].dt.strftime("%Y-%m"))["subscribed"].mean(),
        "clean": Path(folder, "clean.csv"),
    }

"""Web logs: parse requests, drop the bots, cut visits into sessions and follow the funnel."""

import numpy as np
import pandas as pd

from bench.outcome import Outcome

AGENTS = [
    *(f"Mozilla/5.0 (Windows NT 10.0; Win64) Chrome/{v}.0 Safari/537.36" for v in range(110, 125)),
    *(f"Mozilla/5.0 (X11; Linux x86_64; rv:{v}.0) Firefox/{v}.0" for v in range(115, 124)),
    *(f"Mozilla/5.0 (iPhone; CPU iPhone OS {v}_1) Mobile Safari/604.1" for v in range(14, 18)),
    "Mozilla/5.0 (compatible; ExampleBot/2.1)",
    "friendly-crawler/1.0",
]


def make(folder: str, rows: int) -> None:
    rng = np.random.default_rng(11)
    visits, visitors = rows // 7, rows // 25
    visit = rng.integers(0, visits, rows)
    visitor = rng.integers(0, visitors, visits)[visit]
    seconds = rng.integers(0, 28 * 86400, visits)[visit] + rng.integers(0, 1500, rows)
    time = pd.Timestamp("2024-05-01") + pd.to_timedelta(seconds, unit="s")
    pages = ["/", "/search", "/product/", "/cart", "/checkout", "/static/app.js"]
    page = rng.choice(pages, rows, p=[0.2, 0.17, 0.4, 0.08, 0.03, 0.12])
    urls = [
        f"{p}{n % 4000}" if p == "/product/" else f"{p}?q=item{n}" if p == "/search" else p
        for p, n in zip(page, rng.integers(0, 10**6, rows), strict=True)
    ]
    addresses = np.array([f"10.{n >> 16}.{n >> 8 & 255}.{n & 255}" for n in range(visitors)])
    size = rng.lognormal(8, 1, rows).astype(int).astype(str)
    pd.DataFrame(
        {
            "ip": addresses[visitor],
            "time": time.strftime("%d/%b/%Y:%H:%M:%S +0000"),
            "request": [f"{'POST' if u == '/checkout' else 'GET'} {u} HTTP/1.1" for u in urls],
            "status": rng.choice([200, 304, 404, 500], rows, p=[0.86, 0.09, 0.04, 0.01]),
            "bytes": np.where(rng.random(rows) < 0.08, "-", size),
            "agent": rng.choice(AGENTS, visitors)[visitor],
            "latency": rng.gamma(2, 0.06, rows).round(4),
        }
    ).iloc[np.argsort(seconds)].to_csv(f"{folder}/access.log", sep=" ", index=False, header=False)


def browser(agent: str) -> str:
    for name in ["Firefox", "Chrome", "Safari"]:
        if name in agent:
            return name
    return "Other"


def run(folder: str) -> dict[str, Outcome]:
    names = ["ip", "time", "request", "status", "bytes", "agent", "latency"]
    logs = pd.read_csv(f"{folder}/access.log", sep=" ", header=None, names=names, na_values="-")
    logs["time"] = pd.to_datetime(logs["time"], format="%d/%b/%Y:%H:%M:%S %z")
    logs["time"] = logs["time"].dt.tz_convert("America/New_York")
    logs[["method", "url", "protocol"]] = logs["request"].str.split(" ", expand=True)
    logs["path"] = logs["url"].str.split("?").str[0]
    logs["section"] = logs["path"].str.extract(r"^/([a-z]+)", expand=False).fillna("home")
    logs["bytes"] = logs["bytes"].fillna(0).astype(int)
    logs["is_error"] = logs["status"] >= 400

    hourly = (
        logs.set_index("time")
        .resample("h")
        .agg({"ip": "nunique", "bytes": "sum", "is_error": "mean"})
    )
    slow = logs.groupby("section")["latency"].quantile([0.5, 0.95, 0.99]).unstack()
    statuses = pd.crosstab(logs["section"], logs["status"], normalize="index")

    is_bot = logs["agent"].str.lower().str.contains("bot|crawler|spider")
    views = logs[~is_bot & ~logs["path"].str.endswith((".js", ".css"))].copy()
    views["browser"] = views["agent"].apply(browser)
    views["hour"] = views["time"].dt.hour
    views["weekday"] = views["time"].dt.day_name()
    heatmap = views.pivot_table(index="weekday", columns="hour", values="url", aggfunc="count")

    views = views.sort_values(["ip", "time"])
    gap = views.groupby("ip")["time"].diff()
    views["session"] = (gap.isna() | (gap > pd.Timedelta(minutes=30))).cumsum()
    views["next"] = views.groupby("session")["section"].shift(-1).fillna("exit")
    sessions = views.groupby("session").agg(
        start=("time", "min"),
        end=("time", "max"),
        pages=("path", "count"),
        landing=("section", "first"),
        browser=("browser", "first"),
    )
    sessions["minutes"] = (sessions["end"] - sessions["start"]).dt.total_seconds() / 60
    sessions["bought"] = sessions.index.isin(views.loc[views["section"] == "checkout", "session"])
    return {
        "hourly": hourly,
        "slow": slow,
        "statuses": statuses,
        "heatmap": heatmap,
        "top": views["path"].value_counts().head(25),
        "flow": views.groupby("section")["next"].value_counts(normalize=True),
        "sessions": sessions,
        "daily": sessions.groupby([sessions["start"].dt.date, "browser"])["bought"].mean(),
    }

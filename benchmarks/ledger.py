"""What a ledger costs: serving against MLflow, `predict`, audits and the review page.

The model is `auto` on 10,000 rows of Adult, and the cases are drawn from its other rows.

    python benchmarks/ledger.py --data FOLDER [--mlflow PYTHON] [--against PYTHON] [--postgres URL]
"""

import argparse
import asyncio
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import chdir, contextmanager, suppress
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from harness import print_table, spent, timed
from outside_tables import load_table

from demur import CertifiedClassifier, Ledger

DEMUR = [sys.executable, "-m", "demur"]
PAST_ROWS = 10_000
CLIENTS = 16
SECONDS = 10
CHECKS = ["--spot-check", "0.05"]


@contextmanager
def running(command):
    """Give the port, which is the command's last argument, once the server answers."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, str(port)], start_new_session=True, **quiet) as server:
        try:
            while not answers(port):
                assert server.poll() is None, command
                time.sleep(0.2)
            yield port
        finally:
            os.killpg(server.pid, signal.SIGTERM)


def answers(port):
    with suppress(OSError):
        return bool(fetch(port, "/health"))


def fetch(port, path, body=None):
    connection = HTTPConnection("127.0.0.1", port)
    cookie = {"Cookie": f"demur_browser={0:024}"}
    connection.request("POST" if body else "GET", path, body, cookie)
    answer = connection.getresponse()
    assert answer.status < 400
    return answer.read().decode() or answer.status


async def load(port, path, bodies, seconds):
    """Give each request's seconds. Every client keeps its connection, and sends one at a time."""
    delays = []
    end = time.perf_counter() + seconds

    async def client():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while (start := time.perf_counter()) < end:
            body = next(bodies)
            head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json"
            writer.write(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
            answer = await reader.readuntil(b"\r\n\r\n")
            assert answer.startswith(b"HTTP/1.1 200"), answer
            await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", answer)[1]))
            delays.append(time.perf_counter() - start)
        writer.close()

    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return delays


def serving(cases, options):
    rows = json.loads(cases.to_json(orient="records"))
    ours = [*DEMUR, "serve", "model.demur", *CHECKS]
    servers = {
        "Demur, recording nothing": [*ours, "--port"],
        "Demur, with SQLite": [*ours, "--ledger", "served.db", "--port"],
    }
    if options.postgres:
        servers["Demur, with PostgreSQL"] = [*ours, "--ledger", options.postgres, "--port"]
    for name, command in servers.items():
        yield name, *requests_a_second(command, "/decide", rows)
    if options.mlflow:
        peer = [options.mlflow, Path(__file__).with_name("mlflow_peer.py"), "past.parquet"]
        bodies = [{"dataframe_records": [row]} for row in rows]
        yield "MLflow, recording nothing", *requests_a_second(peer, "/invocations", bodies)


def requests_a_second(command, path, objects):
    bodies = cycle(list(map(json.dumps, objects)))
    with running(command) as port:
        asyncio.run(load(port, path, bodies, 2))
        delays = asyncio.run(load(port, path, bodies, SECONDS))
    return f"{len(delays) / SECONDS:,.0f}", f"{1000 * np.quantile(delays, 0.99):.0f}"


def at_size(cases, outcomes, rows, options):
    drawn = np.random.default_rng(0).integers(len(cases), size=rows)
    cases.iloc[drawn].assign(case=range(rows)).to_csv("new.csv", index=False)
    flags = "new.csv", *CHECKS, "--id", "case", "--date", "2026-01-31", "--output"
    ledger = "--ledger", f"{rows}.db"
    plain = timed(lambda: spent([*DEMUR, "predict", "model.demur", *flags, f"{rows}.csv"]))[0]
    recorded = timed(lambda: spent([*DEMUR, "predict", "model.demur", *flags, "x.csv", *ledger]))[0]

    decided = pd.read_csv("x.csv", usecols=["case", "accepted", "spot_check"])
    checked = decided.assign(outcome=outcomes[drawn])[decided["spot_check"] | ~decided["accepted"]]
    Path("x.csv").unlink()
    checked = checked[: int(0.7 * len(checked))][["case", "outcome"]]
    checked.to_csv("outcomes.csv", index=False)
    with Ledger(ledger[1]) as record:
        record.add_outcomes(checked)
    files = "audit", "model.demur", f"{rows}.csv", "--id", "case", "--outcomes", "outcomes.csv"
    audits = [[*DEMUR, "audit", *ledger], [*DEMUR, *files]]
    if options.against:  # which reads only a model and decisions of its own
        theirs = [options.against, "-m", "demur"]
        spent([*theirs, "predict", "theirs.demur", *flags, "x.csv"])
        audits.append([*theirs, "audit", "theirs.demur", "x.csv", *files[3:]])
    costs = ["{:.1f} s, {:.0f} MiB".format(*spent(command)) for command in audits]
    Path("x.csv").unlink(missing_ok=True)
    with running([*DEMUR, "serve", *ledger, "--port"]) as port:
        delays = [1000 * next_case_seconds(port) for _ in range(30)]
    predicting = f"{plain:.1f} s", f"{recorded:.1f} s", f"{recorded / plain:.2f}"
    return f"{rows:,}", *predicting, f"{np.median(delays):.0f} ms", *costs


def next_case_seconds(port):
    """Time an answer, and the page that follows it."""
    decision_id = re.search(r'id="answer">\s*<input [^>]*value="(\w+)"', fetch(port, "/review"))[1]
    start = time.perf_counter()
    fetch(port, "/review", f"decision_id={decision_id}&action=0")
    fetch(port, "/review")
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True, help="the folder that holds tables/")
    parser.add_argument("--mlflow", help="a Python that has MLflow and LightGBM")
    parser.add_argument("--against", help="a Python that has another release of Demur")
    parser.add_argument("--postgres", help="the URL of an empty database")
    parser.add_argument("--rows", type=int, nargs="*", default=[1000, 100_000, 1_000_000])
    options = parser.parse_args()
    X, codes = load_table("adult", options.data)
    y = np.array(["low", "high"])[codes]
    past = X[:PAST_ROWS].assign(outcome=y[:PAST_ROWS])
    with TemporaryDirectory() as folder, chdir(folder):
        past.to_parquet("past.parquet")
        CertifiedClassifier(accuracy=0.93).fit(past[list(X)], past["outcome"]).save("model.demur")
        if options.against:
            run = "run past.parquet --target outcome --accuracy 0.93"
            spent([options.against, "-m", "demur", *run.split()])
            Path("results/past/model.demur").rename("theirs.demur")
        print_table(
            f"One case a request, from {CLIENTS} clients",
            ["Server", "Requests a second", "99th percentile, ms"],
            serving(X[PAST_ROWS:], options),
        )
        header = ["Decisions", "predict", "With a ledger", "Ratio", "Next case"]
        header += ["audit of the ledger", "Of files", "The other's"][: 3 if options.against else 2]
        print_table(
            "By size, with the audits in CPU seconds",
            header,
            (at_size(X[PAST_ROWS:], y[PAST_ROWS:], rows, options) for rows in options.rows),
        )


if __name__ == "__main__":
    main()

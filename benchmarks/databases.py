"""`demur predict` on the same synthetic rows as CSV and in PostgreSQL, which this starts itself.

The runs take turns, and the quickest of each counts. The server's CPU time is shown apart.

    python benchmarks/databases.py [--rows 250000 1000000] [--repeats 3] [--method auto]
"""

import argparse
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import psycopg
from harness import print_table, spent, timed
from pyarrow import csv

from demur import CertifiedClassifier, read_table

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from running import running_postgres

PAST_ROWS = 5000
CASES = """
CREATE TABLE {name} AS SELECT
    n::bigint AS id,
    md5(n::text)::uuid AS customer,
    (ARRAY['battery', 'tyre', 'engine', 'clutch'])[1 + floor(4 * random())] AS fault,
    'brand ' || floor(30 * random() ^ 3) AS brand,
    round((200 * random())::numeric, 1)::float8 AS mileage,
    (500 * random())::numeric(8, 2) AS price,
    CASE WHEN random() > 0.1 THEN floor(6 * random())::int END AS visits,
    2010 + floor(15 * random())::int AS year,
    random() < 0.3 AS member,
    date '2025-01-01' + floor(365 * random())::int AS bought,
    timestamp '2026-01-01' + floor(3e7 * random()) * interval '1 second' AS called
FROM generate_series(1, {rows}) AS n
"""
WITH_OUTCOMES = """
SELECT *, CASE WHEN (fault IN ('engine', 'clutch'))::int + mileage / 200 + price / 1000
    + member::int / 4.0 + random() > 1.85 THEN 'tow' ELSE 'fixed' END AS status FROM past
"""


def export(connection, query, path):
    with connection.cursor().copy(f"COPY ({query}) TO STDOUT (FORMAT csv, HEADER)") as copy:
        Path(path).write_bytes(b"".join(map(bytes, copy)))


def server_seconds(server):
    """A backend's time is added to the server's once the backend has ended."""
    used = server.cpu_times()
    return used.children_user + used.children_system


def measured(server, output, *source):
    command = [sys.executable, "-m", "demur", "predict", "model.demur", *source, "-o", output]
    before = server_seconds(server)
    clock, (cpu, peak) = timed(lambda: spent(command))
    return clock, cpu, server_seconds(server) - before, peak


def compared(connection, url, rows, repeats):
    backend = connection.execute("SELECT pg_backend_pid()").fetchone()[0]
    server = psutil.Process(backend).parent()
    name = f"cases_{rows}"
    connection.execute(CASES.format(name=name, rows=rows))
    connection.execute(f"VACUUM ANALYZE {name}")
    export(connection, f"SELECT * FROM {name}", "cases.csv")
    sources = {"CSV": ["cases.csv"], "PostgreSQL": [url, "--query", name]}
    runs = {kind: [] for kind in sources}
    for _ in range(repeats):
        for kind, source in sources.items():
            runs[kind].append(measured(server, f"{kind}.csv", *source))
    assert decisions_in("CSV.csv").equals(decisions_in("PostgreSQL.csv"))
    least = {kind: list(map(min, zip(*own, strict=True))) for kind, own in runs.items()}
    for kind, (clock, cpu, servers, _) in least.items():
        peak = max(run[-1] for run in runs[kind])
        seconds = (f"{each:.1f}" for each in (clock, cpu, servers))
        ratios = clock / least["CSV"][0], (cpu + servers) / least["CSV"][1]
        yield f"{rows:,}", kind, *seconds, f"{peak:.0f}", *(f"{ratio:.2f}" for ratio in ratios)


def decisions_in(path):
    decided = csv.read_csv(path).sort_by("id")
    return decided.select(decided.column_names[decided.column_names.index("prediction") :])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[250_000, 1_000_000])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--method", default="auto")
    options = parser.parse_args()
    with running_postgres() as empty_database, TemporaryDirectory() as folder, chdir(folder):
        url = empty_database()
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute("SELECT setseed(0)")
            connection.execute(CASES.format(name="past", rows=PAST_ROWS))
            connection.execute(f"CREATE TABLE settled AS {WITH_OUTCOMES}")
            past = read_table(url, query="settled")
            model = CertifiedClassifier(options.method, accuracy=0.9)
            model.fit(past.drop(columns=["id", "customer", "status"]), past["status"])
            model.save("model.demur")
            header = ["Rows", "From", "Seconds", "CPU seconds", "The server's", "Peak MiB"]
            print_table(
                f"Deciding synthetic rows with {model.certificate_.method}",
                [*header, "Time against CSV", "All CPU against CSV"],
                (
                    row
                    for rows in options.rows
                    for row in compared(connection, url, rows, options.repeats)
                ),
            )


if __name__ == "__main__":
    main()

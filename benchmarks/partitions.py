"""Times the recipes of docs/mlflow.md on a synthetic table, and compares them with the command.

Run it in the environment that `make test-mlflow` leaves:

    .venv-mlflow/bin/python benchmarks/partitions.py
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, contextmanager

import numpy as np
import pandas as pd

import demur

ROWS = 300_000


def table(rows, seed):
    random = np.random.default_rng(seed)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(rows) * 365 // rows, "D")
    X = pd.DataFrame(random.normal(size=(rows, 6)).round(3), columns=list("abcdef"))
    X["kind"] = random.choice(["007", "012", "x", None], rows)
    X["day"] = days.strftime("%d/%m/%Y")
    return X, X["a"] * X["b"] + X["c"] + random.normal(size=rows) / 2 > 0


@contextmanager
def timed(name):
    start = time.perf_counter()
    yield
    print(f"{name}: {time.perf_counter() - start:.1f} s")


def compare(output):
    columns = ["prediction", "accepted", "reason_code", "reliability"]
    own, expected = (
        pd.read_parquet(each).astype({"ticket": int}).set_index("ticket").sort_index()[columns]
        for each in (output, "decided.parquet")
    )
    print(f"  rows that differ: {(own != expected).any(axis=1).sum()} of {len(own):,}")


def main():
    import dask.dataframe as dd
    import mlflow
    from pyspark.sql import SparkSession
    from pyspark.sql.functions import struct

    from demur.mlflow import save_model

    demur.CertifiedClassifier("boosting", accuracy=0.9).fit(*table(10_000, 0)).save("model.demur")
    save_model("model.demur", "saved")
    table(ROWS, 1)[0].to_csv("new.csv", index_label="ticket")
    model = mlflow.pyfunc.load_model("saved")
    with timed("demur predict"):
        command = ["predict", "model.demur", "new.csv", "--output", "decided.parquet"]
        subprocess.run([sys.executable, "-m", "demur", *command], check=True)
    with timed("MLflow"):
        cases = pd.read_csv("new.csv")
        cases.join(model.predict(cases)).to_parquet("by-mlflow")
    compare("by-mlflow")
    with timed("Dask"):
        cases = dd.read_csv("new.csv", dtype=str, keep_default_na=False, blocksize="2MB")
        cases.map_partitions(lambda part: part.join(model.predict(part))).to_parquet("by-dask")
    compare("by-dask")
    builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", False)
    with builder.getOrCreate() as spark, timed("Spark, once its session is up"):
        cases = spark.read.csv("new.csv", header=True)
        decision = mlflow.pyfunc.spark_udf(spark, "saved")(struct("*")).alias("decision")
        cases.select("ticket", decision).select("ticket", "decision.*").write.parquet("by-spark")
    compare("by-spark")


if __name__ == "__main__":
    os.environ.update(MLFLOW_DISABLE_TELEMETRY="true", SPARK_LOCAL_IP="127.0.0.1")
    os.environ.update(PYSPARK_PYTHON=sys.executable)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        main()

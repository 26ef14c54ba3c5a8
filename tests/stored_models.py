"""Recording models of synthetic callouts, and their decisions, as a release leaves them."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from callouts import make_callouts

import demur


def cases(rows, seed):
    X, y = make_callouts(rows, seed)
    random = np.random.default_rng(seed)
    words = random.choice(["car", "will", "not", "go", "loud", "hot", "wet"], (rows, 4))
    return X.assign(
        note=[" ".join(row) for row in words],
        day=pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 700, rows), "D"),
        expert=y.mask(random.random(rows) < 0.1, "tow"),
    ), y.mask(X["mileage"] < 35, "other")


def write_export(path, rows, seed):
    """As a German spreadsheet saves it: decimal commas, the day first, and a unit."""
    X, y = cases(rows, seed)
    table = X[["fault"]].assign(
        mileage=[f"{value} km".replace(".", ",") for value in X["mileage"]],
        charge=(X["mileage"] / 7).round(3),
        day=X["day"].dt.strftime("%d/%m/%Y"),
        garage=[f"G{row // 2}" for row in range(rows)],
        status=y,
    )
    table.to_csv(path, sep=";", decimal=",", index=False)
    return table


def record_run(here):
    """By the commands. No date of the new rows shows by itself that the day comes first."""
    new = write_export(here / "export.csv", 40, seed=1)
    new = new[new["day"].str[:2] <= "12"].drop(columns="status")
    new.to_csv(here / "export.csv", sep=";", decimal=",", index=False)
    with TemporaryDirectory() as folder:
        write_export(Path(folder, "past.csv"), 400, seed=0)
        run = "run past.csv --target status --group garage --method logistic --accuracy 0.6"
        subprocess.run([sys.executable, "-m", "demur", *run.split()], cwd=folder, check=True)
        shutil.copyfile(Path(folder, "results/past/model.demur"), here / "run.demur")
    predict = "predict run.demur export.csv --output run.csv"
    subprocess.run([sys.executable, "-m", "demur", *predict.split()], cwd=here, check=True)


def record(here, name, settings, past, new):
    model = demur.CertifiedClassifier(**settings).fit(*past)
    model.save(here / f"{name}.demur")
    model.decide(new).to_csv(here / f"{name}.csv", index=False)


def audited(model, service):
    """What audits find in cases as they came, and in the same with other mileages and outcomes."""
    X, y = service.drop(columns="status"), service["status"]
    usual = model.audit(X, y).as_mapping()
    moved = model.audit(X.assign(mileage=X["mileage"] + 40), y[::-1]).as_mapping()
    return {
        "accepted_share": usual["accepted_share"],
        "answers": [[row["answer"], row["right"], row["wrong"]] for row in usual["answers"]],
        "statuses": [claim["status"] for audit in (usual, moved) for claim in audit["claims"]],
        "alarms": [audit["alarm"] or audit["moved"] for audit in (usual, moved)],
        "mileage_has_moved": "mileage" in [move["column"] for move in moved["moves"]],
    }

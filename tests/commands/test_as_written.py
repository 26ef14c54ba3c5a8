"""One run on a synthetic table with an odd layout, and classes that YAML takes for numbers."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd

from demur.runner.bundle import HOME

CONFIG = """
studies:
  - name: s
    data: past.csv
    target: 010
    id: case
    separator: "~"
    decimal: ","
    certify: {method: nb, accuracy: 0.85, never: [1.10]}
    score: new.csv
    spot_check: 1
    service: {decided: decided.csv, outcomes: outcomes.csv, renew: false}
"""


def test_a_study_is_read_as_written_from_its_table_to_its_audit(demur, tmp_path):
    def save(table, name):
        table.to_csv(tmp_path / name, sep="~", decimal=",", float_format="%.3f", index=False)

    wear = np.random.default_rng(0).uniform(1, 9, 500)
    cases = pd.DataFrame({"case": range(500), "wear": wear, "site": "north"})
    cases["ticket"] = [f"T-{n}" for n in range(500)]
    cases["010"] = np.where(wear > 5, "1.10", "1.1")
    save(cases[:400], "past.csv")
    save(cases[400:].drop(columns="010"), "new.csv")
    save(cases[400:][["case", "010"]], "outcomes.csv")
    (tmp_path / "s.yaml").write_text(CONFIG)
    status, output, _ = demur("run", tmp_path / "s.yaml", "--dir", tmp_path)
    assert status == 0
    assert "'site', whose values never change" in output
    assert "'ticket', whose values only name a row" in output
    scored = tmp_path / "results/s/scored/new.csv"
    decided = pd.read_csv(scored, dtype=str)
    assert set(decided["prediction"][decided["accepted"] == "true"]) == {"1.1"}
    assert (decided["prediction"].to_numpy() == cases["010"][400:]).mean() > 0.9

    (tmp_path / "decided.csv").write_bytes(scored.read_bytes())
    plain = [sys.executable, "-m", "snakemake", "-s", HOME / "Snakefile", "--cores", "1"]
    subprocess.run([*plain, "--configfile", "s.yaml"], cwd=tmp_path, check=True)
    assert scored.read_bytes() == (tmp_path / "decided.csv").read_bytes()
    audit = json.loads((tmp_path / "results/s/service/audit.json").read_text())
    assert audit["claims"][0]["rows"] > 20

"""What `demur run` prints, on synthetic tables."""

import re
import shlex

import numpy as np
import pandas as pd
from populations import chained_answers, drawn

from demur import CertifiedClassifier
from demur.reports import verdict


def test_a_cascades_summary_fits_a_screen_and_its_next_command_works(demur, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    X, chances = chained_answers(600, random)
    X.assign(truth=drawn(chances, random), office="north").to_csv("past cases.csv", index=False)
    X[["answer", "confidence"]].to_csv("NEW_CASES.csv", index=False)
    sources = ["--given", "answer", "--given", "confidence", "--then", "later,later_confidence"]
    status, out, _ = demur("run", "past cases.csv", "--target=truth", "--accuracy=0.85", *sources)
    assert status == 0
    lines = out.strip().splitlines()
    assert sum(1 + len(line) // 80 for line in lines) <= 20
    assert lines[1].endswith("of new cases can be decided automatically at 85% accuracy.")
    assert "  - Demur left out the column 'office', whose values never change." in lines
    assert demur(*shlex.split(lines[-1])[2:])[0] == 0
    said = float(re.search(r"(\d+)% need an answer from 'later'", out)[1])
    assert round(100 * (pd.read_csv("decided.csv")["reason_code"] == "ask_next").mean()) == said
    report = (tmp_path / "results/past cases/report.html").read_text(encoding="utf-8")
    assert "What does the cascade save?" in report
    assert "never saw the outcomes" in report


def test_a_hold_out_far_below_its_forecast_is_named():
    def warnings(shrinking):
        random = np.random.default_rng(0)
        is_late = np.arange(4000) >= 2800
        x = random.normal(size=4000) * np.where(is_late, shrinking, 1)
        y = random.logistic(size=4000) < 5 * x
        model = CertifiedClassifier("logistic", 0.95).fit(x[:, None], y, time=np.arange(4000))
        return model.certificate_, verdict.warnings(model.model_.certificate)

    certificate, (warning,) = warnings(0.5)
    share, expected = (f"{certificate[key]:.0%}" for key in ("accepted_share", "expected_share"))
    assert f"worse than forecast: {share} of cases are accepted, where {expected} was" in warning
    assert warnings(1)[1] == []

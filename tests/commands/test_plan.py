import os
import time

import pytest
from callouts import make_callouts

from demur import load
from demur._core.files import read_json


def test_a_plan_spends_nothing_and_a_run_at_another_accuracy_refits_nothing(demur, tmp_path):
    X, y = make_callouts(2500, seed=0)
    X.assign(y=y).to_csv(tmp_path / "past.csv", index=False)
    flags = tmp_path / "past.csv", "--target", "y", "--method", "nb", "--dir", tmp_path
    status, output, notices = demur("plan", *flags, "--accuracy", "0.8")
    study = tmp_path / "results" / "past"
    assert status == 0
    assert "learning from" in notices
    (row,) = (line.split() for line in output.splitlines() if line.split()[:1] == ["90%"])
    assert row[-2:] == ["--evidence", "holdout"]
    assert {file.name for file in study.iterdir()} == {"certify", "logs", "plan.txt", "prepared"}
    assert not [*tmp_path.glob("*.yaml"), *tmp_path.glob("results/.attempts")]

    status, _, notices = demur("run", *flags, "--accuracy", "0.9", *row[-2:])
    certificate = read_json(study / "certificate.json")
    assert status == 0
    assert "learning from" not in notices
    assert "cross-validating" not in notices
    assert (certificate["earlier_attempts"], certificate["evidence"]) == (0, "holdout")
    assert row[1] == f"{certificate['expected_share']:.0%}"


@pytest.mark.parametrize(("planned", "earlier"), [("--per-class", 1), ("--accuracy=0.8", 0)])
def test_a_cross_fitted_menu_is_an_attempt_unless_the_run_chooses_from_it(
    demur, tmp_path, planned, earlier
):
    X, y = make_callouts(400, seed=0)
    X.assign(y=y).to_csv(tmp_path / "past.csv", index=False)
    flags = tmp_path / "past.csv", "--target", "y", "--method", "nb", "--dir", tmp_path
    assert "the menu is the outcome itself" in demur("plan", *flags, planned)[1]
    assert demur("run", *flags, "--accuracy", "0.85")[0] == 0
    assert read_json(tmp_path / "results/past/certificate.json")["earlier_attempts"] == earlier


def test_a_column_that_gives_the_target_away_stops_the_commands(demur, tmp_path):
    X, y = make_callouts(400, seed=0)
    X.assign(invoice=(y == "tow") * 80, y=y).to_csv(tmp_path / "past.csv", index=False)
    flags = tmp_path / "past.csv", "--target", "y", "--method", "nb", "--dir", tmp_path
    certificate = tmp_path / "results/past/certificate.json"
    for command in ("plan", "run"):
        status, _, notices = demur(command, *flags)
        assert (status, notices.count("'invoice' gives the target away")) == (2, 1)
    assert not certificate.exists()
    assert demur("run", *flags, "--known-in-advance", "Invoice")[0] == 0
    found = read_json(certificate)
    assert (found["accepted_share"] > 0.9, found["earlier_attempts"]) == (True, 0)
    assert demur("run", *flags)[0] == 2


def test_levelled_file_times_bring_back_no_race_of_an_earlier_table(demur, tmp_path):
    X, y = make_callouts(400, seed=0)
    swapped = y.map({"tow": "fixed", "fixed": "tow"})

    def run(classes, evidence):
        X.assign(y=classes).to_csv(tmp_path / "past.csv", index=False)
        flags = "--target", "y", "--method", "nb", "--accuracy", "0.8", "--evidence", evidence
        assert demur("run", tmp_path / "past.csv", *flags, "--dir", tmp_path)[0] == 0

    run(y, "holdout")
    run(y, "cross")
    run(swapped, "holdout")
    now = time.time()
    for path in tmp_path.rglob("*"):
        os.utime(path, (now, now))
    run(swapped, "cross")
    assert load(tmp_path / "results/past/model.demur").score(X, swapped) > 0.8


def test_a_config_without_a_promise_has_nothing_to_plan(demur, past, tmp_path):
    (tmp_path / "c.yaml").write_text(f"studies: [{{name: a, data: '{past}', target: status}}]")
    status, _, notices = demur("plan", tmp_path / "c.yaml", "--dir", tmp_path)
    assert status == 2
    assert "No study has a promise" in notices

from callouts import make_callouts

from demur._core.files import read_json


def test_a_plan_spends_nothing_and_a_run_at_another_accuracy_refits_nothing(demur, tmp_path):
    X, y = make_callouts(2500, seed=0)
    X.assign(y=y).to_csv(tmp_path / "past.csv", index=False)
    flags = tmp_path / "past.csv", "--target", "y", "--method", "nb", "--dir", tmp_path
    status, output, notices = demur("plan", *flags, "--accuracy", "0.8")
    study = tmp_path / "results" / "past"
    assert status == 0
    assert "fitting on" in notices
    (row,) = (line.split() for line in output.splitlines() if line.split()[:1] == ["90%"])
    assert row[-2:] == ["--evidence", "holdout"]
    assert {file.name for file in study.iterdir()} == {"certify", "logs", "plan.txt", "prepared"}
    assert not [*tmp_path.glob("*.yaml"), *tmp_path.glob("results/.attempts")]

    status, _, notices = demur("run", *flags, "--accuracy", "0.9", *row[-2:])
    certificate = read_json(study / "certificate.json")
    assert status == 0
    assert "fitting on" not in notices
    assert "cross-validating" not in notices
    assert (certificate["earlier_attempts"], certificate["evidence"]) == (0, "holdout")
    assert row[1] == f"{certificate['expected_share']:.0%}"


def test_a_config_without_a_promise_has_nothing_to_plan(demur, past, tmp_path):
    (tmp_path / "c.yaml").write_text(f"studies: [{{name: a, data: '{past}', target: status}}]")
    status, _, notices = demur("plan", tmp_path / "c.yaml", "--dir", tmp_path)
    assert status == 2
    assert "No study has a promise" in notices

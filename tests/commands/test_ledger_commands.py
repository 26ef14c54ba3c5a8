"""The ledger through the commands and the workflow. All data is synthetic."""

import json

import pandas as pd
import pytest
import yaml
from in_service import wide

from demur import read_table


@pytest.fixture
def model(certified, tmp_path):
    certified.save(tmp_path / "model.demur")
    return tmp_path / "model.demur"


def test_from_predict_by_way_of_the_sheet_to_an_audit(demur, model, location, callouts, tmp_path):
    X, y = callouts(3000, 1)
    X.assign(case=X.index).to_csv(new := tmp_path / "new.csv", index=False)
    ledger = "--ledger", location
    flags = "--spot-check", 0.3, "--date", "2026-01-31", "--id", "case"
    files = "--output", tmp_path / "decided.csv", "--review", tmp_path / "sheet.xlsx"
    assert demur("predict", model, new, *ledger, *flags, *files)[0] == 0
    first = files[1].read_bytes()
    assert "already had" in demur("predict", new, *ledger, *flags, *files)[2]
    assert files[1].read_bytes() == first

    sheet = read_table(files[3])
    sheet["status"] = sheet["case"].astype(int).map(y)
    sheet.drop(columns="case").to_csv(filled := tmp_path / "filled.csv", sep=";", index=False)
    assert demur("outcomes", location, filled)[:2] == (0, f"Outcomes added: {len(sheet):,}.\n")
    assert demur("erase", location, "--before", "2026-02-01")[1].endswith("3,000.\n")
    status, output, _ = demur("audit", *ledger, "--json")
    checks = pd.read_csv(files[1]).assign(status=y).query("spot_check")
    (claim,) = json.loads(output)["claims"]
    assert (status, claim["rows"], claim["open"]) == (0, len(checks), 0)
    assert claim["wrong"] == (checks["status"] != checks["prediction"]).sum()


@pytest.mark.parametrize(
    "arguments",
    [
        ("audit", "--ledger", "typo.db"),
        ("outcomes", "typo.db", "model.demur"),
        ("promote", "m0123456789ab", "--ledger", "typo.db"),
        ("serve", "--ledger", "typo.db", "--port", 0),
        ("erase", "typo.db", "--case", "a"),
    ],
)
def test_a_mistyped_ledger_is_not_begun(demur, model, monkeypatch, arguments):
    monkeypatch.chdir(model.parent)
    status, _, notices = demur(*arguments)
    assert (status, "There is no ledger" in notices) == (2, True)
    assert list(model.parent.iterdir()) == [model]


@pytest.mark.parametrize("work", [{"status": "tow"}, {"remark": "ask the garage"}])
def test_no_command_overwrites_peoples_work(demur, model, callouts, tmp_path, work):
    callouts(50, 1)[0].to_csv(new := tmp_path / "new.csv", index=False)
    decided = tmp_path / "decided.csv"
    assert [demur("predict", model, new, "-o", decided)[0] for _ in range(2)] == [0, 0]
    pd.read_csv(decided).assign(**work).to_csv(decided, index=False)
    before = decided.read_bytes()
    for arguments in (
        ("predict", model, new, "--output"),
        ("predict", model, new, "--review"),
        ("audit", model, new, "--output"),
        ("renew", model, new, "--past", new, "--output"),
        ("serve", model, "--port", 0, "--output"),
        ("promote", model, "--ledger"),
    ):
        assert demur(*arguments, decided)[0] == 2, arguments
    assert decided.read_bytes() == before


def test_a_scheduled_run_follows_the_ledger_and_ends_with_its_sentence(demur, location, tmp_path):
    X, y = wide(400, 0, columns=3)
    X.assign(y=y).to_csv(tmp_path / "past.csv", index=False)
    study = {"name": "s", "data": "past.csv", "target": "y", "service": {"ledger": location}}
    study["certify"] = {"method": "nb", "accuracy": 0.85}
    (tmp_path / "s.yaml").write_text(yaml.safe_dump({"studies": [study]}))
    run = "run", tmp_path / "s.yaml", "--dir", tmp_path
    results = tmp_path / "results"
    assert demur(*run)[0] == 0
    assert not (results / "s" / "service").exists()

    X, y = wide(1000, 1, columns=3)
    X.to_csv(new := tmp_path / "new.csv", index=False)
    decided = tmp_path / "decided.csv"
    flags = "--ledger", location, "--spot-check", 0.5, "-o", decided
    demur("predict", results / "s" / "model.demur", new, *flags)
    pd.read_csv(decided).assign(y="p").to_csv(decided, index=False)
    demur("outcomes", location, decided)
    sentence = demur("audit", "--ledger", location)[1].partition(".")[0].split()
    assert sentence[0] == "Alarm:"
    status, output, _ = demur(*run)
    assert (status, output.rstrip(".\n").split()[-len(sentence) :]) == (0, sentence)
    for page in ("index.html", "s/report.html"):
        text = (results / page).read_text().partition("<main>")[2]
        assert 0 < text.index(" ".join(sentence)) < text.index("can be decided")
    written = {file: file.stat().st_mtime_ns for file in (results / "s" / "service").iterdir()}
    assert demur(*run)[0] == 0
    assert {file: file.stat().st_mtime_ns for file in written} == written


def test_a_config_may_not_hold_a_password(demur, tmp_path):
    service = {"ledger": "postgresql://demur:s3cr3t@127.0.0.1/cases"}
    study = {"name": "s", "data": "past.csv", "target": "y", "certify": {}, "service": service}
    (tmp_path / "s.yaml").write_text(yaml.safe_dump({"studies": [study]}))
    status, _, notices = demur("run", tmp_path / "s.yaml", "--dir", tmp_path / "out")
    assert (status, "PGPASSWORD" in notices, "s3cr3t" in notices) == (2, True, False)

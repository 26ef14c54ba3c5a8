"""The review sheet, from `predict` to a person and back into `audit`."""

import json

import pandas as pd
import pytest
from callouts import make_callouts

import demur as package


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A model, and new synthetic callouts with their ids and true outcomes."""
    folder = tmp_path_factory.mktemp("review")
    model = package.CertifiedClassifier("logistic", accuracy=0.9, evidence="holdout")
    model.fit(*make_callouts(3000, seed=0)).save(folder / "model.demur")
    X, y = make_callouts(1500, seed=1)
    new = X.assign(ticket=[f"T{number}" for number in X.index], status=y)
    new.to_csv(folder / "new.csv", index=False)
    new.to_parquet(folder / "new.parquet")
    return folder


def predict(demur, folder, sheet, *flags, table="new.csv"):
    files = ["--output", sheet.with_name("decided.csv"), "--review", sheet]
    return demur("predict", folder / "model.demur", folder / table, *files, *flags)


@pytest.mark.parametrize(
    ("table", "name"),
    [("new.csv", "sheet.csv"), ("new.csv", "sheet.xlsx"), ("new.parquet", "sheet.parquet")],
)
def test_it_holds_the_deferred_rows_and_the_spot_checks(demur, folder, tmp_path, table, name):
    assert predict(demur, folder, tmp_path / name, "--spot-check", 0.2, table=table)[0] == 0
    decided, sheet = pd.read_csv(tmp_path / "decided.csv"), package.read_table(tmp_path / name)
    needed = decided[~decided["accepted"] | decided["spot_check"]]
    assert 0 < needed["accepted"].sum() < len(needed) < len(decided)
    assert sorted(sheet["ticket"]) == sorted(needed["ticket"])
    assert sheet["status"].isna().all()
    assert list(sheet) == ["status", "fault", "mileage", "brand", "year", "ticket", "decision_id"]
    is_check = sheet["ticket"].map(decided.set_index("ticket")["spot_check"]).to_numpy(bool)
    evidence = is_check[: is_check.nonzero()[0][-1]]
    assert len(evidence) < len(sheet) / 2
    assert 0.3 < evidence.mean() < 0.9  # so that a row's place does not tell


def filled_in(folder, sheet):
    rows = pd.read_csv(sheet)
    rows["status"] = rows["ticket"].map(pd.read_csv(folder / "new.csv", index_col="ticket").status)
    rows.to_csv(sheet, index=False)
    return rows


def test_a_sheet_that_holds_outcomes_is_never_overwritten(demur, folder, tmp_path):
    sheet = tmp_path / "sheet.csv"
    assert [predict(demur, folder, sheet)[0] for _ in range(2)] == [0, 0]
    rows = filled_in(folder, sheet)
    status, _, notices = predict(demur, folder, sheet)
    assert (status, "already holds outcomes" in notices) == (2, True)
    pd.testing.assert_frame_equal(pd.read_csv(sheet), rows)


@pytest.mark.parametrize(("name", "words"), [("sheet.ods", "Name a"), ("decided.csv", "two files")])
def test_a_bad_name_is_refused_before_anything_is_written(demur, folder, tmp_path, name, words):
    status, _, notices = predict(demur, folder, tmp_path / name)
    assert (status, words in notices) == (2, True)
    assert not list(tmp_path.iterdir())


def test_a_sheet_without_rows_still_has_its_header(demur, folder, tmp_path):
    (tmp_path / "sure.csv").write_text("fault,mileage,brand,year\nengine,200,brand 1,2018\n")
    assert predict(demur, folder, tmp_path / "sheet.csv", table=tmp_path / "sure.csv")[0] == 0
    sheet = pd.read_csv(tmp_path / "sheet.csv")
    assert sheet.empty
    assert {"fault", "status", "decision_id"} <= set(sheet)


def test_explain_puts_a_cell_that_defers_the_row_first(demur, folder, tmp_path):
    (tmp_path / "odd.csv").write_text("fault,mileage,brand,year\nengine,60,brand 1,soon\n")
    _, output, _ = demur("explain", folder / "model.demur", tmp_path / "odd.csv", "--row", 0)
    first, second = output.partition("gain with usual values\n")[2].splitlines()[:2]
    assert first.split() == ["year", "soon", "defers", "the", "row"]
    assert second.split()[:2] == ["mileage", "60"]


def audited(demur, folder, *arguments):
    status, output, _ = demur("audit", folder / "model.demur", *arguments, "--json")
    return status, json.loads(output)


@pytest.mark.parametrize("named", [[], ["--id", "ticket"]])
def test_it_comes_back_into_audit_as_saved(demur, folder, tmp_path, named):
    sheet, decided = tmp_path / "sheet.csv", tmp_path / "decided.csv"
    predict(demur, folder, sheet, "--spot-check", 0.3, *named)
    checks = pd.read_csv(decided).query("spot_check")
    wrong = (checks["status"] != checks["prediction"]).sum()
    pd.read_csv(decided).drop(columns="status").to_csv(decided, index=False)
    filled_in(folder, sheet)
    for files in ([decided, "--outcomes", sheet], [sheet, decided]):
        status, found = audited(demur, folder, *files, *named)
        (claim,) = found["claims"]
        assert status == 0
        assert (claim["right"], claim["wrong"], claim["open"]) == (len(checks) - wrong, wrong, 0)

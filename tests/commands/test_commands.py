import csv
import io
import os
import subprocess
import sys
import zipfile

import pandas as pd
import pytest
import yaml

import demur as package
from demur._core.files import read_json


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))


@pytest.fixture
def model(results):
    return results / "model.demur"


def test_run_gives_the_estimators_model(results, past):
    table = package.read_table(past)
    X = table.drop(columns=["status", "secret"])
    fitted = package.CertifiedClassifier("nb", accuracy=0.9).fit(X, table["status"])
    assert package.load(results / "model.demur").decide(X).equals(fitted.decide(X))
    certificate = read_json(results / "certificate.json")
    assert certificate["certified"]
    for key in ("threshold", "accepted", "errors", "menu", "classes"):
        assert certificate[key] == fitted.certificate_[key]


def test_an_ignored_column_is_not_in_the_model(model):
    with zipfile.ZipFile(model) as archive:
        document = archive.read("demur.json")
    assert b"mileage" in document
    assert b"s3cr3t" not in document


def test_the_written_config_runs_again_and_gives_the_answer(demur, results):
    folder = results.parent.parent
    status, output, _ = demur("run", folder / "past cases.yaml", "--dir", folder)
    assert status == 0
    assert "chance of certifying" in (results / "report.html").read_text(encoding="utf-8")
    assert "of new cases can be decided automatically at 90% accuracy" in output.splitlines()[2]
    assert output.splitlines()[-2].endswith(str(results / "model.demur"))


def test_a_partial_run_does_not_print_the_answer_of_other_settings(demur, results, tmp_path):
    folder = results.parent.parent
    (tmp_path / "other.yaml").write_text(
        (folder / "past cases.yaml").read_text().replace("0.9", "0.8")
    )
    assert demur("run", tmp_path / "other.yaml", "--dir", folder, "--", "paper_figures")[:2] == (
        0,
        "",
    )


@pytest.mark.parametrize(
    "name", ["index.html", "past cases/report.html", "past cases/scored/a.csv"]
)
def test_a_users_own_results_are_not_replaced(demur, past, tmp_path, name):
    own = tmp_path / "results" / name
    own.parent.mkdir(parents=True)
    own.write_text("mine")
    status, _, notices = demur("run", past, "--target", "status", "--dir", tmp_path)
    assert (status, own.read_text()) == (2, "mine")
    assert "would replace it" in notices


def test_predict_keeps_every_row_and_cell(demur, model, past):
    status, output, notices = demur(
        "predict", model, past, "--significance", 0.1, "--spot-check", 0.5
    )
    given, written = rows_of(past.read_text()), rows_of(output)
    assert status == 0
    assert [row[:5] for row in written] == [row[:5] for row in given]
    assert written[0][6:13] == [
        "prediction",
        "accepted",
        "reason",
        "reason_code",
        "reliability",
        "credibility",
        "confidence",
    ]
    assert written[0][-4:] == ["prediction_set", "model_id", "spot_check", "spot_check_rate"]
    assert not any(cell.startswith("=") for row in written for cell in row)
    assert f"{sum(row[7] == 'true' for row in written):,} of 1,500 rows accepted" in notices


def test_predict_reads_another_form_of_the_file_the_same(demur, model, past, tmp_path):
    table = pd.read_csv(past)
    table = (
        table[table.columns[::-1]]
        .rename(columns=str.upper)
        .assign(FAULT=table["fault"].str.title())
    )
    (tmp_path / "new.csv").write_text(
        "Export\n\n" + table.to_csv(sep=";", decimal=",", index=False), "utf-16"
    )
    clean, saved = (demur("predict", model, file) for file in (past, tmp_path / "new.csv"))
    assert [row[6:] for row in rows_of(saved[1])] == [row[6:] for row in rows_of(clean[1])]
    assert "Export" in saved[2] or "line" in saved[2]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
@pytest.mark.parametrize("rows", [0, 1])
def test_predict_writes_by_extension_even_without_rows(demur, model, past, tmp_path, suffix, rows):
    pd.read_csv(past)[:rows].to_csv(tmp_path / "new.csv", index=False)
    assert (
        demur("predict", model, tmp_path / "new.csv", "--output", tmp_path / f"out{suffix}")[0] == 0
    )
    written = package.read_table(tmp_path / f"out{suffix}")
    assert len(written) == rows
    assert "accepted" in written


def test_explain_shows_the_decision_and_the_row_itself_as_nearest(demur, model, past):
    status, output, _ = demur("explain", model, past, "--row", 7, "--cases", past)
    decision = package.load(model).decide(package.read_table(past)).iloc[7]
    assert status == 0
    assert output.startswith(
        f"Row 7: {decision['prediction']}, {'accepted' if decision['accepted'] else 'deferred'}"
    )
    assert f"{decision['credibility']:.4f}" in output
    header = next(line for line in output.splitlines() if line.strip().startswith("this row"))
    assert header.split()[2:4] == ["row", "7"]


def test_explain_shows_cells_that_hold_lists(demur, tmp_path):
    table = pd.DataFrame({"tags": [["a", "b"], ["c"]] * 100, "status": ["x", "y"] * 100})
    file, model = tmp_path / "past.parquet", tmp_path / "model.demur"
    table.to_parquet(file)
    package.CertifiedClassifier("nb").fit(table[["tags"]], table["status"]).save(model)
    status, output, _ = demur("explain", model, file, "--row", 0, "--cases", file)
    assert status == 0
    assert "['a', 'b']" in output


def test_letters_that_the_terminal_lacks_are_escaped(tmp_path):
    table = pd.DataFrame({"fault": ["a", "b"] * 100, "status": ["Réparé", "廃車"] * 100})
    file, model = tmp_path / "past.csv", tmp_path / "model.demur"
    table.to_csv(file, index=False)
    package.CertifiedClassifier("nb").fit(table[["fault"]], table["status"]).save(model)

    def shown(*arguments):
        command = [sys.executable, "-m", "demur", *arguments]
        return subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "latin-1"})

    explained = shown("explain", model, file, "--row", "0")
    assert explained.startswith("Row 0: Réparé".encode("latin-1"))
    assert rb"\u5ec3\u8eca" in explained
    assert b"--profile" in shown("run", "--help")


def test_audit_exits_4_on_moved_data_or_3_on_an_alarm_and_writes_a_page(
    demur, model, past, tmp_path
):
    assert demur("audit", model, past)[0] == 0
    moved = pd.read_csv(past).eval("mileage = mileage + 40")
    moved.drop(columns="status").to_csv(new := tmp_path / "new.csv", index=False)
    assert demur("audit", model, new)[0] == 4
    moved.to_csv(new, index=False)
    status, output, _ = demur("audit", model, new, "--output", tmp_path / "audit.html")
    assert status == 3
    assert "moved in: mileage" in output
    assert "<b>tow" not in (page := (tmp_path / "audit.html").read_text())
    assert "&lt;b&gt;tow" in page


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run {past}", "--target"),
        ("run {past} --target statis", "Did you mean 'status'?"),
        ("run {past} --target status --accuracy 95", "write 0.95"),
        ("run {past} --target status --method sklearn.svm.SVC", "no plug-in"),
        ("run {past} --target status --method sst-given", "given"),
        ("run {past} --target status --name ../away", "cannot name a folder"),
        ("run absent.csv --target status", "no file"),
        ("predict {past} {past}", "not a Demur model"),
        ("predict {model} lacking.csv", "'mileage'"),
        ("predict {model} {past} --output {past}", "would overwrite"),
        ("explain {model} {past} --row 1500", "1,500 data rows"),
    ],
)
def test_bad_input_gets_one_message(demur, model, past, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lacking.csv").write_text("fault,year\ntyre,2018\n")
    status, output, notices = demur(
        *(word.format(past=past, model=model) for word in arguments.split())
    )
    assert (status, output) == (2, "")
    assert message in notices
    assert len(notices.splitlines()) == 1
    assert [file.name for file in tmp_path.iterdir()] == ["lacking.csv"]


def test_the_workflow_scores_a_table_as_predict_does(demur, results, past, tmp_path):
    folder = results.parent.parent
    pd.concat([pd.read_csv(past)] * 70).to_csv(
        tmp_path / "new {1}.csv", index=False
    )  # three chunks
    config = yaml.safe_load((folder / "past cases.yaml").read_text())
    config["studies"][0] |= {"score": [str(tmp_path / "new {1}.csv")], "score_parts": 2}
    (tmp_path / "scoring.yaml").write_text(yaml.safe_dump(config))
    assert demur("run", tmp_path / "scoring.yaml", "--dir", folder)[0] == 0
    demur(
        "predict",
        results / "model.demur",
        tmp_path / "new {1}.csv",
        "--output",
        tmp_path / "out.csv",
    )
    assert [file.name for file in (results / "scored").iterdir()] == ["new _1_.csv"]
    assert (results / "scored" / "new _1_.csv").read_bytes() == (tmp_path / "out.csv").read_bytes()

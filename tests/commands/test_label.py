"""`demur label`, by sheets and in Chromium. All data is synthetic."""

import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from in_service import wide
from playwright.sync_api import sync_playwright
from running import Client, free_port

from demur import read_table
from demur.settings.table import TableSettings
from demur.tables.dataset import load_dataset

MARKUP = "</h1><b>p"


def backlog(folder, rows, **options):
    X, y = wide(rows, 0, **options)
    X.insert(0, "case", [f"c{n}" for n in range(rows)])
    X.to_csv(folder / "backlog.csv", index=False)
    return y.set_axis(X["case"])


def arguments(folder, *flags):
    files = folder / "backlog.csv", "--output", folder / "labelled.csv"
    return "label", *files, "--target", "topic", "--id", "case", *flags


def certificate(folder):
    return json.loads((folder / "labelled.csv.certificate.json").read_text())


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
def test_a_few_sheets_label_the_table_and_run_learns_from_it(demur, tmp_path, suffix):
    truth = backlog(tmp_path, 3000, columns=3, noise=0.3)
    sheet = tmp_path / f"sheet.{suffix}"
    command = arguments(tmp_path, "--classes", "p", "n", "--review", sheet)
    sheets = 0
    while (done := demur(*command))[0] == 3:
        assert "not finished" in done[1]
        rows = read_table(sheet)
        assert list(rows) == ["topic", "case", "x0", "x1", "x2", "decision_id"]
        rows["topic"] = rows["case"].map(truth)
        if suffix == "csv":
            rows.to_csv(sheet, index=False, sep=";")
        else:
            rows.to_excel(sheet, index=False, engine="xlsxwriter")
        sheets += 1
    assert (done[0], sheet.exists()) == (0, False)
    assert 2 <= sheets == len(list(tmp_path.glob("sheet-*"))) <= 6
    labelled = pd.read_csv(tmp_path / "labelled.csv")
    by_model = labelled["demur_labelled_by"] == "(model)"
    assert (labelled["topic"] == truth.to_numpy()).mean() >= 0.95
    assert (~by_model).sum() == certificate(tmp_path)["read"] < 1000

    fair = labelled["demur_fair_sample"]
    assert fair.mean() == pytest.approx(certificate(tmp_path)["rate"], rel=0.3)
    for kept, trained, tested in [
        (list(labelled), ~by_model, fair),
        (list(labelled)[:-1], ~by_model, fair & False),
        ([*list(labelled)[:-2], "demur_fair_sample"], fair, fair),
    ]:
        labelled[kept].to_csv(tmp_path / "next.csv", index=False)
        cases = load_dataset(TableSettings(data=[str(tmp_path / "next.csv")], target="topic"))
        assert cases.rows.tolist() == np.flatnonzero(trained).tolist()
        assert cases.traits["sampled_share"].tolist() == tested[trained].tolist()
        assert list(cases.cells) == ["case", "x0", "x1", "x2"]


def test_no_work_is_lost_to_a_mistake(demur, tmp_path):
    truth = backlog(tmp_path, 1000, columns=3)
    sheet = tmp_path / "sheet.csv"
    command = arguments(tmp_path, "--review", sheet)
    assert "--classes" in demur(*command)[2]
    assert demur(*command, "--classes", "p", "n")[0] == 3
    rows = pd.read_csv(sheet).assign(note="mine")
    rows.assign(topic=["other", *rows["case"][1:].map(truth)]).to_csv(sheet, index=False)
    filled = sheet.read_bytes()
    status, _, notices = demur(*command)
    assert (status, "line 2 ('other')" in notices, sheet.read_bytes()) == (2, True, filled)
    assert demur(*command, "--new-class", "other")[0] == 3
    assert (tmp_path / "sheet-1.csv").read_bytes() == filled
    assert certificate(tmp_path)["claims"][0]["supported"] == pytest.approx(len(rows) / 1000)
    (tmp_path / "labelled.csv").write_text("topic\nedited\n")
    assert "may hold someone's work" in demur(*command)[2]


def started(folder, port, *flags):
    command = [sys.executable, "-m", "demur", *map(str, arguments(folder, "--port", port, *flags))]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    assert f"127.0.0.1:{port}/review" in process.stderr.readline()
    return process


def test_a_reviewer_never_waits_and_a_stop_leaves_the_labels_so_far(tmp_path):
    truth = backlog(tmp_path, 3000, columns=3, noise=1)
    client = Client(free_port(), {"Cookie": f"demur_browser={0:024}"})
    with started(tmp_path, client.port, "--classes", "p", "n") as process:
        for _ in range(150):  # quicker than any refit
            page = client.ask("/review")[1]
            case = re.search(r">(c\d+)</dd>", page)[1]
            decision_id = re.search(r'id="answer">\s*<input [^>]*value="(\w+)"', page)[1]
            client.ask("/review", f"decision_id={decision_id}&action={'pn'.index(truth[case])}")
        assert "people read 150 of the 3,000 rows" in client.ask("/")[1]
        process.terminate()
        output, notices = process.communicate(timeout=100)
    assert (process.returncode, "Traceback" in notices) == (3, False)
    assert "At least 5% of all labels are right" in output
    assert certificate(tmp_path)["read"] == 150


@pytest.mark.browser
def test_a_whole_job_in_chromium_killed_and_resumed(tmp_path):
    truth = backlog(tmp_path, 500, columns=2, noise=0.15).replace("p", MARKUP)
    port = free_port()
    process = started(tmp_path, port, "--accuracy", 0.9)
    read = []
    with sync_playwright() as playwright:
        options = ["--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=options)
        team = [browser.new_page(), browser.new_page()]
        for page in team:
            page.goto(f"http://127.0.0.1:{port}/review")
        while "Thank you" not in page.inner_text("h1"):
            page = team[len(read) % 2]
            if not page.locator("dd").count():
                page = next(other for other in team if other is not page)
            if not page.locator("dd").count():
                page.reload()
                continue
            read.append(case := page.inner_text("dd >> nth=0"))
            classes = page.locator(".answers bdi").all_inner_texts()
            with page.expect_navigation():
                if truth[case] in classes:
                    page.locator("h1").click()
                    page.keyboard.press(str(classes.index(truth[case]) + 1))
                else:
                    page.fill("[placeholder='A new class']", truth[case])
                    page.keyboard.press("Enter")
            assert page.locator("b").count() == 0
            if len(read) in (20, 50):
                assert f"{len(read)} read." in page.inner_text("header")
                process.kill()
                process.communicate()
                process = started(tmp_path, port, "--accuracy", 0.9)
    output, _ = process.communicate(timeout=60)
    labelled = pd.read_csv(tmp_path / "labelled.csv", index_col="case")
    by_people = labelled[labelled["demur_labelled_by"] != "(model)"]
    print(output)
    assert process.returncode == 0
    assert sorted(by_people.index) == sorted(read)
    assert by_people["topic"].equals(truth[by_people.index])
    assert by_people["demur_labelled_by"].nunique() == 2
    assert (labelled["topic"] == truth).mean() >= 0.9
    assert 50 < len(read) < 200

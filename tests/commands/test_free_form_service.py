"""Free-form answers, from the how-to page to a renewal. All data is synthetic."""

import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from replies import ASKED, MARKUP, ODD, replies
from running import query, serving

from demur import CertifiedClassifier, Ledger, read_table

PAGE = Path(__file__).parents[2] / "docs" / "free-form.md"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    file = tmp_path_factory.mktemp("replies") / "model.demur"
    X, y = replies(600, seed=0)
    X.assign(correct=y).to_csv(file.with_name("past.csv"), index=False)
    CertifiedClassifier(accuracy=0.7, **ASKED).fit(X, y).save(file)
    return file


def test_the_page_runs(demur, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = replies(1000, seed=0)
    X.assign(correct=y).query("topic != 'sums'").to_csv("answers.csv", index=False)
    replies(1000, seed=1)[0].to_csv("new.csv", index=False)
    page = PAGE.read_text(encoding="utf-8").replace("\\\n", "")
    done = [demur(*shlex.split(line)) for line in re.findall(r"^demur (.*)", page, re.MULTILINE)]
    assert [status for status, *_ in done] == [0, 0, 3]
    assert "of the answers in 'answer' need no second look at 90% accuracy." in done[0][1]
    assert "majority" not in done[0][1]
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    written = pd.read_csv("decided.csv", keep_default_na=False)
    assert written["accepted"].any()
    assert written["accepted"].equals(names["decided"]["accepted"])
    assert written["prediction"][: len(ODD)].tolist() == ["'=1+1", *ODD[1:]]


@pytest.mark.parametrize("is_broken", [False, True])
def test_a_decided_file_and_its_sheet_are_audited(demur, model, tmp_path, is_broken):
    X, is_right = replies(600, seed=1)
    is_right &= (X.index % 2 == 0) | (not is_broken)
    X.to_csv(tmp_path / "new.csv", index_label="case")
    decided = tmp_path / "decided.csv"
    sheet = tmp_path / "sheet.xlsx"
    flags = "--output", decided, "--review", sheet, "--spot-check", 1
    assert demur("predict", model, tmp_path / "new.csv", *flags)[0] == 0
    rows = read_table(sheet)
    assert list(rows) == ["correct", "case", "answer", "topic", "decision_id"]
    assert set(ODD[:7]) <= set(rows["answer"])
    rows.assign(correct=rows["case"].astype(int).map(is_right)).to_excel(sheet, index=False)
    status, said, _ = demur("audit", model, decided, sheet)
    accepted = pd.read_csv(decided)["accepted"]
    assert (status != 0) == is_broken
    assert f"{(accepted & ~is_right).sum():,} of {accepted.sum():,} spot checks were wrong" in said


def test_outcomes_in_any_words_lead_to_a_renewal(demur, model, tmp_path):
    X, is_right = replies(1500, seed=1)
    X.to_csv(tmp_path / "new.csv", index_label="case")
    ledger = "--ledger", tmp_path / "ledger.db"
    flags = "--id", "case", "--spot-check", 0.5, "--output", tmp_path / "decided.csv"
    assert demur("predict", model, tmp_path / "new.csv", *ledger, *flags)[0] == 0
    outcomes = tmp_path / "outcomes.csv"
    verdicts = is_right.map({True: "Correct", False: "0"})
    verdicts.mask(X.index == 5, "half").to_csv(outcomes, index_label="case")
    assert "neither right nor wrong" in demur("outcomes", ledger[1], outcomes)[2]
    verdicts.to_csv(outcomes, index_label="case")
    assert "no new class" in demur("outcomes", ledger[1], outcomes, "--new-class", "half")[2]
    assert demur("outcomes", ledger[1], outcomes)[0] == 0
    flags = "--past", model.with_name("past.csv"), "--force", "--output", tmp_path / "next.demur"
    assert demur("renew", *ledger, *flags)[0] == 0
    again = tmp_path / "again.csv"
    assert demur("predict", tmp_path / "next.demur", tmp_path / "new.csv", "-o", again)[0] == 0
    decided = pd.read_csv(again)
    assert decided["prediction"].equals(decided["answer"])
    assert decided["accepted"].mean() > 0.5
    assert is_right[decided["accepted"]].mean() > 0.7


@pytest.mark.browser
def test_a_reviewer_sees_the_answer_and_says_right_or_wrong(model, tmp_path):
    location = tmp_path / "ledger.db"
    with (
        serving(model, "--ledger", location, "--spot-check", 1) as (client, _),
        sync_playwright() as playwright,
    ):
        cases = [{"answer": answer, "logprob": -0.01, "topic": "art"} for answer in (MARKUP, 7, "")]
        decided = client.ask("/decide", cases)[1]
        assert [row["prediction"] for row in decided] == [MARKUP, "7", ""]
        assert [row["accepted"] for row in decided] == [True, True, False]
        options = ["--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=options)
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{client.port}/review")
        for shown, key in (MARKUP, "2"), ("7", "1"), ("No answer was given.", "2"):
            assert page.inner_text("blockquote") == shown
            assert page.locator("dt").all_inner_texts() == ["topic"]
            assert page.locator(".answers bdi").all_inner_texts() == ["right", "wrong"]
            assert "None of these" not in page.inner_text("main")
            with page.expect_navigation():
                page.keyboard.press(key)
        assert "accepted, but the answer was wrong" in client.ask("/")[1]
        corrected = {"decision_id": decided[0]["decision_id"], "correct": True}
        assert client.ask("/outcomes", corrected)[0] == 200
    with Ledger(location) as ledger:
        given = query(ledger, "SELECT outcome FROM outcomes ORDER BY number")
    assert given["outcome"].tolist() == ["wrong", "right", "wrong", "right"]

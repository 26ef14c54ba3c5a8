"""The pages, in Chromium. All data is synthetic."""

import shutil

import numpy as np
import pandas as pd
import pytest
from callouts import make_callouts
from playwright.sync_api import sync_playwright
from running import query, serving

from demur import CertifiedClassifier, Ledger

pytestmark = pytest.mark.browser
MARKUP = '<img src=x onerror="document.title=1"></script><b>'
TOKEN = "0123456789abcdef"
GIVEN = "SELECT kind, outcome, given_by FROM outcomes ORDER BY number"


@pytest.fixture
def new_page():
    """Each page has a browser profile of its own, and must raise no error."""

    def note_refusals(line):
        if line.type == "error" and "401" not in line.text:
            faults.append(line.text)

    def opened(client, path="review", **options):
        page = browser.new_page(**options)
        page.on("pageerror", lambda fault: faults.append(fault))
        page.on("console", note_refusals)
        page.goto(f"http://127.0.0.1:{client.port}/{path}")
        return page

    faults = []
    with sync_playwright() as playwright:
        options = ["--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=options)
        yield opened
    assert not faults


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def case_on(page):
    cells = page.locator("dt:text-is('case') + dd").all_inner_texts()
    return cells[0] if cells else None


def callouts_of(month, rows):
    """Faults of software were rare and harmless. From April they are common, and need a tow."""
    X, y = make_callouts(rows, month)
    is_software = X.index % (25 if month < 4 else 2) == 0
    X["fault"] = X["fault"].mask(is_software, "software")
    return X, y.mask(is_software, "fixed" if month < 4 else "tow")


def test_a_year_with_two_reviewers_an_alarm_a_renewal_and_a_promotion(demur, new_page, tmp_path):
    """After the alarm, each case is checked, as the status page says."""
    X, y = callouts_of(month=0, rows=400)
    X.assign(status=y).to_csv(past := tmp_path / "past.csv", index=False)
    CertifiedClassifier("logistic", 0.8).fit(X, y).save(model := tmp_path / "model.demur")
    ledger = "--ledger", tmp_path / "ledger.db"
    truth = {}
    seen = []
    story = []
    with serving(model, *ledger) as (client, _):
        team = [new_page(client), new_page(client)]
        status = new_page(client, "")
        for month in range(1, 13):
            X, y = callouts_of(month, rows=50)
            X["case"] = [f"{month}-{row}" for row in X.index]
            truth |= y.set_axis(X["case"]).to_dict()
            X.to_csv(tmp_path / "new.csv", index=False)
            rate = 1 if story and story[-1].startswith("Alarm") else 0.5
            flags = "--spot-check", rate, "--date", f"2026-{month:02}-01", "--id", "case"
            assert demur("predict", tmp_path / "new.csv", *ledger, *flags)[0] == 0
            for page in team:
                page.reload()
            while at_work := [(page, case) for page in team if (case := case_on(page))]:
                for page, case in at_work:
                    seen.append(case)
                    press(page, "1" if truth[case] == "fixed" else "2")
            status.reload()
            story.append(status.inner_text("h1"))
            if story[-1].startswith("Alarm"):
                assert "fault is software" in status.inner_text("main").replace("'", "")
                failed, output, _ = demur("renew", *ledger, "--past", past)
                assert output.startswith(story[-1])
                if not failed:
                    status.reload()
                    command = status.inner_text(".warning code").split()
                    assert demur(*command[1:], *ledger)[0] == 0
                    assert client.ask("/health")[1]["model_id"] == command[-1]
                    story.append("Promoted")
    print(*story, f"{len(seen)} cases reviewed", sep="\n")
    assert [line.split()[0] for line in story[:3] + story[-1:]] == ["No"] * 4
    assert story.count("Promoted") == 1
    with Ledger(ledger[1]) as record:
        joined = "outcomes JOIN decisions ON decision = decisions.number"
        given = query(record, f"SELECT case_id, outcome, given_by FROM {joined}")
        assert record.audit().counts["missing"] == 0
    assert sorted(given["case_id"]) == sorted(seen) == sorted(set(seen))
    assert given["outcome"].equals(given["case_id"].map(truth))
    assert given["given_by"].nunique() == 2


def test_by_keyboard_alone_from_signing_in_to_undoing(certified, new_page, tmp_path):
    (tmp_path / "tokens").write_text(f"reviewer night shift {TOKEN}")
    with Ledger(file := tmp_path / "ledger.db") as ledger:
        ledger.decide(make_callouts(3, 1)[0].assign(case=list("abc")), certified, spot_check=1)
        with serving("--ledger", file, "--tokens", tmp_path / "tokens") as (client, _):
            page = new_page(client)
            page.wait_for_selector("input:focus")
            page.keyboard.type(TOKEN)
            shown = []
            for key in ("Enter", "2", "u", "s", "c", "n", "r", "1"):
                press(page, key)
                shown.append(case_on(page))
            assert TOKEN not in page.content() + str(page.context.cookies())
        assert shown == ["a", "b", "a", "b", "c", None, "a", None]
        given = query(ledger, GIVEN).fillna("")
    assert (given["kind"] + given["outcome"]).tolist() == [
        *("classtow", "withdrawn", "cannot tell", "none of these", "classfixed")
    ]
    assert set(given["given_by"]) == {"night shift"}


def test_many_classes_on_a_phone_and_text_stays_text(new_page, tmp_path):
    classes = np.array([MARKUP, "Café card", *(f"topic {n}" for n in range(28))])
    codes = np.arange(1500) % 30
    X = pd.DataFrame({MARKUP: [f"sign {code}" for code in codes]})
    model = CertifiedClassifier("nb", 0.8, repeats="natural").fit(X, classes[codes])
    with Ledger(file := tmp_path / "ledger.db") as ledger:
        ledger.decide(X[:4].assign(note=MARKUP + "x" * 500), model, spot_check=1)
        with serving("--ledger", file) as (client, _):
            phone = {"viewport": {"width": 360, "height": 700}, "has_touch": True}
            page = new_page(client, **phone, is_mobile=True)
            for typed in ("CARD cafe", "topic 2"):
                page.fill("#search", typed)
                press(page, "Enter")
            with page.expect_navigation():
                page.tap(".answers button >> nth=0")
            without_script = new_page(client, **phone, java_script_enabled=False)
            status = new_page(client, "", **phone)
            for each in page, status:
                for summary in each.locator("summary").all():
                    summary.click()
                assert each.evaluate("document.documentElement.scrollWidth") <= 360
                assert MARKUP in each.inner_text("main")
                assert each.locator("b, img").count() == 0
            assert "with other reviewers" in without_script.inner_text("main")
        assert query(ledger, GIVEN)["outcome"].tolist() == ["Café card", "topic 2", MARKUP]

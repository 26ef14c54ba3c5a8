import logging
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from playwright.sync_api import sync_playwright

import demur as package
from demur._core.files import read_json
from demur.cli import main
from demur.reports.verdict import percent

pytestmark = pytest.mark.browser
either_width = pytest.mark.parametrize("width", [1280, 360])
CHANNEL, PHONE = "<i>channel</i>", "<img src=x>" + "phone" * 12
STUDIES = {
    "cross": {"accuracy": 0.7, "evidence": "cross"},
    "holdout": {"accuracy": 0.88, "evidence": "holdout"},
    "uncertified": {"accuracy": 0.999},
    "given": {"accuracy": 0.7, "method": "given"},
    "claims": {
        "accuracy": {"good": 0.85, "bad": 0.8},
        "most_missed": {"bad": 0.3},
        "segment": "branch",
        "evidence": "cross",
    },
}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        options = ["--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=options)


def unfold(page):
    for question in page.locator(".question > summary").all():
        question.click()


@either_width
def test_the_report_in_chromium(browser, results, width):
    page, faults, requests = browser.new_page(viewport={"width": width, "height": 700}), [], []
    page.on("pageerror", faults.append)
    page.on("console", faults.append)
    page.on("request", lambda request: requests.append(request.url))
    page.goto((results.parent / "index.html").as_uri())
    page.click("text=past cases")

    share = percent(read_json(results / "certificate.json")["accepted_share"])
    assert page.inner_text("h1").startswith(f"{share} of new cases")
    assert page.locator("h1").bounding_box()["y"] < 150
    unfold(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= width

    assert page.inner_text("#reading").startswith(f"Certified: {share}")
    at_certificate = page.get_attribute("#cursor", "cx")
    page.press("#slider", "Home")
    assert page.inner_text("#reading").startswith("Estimate, not certified")
    assert float(page.get_attribute("#cursor", "cx")) < float(at_certificate)

    assert "</script><b>tow</b>" in page.inner_text("main")
    assert page.locator("b, img").count() == 0
    assert not faults
    assert len(requests) == 2  # the two pages, and nothing that they load


def loans(rows=5000):
    """Synthetic. The score tells the outcome, except by phone, which one branch alone uses."""
    random = np.random.default_rng(0)
    score, branch = random.normal(size=rows).round(2), random.integers(10, size=rows)
    channel = np.where(branch == 0, PHONE, random.choice(["web", "shop"], rows))
    felt = np.where(branch == 0, 0.1 * score, 3 * score) + random.logistic(size=rows)
    columns = {"score": score, "branch": [f"<b>{number}" for number in branch], CHANNEL: channel}
    answers = {"answer": score > 0, "outcome": felt > 0}
    return pd.DataFrame(columns | {n: np.where(a, "good", "bad") for n, a in answers.items()})


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studies")
    loans().to_csv(folder / "loans.csv", index=False)
    listed = [
        {"name": name, "data": str(folder / "loans.csv"), "target": "outcome"}
        | {"given" if name == "given" else "ignore": ["answer"]}
        | {"certify": {"method": "logistic"} | promise}
        for name, promise in STUDIES.items()
    ]
    (folder / "loans.yaml").write_text(yaml.safe_dump({"studies": listed}))
    assert main(["run", str(folder / "loans.yaml"), "--dir", str(folder)]) == 0
    logging.getLogger("demur").handlers.clear()
    return folder / "results"


@pytest.fixture
def report(browser, studies, width):
    """Opens a study's page, which must fit the width and keep users' text as text."""
    page, faults = browser.new_page(viewport={"width": width, "height": 700}), []
    page.on("pageerror", faults.append)
    page.on("console", faults.append)

    def opened(name):
        page.goto((studies / name / "report.html").as_uri())
        unfold(page)
        return page

    yield opened
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    tables = page.locator("#slices, #deferred, #importance").locator(".scroll").all()
    assert tables
    assert all(table.evaluate("t => t.scrollWidth <= t.clientWidth") for table in tables)
    assert page.locator("b, i, img").count() == 0
    assert not faults


@either_width
@pytest.mark.parametrize("name", ["cross", "given"])
def test_a_weak_slice_is_named_at_the_top_and_listed(report, name):
    page = report(name)
    warning = page.locator(".warning", has_text="--segment").inner_text()
    assert f"where '{CHANNEL}' is '{PHONE}'" in warning
    assert "'branch' is '<b>0'" in page.inner_text("#slices table")
    assert ("given answers alone" in page.inner_text("#importance")) == (name == "given")


@either_width
def test_the_columns_relied_on_and_the_deferred_cases(report):
    page = report("holdout")
    assert page.inner_text("#importance tbody td >> nth=0") == "score"
    assert page.locator("#importance .bar div").first.bounding_box()["width"] > 60
    assert "'score' is above -" in page.inner_text("#deferred tbody tr >> nth=0")


@either_width
def test_an_uncertified_report_has_no_accepted_rows_to_describe(report):
    page = report("uncertified")
    assert page.inner_text("h1").startswith("Not certified")
    assert page.locator("#slices, #deferred, circle.certified").count() == 0
    assert "score" in page.inner_text("#importance table")


@either_width
def test_thirty_claims_show_the_failed_ones_first(report, studies):
    page, certificate = report("claims"), read_json(studies / "claims" / "certificate.json")
    failed = sum(not claim["certified"] for claim in certificate["claims"])
    assert page.inner_text(".claims summary >> nth=0") == f"Not certified: {failed} of 30 claims"
    assert page.locator(".claims li:visible").count() == failed > 0
    page.click(".claims summary >> nth=1")
    assert page.locator(".claims li:visible").count() == 30
    assert "of the true 'bad' cases" in page.inner_text(".claims >> nth=1")


@either_width
def test_with_segments_the_classes_and_the_point_agree_with_the_claims(report, studies):
    page, model = report("claims"), package.load(studies / "claims" / "model.demur")
    claims = pd.DataFrame([claim for claim in model.certificate_["claims"] if "accuracy" in claim])
    totals = claims.groupby(claims["answers"].str[0])[["rows", "errors"]].sum()
    classes = page.locator(".question", has_text="How does each class fare?")
    lines = classes.locator("tbody tr").all_inner_texts()
    assert len(lines) == 2
    for line in lines:
        name, _, _, right, answered, _ = line.replace(",", "").split("\t")
        assert [int(answered), int(answered) - int(right)] == totals.loc[name].tolist()
    share = percent(totals["rows"].sum() / len(loans()))
    assert page.inner_text("#reading") == (
        f"Certified: {share} decided automatically, at least 80% of them right."
    )

import shutil

import pytest
from playwright.sync_api import sync_playwright

from demur._core.files import read_json
from demur.reports.verdict import percent

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        options = ["--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=options)


@pytest.mark.parametrize("width", [1280, 360])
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

import shutil

import pandas as pd
import pytest
from callouts import make_callouts
from playwright.sync_api import sync_playwright

from demur import CertifiedClassifier
from demur.ledger.deciding import Decider

pytestmark = pytest.mark.browser
TOW = "</svg><b>tow</b>"


@pytest.fixture(scope="module")
def found():
    """Synthetic: after nine months the mileage rises, and some callouts need a tow after all."""
    X, y = make_callouts(3000, seed=0)
    model = CertifiedClassifier("nb", 0.85, per_class=True, evidence="holdout")
    model.fit(X, y.replace("tow", TOW))
    X, y = make_callouts(12_000, seed=1)
    X.loc[9000:, "mileage"] += 30
    y.loc[9000::2] = "tow"
    table = X.join(Decider(model.model_, 0.2).decide(X))
    table["decided_at"] = pd.date_range("2026-01-01", periods=12, freq="MS").repeat(1000)
    return model.audit(table, y.replace("tow", TOW))


@pytest.mark.parametrize("width", [1280, 360])
def test_the_audit_page_in_chromium(found, width):
    with sync_playwright() as playwright:
        options = ["--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=options)
        page, faults = browser.new_page(viewport={"width": width, "height": 700}), []
        for event in ("pageerror", "console", "request"):
            page.on(event, lambda fault: faults.append(fault))
        page.set_content(found.page())

        assert page.inner_text("h1") == found.headline
        assert found.headline.startswith("Alarm: the promise is broken and the data has moved,")
        assert "Since 2026-10" in page.inner_text(".warning")
        assert page.locator("section").count() == 2
        assert page.locator("section .band").count() == 24
        broken = page.locator("section:has(.warning)")
        promised = float(broken.locator(".guide").get_attribute("y1"))
        assert float(broken.locator(".band").last.get_attribute("y2")) > promised

        for summary in page.locator("summary").all():
            summary.click()
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert TOW in page.inner_text("main")
        assert page.locator("b").count() == 0
        assert not faults

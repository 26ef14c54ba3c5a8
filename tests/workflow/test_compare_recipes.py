"""The recipes of docs/plugins.md, run from the page's own text, one after the other."""

import re
from pathlib import Path

import pandas as pd
import pytest
from manual import Reader, blocks_in
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from demur._core.files import read_frame

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")
RECIPES = dict(re.findall(r"^## (.+?)\n(.*?)(?=^## |\Z)", PAGE, re.DOTALL | re.MULTILINE))


def follow(heading, folder):
    for block in blocks_in(RECIPES[heading]):
        Reader(folder).follow(block)
    return read_frame(folder / "results/flowers/compare/summary.csv").set_index("method")


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipes")
    (folder / "data").symlink_to(ROOT / "data")
    summary = follow("Test two methods against each other", folder)
    return folder, summary


@pytest.fixture
def folder(first):
    return first[0]


def test_a_pair(first):
    folder, summary = first
    compare = folder / "results/flowers/compare"
    pairs = read_frame(compare / "pairs.csv").query("rival == 'trust-nb'").set_index("measure")
    expected = (summary["aurc"]["sst-nb"], summary["aurc"]["trust-nb"])
    assert list(summary.index) == ["nb", "tcmnn", "sst-nb", "trust-nb", "lac-nb"]
    assert pairs["difference"]["aurc"] == pytest.approx(expected[0] - expected[1])
    page = (folder / "results/flowers/report.html").read_text(encoding="utf-8")
    assert "sst-nb \N{MINUS SIGN} trust-nb" in page
    assert set(read_frame(compare / "validity.csv")["method"]) == {"tcmnn", "sst-nb", "lac-nb"}
    cpu = read_frame(compare / "cpu.csv").set_index("method")
    own_and_base = cpu["seconds"][["nb", "trust-nb"]]
    assert (own_and_base > 0).all()
    assert cpu["total_seconds"]["trust-nb"] == pytest.approx(own_and_base.sum(), abs=0.002)


def test_a_plugin_score_runs_without_its_base_running_again(folder):
    compare = folder / "results/flowers/compare"
    others = [compare / f"scores/{method}.parquet" for method in ("nb", "tcmnn")]
    written = [file.stat().st_mtime_ns for file in others]
    summary = follow("Add your own score", folder)
    assert [file.stat().st_mtime_ns for file in others] == written
    assert summary["accuracy"]["opinion-nb"] == summary["accuracy"]["nb"]
    assert summary["auroc"]["opinion-nb"] > 0.5
    assert (compare / "figures/scores-nb.png").is_file()


def test_imported_scores(folder):
    summary = follow("Import scores from elsewhere", folder)
    X = pd.read_csv(ROOT / "data" / "iris.csv")
    y = X.pop("species")
    folds = PredefinedSplit(read_frame(folder / "results/flowers/compare/folds.parquet")["fold"])
    answers = cross_val_predict(LinearDiscriminantAnalysis(), X, y, cv=folds)
    assert summary["accuracy"]["lda"] == pytest.approx((answers == y).mean())


def test_a_plugin_base_and_strangeness(folder):
    summary = follow("Add your own classifier or strangeness", folder)
    assert list(summary.index) == ["cart", "tcmnn", "centroid"]
    assert summary["beats_majority"].all()


def test_the_page_has_only_these_recipes():
    assert len(RECIPES) == 4
    assert sum(len(blocks_in(text)) for text in RECIPES.values()) == len(blocks_in(PAGE))

"""docs/findings-tables.md shows what the bundled studies give today."""

import re
import runpy
from itertools import zip_longest

import numpy as np
import pytest
import yaml
from installed import ROOT

import demur
from demur.reports.papers.references import PAPERS

WRITER = runpy.run_path(str(ROOT / "docs" / "write_findings.py"))
PAGE = WRITER["PAGE"].read_text("utf-8")
FIGURE = re.compile(r"[+−]?\d+(?:\.\d+)?")
VERDICT = re.compile(r"holds|fails|undecided")


def figures(cell):
    return [float(text.replace("−", "-")) for text in FIGURE.findall(cell)]


def slack(cell):
    """How far each figure may move under another processor or library version.

    `lmnc` amplifies rounding, so some searches then take another path, and their figures may move
    by about two standard errors. On the lowest versions, with no AVX-512, they moved by one.
    """
    numbers = figures(cell)
    if "±" in cell:  # a mean and its standard deviation
        return [numbers[1]] * 2
    if " to " in cell:  # a difference and its interval
        return [(numbers[2] - numbers[1]) / 2] * 3
    if re.search(r"\d of \d", cell):  # a count of runs
        return [numbers[1] ** 0.5, 0]
    if "% against" in cell:  # mean errors, which Table 2 holds closer
        return [0.05 * number + 0.5 for number in numbers]
    last_digits = [10 ** -len(text.partition(".")[2]) for text in FIGURE.findall(cell)]
    return [max(1.5 * digit, 0.01 * n) for digit, n in zip(last_digits, numbers, strict=True)]


def agree(shown, found):
    """A verdict may change only with its figures, since these can lie at its edge."""
    if figures(shown) == figures(found):
        return shown == found
    if len({VERDICT.sub("", FIGURE.sub("#", cell)) for cell in (shown, found)}) > 1:
        return False
    moves = np.abs(np.subtract(figures(shown), figures(found)))
    return all(moves <= np.minimum(slack(shown), slack(found)))


def stale(shown, found):
    cells = zip_longest(shown.split("|"), found.split("|"), fillvalue="")
    return [(old, new) for old, new in cells if not agree(old, new)]


@pytest.mark.findings
def test_the_bundled_studies_give_the_tables_on_the_page(snakemake, tmp_path):
    snakemake(tmp_path, {"seed": 0}, "findings", cores=8)
    found = WRITER["tables_in"]((tmp_path / "results/findings.md").read_text("utf-8"))
    shown = WRITER["shown_from"]("results/findings.md", PAGE)
    assert {"Table 1", "Table 2", "The first paper's claims"} <= set(shown)
    cells = [cell for title in shown for cell in stale(shown[title], found[title])]
    assert not cells, "run `make findings`, and read findings.md again"


@pytest.mark.parametrize(
    ("shown", "rounded", "changed"),
    [
        ("0.77 / 0.95 / 88", "0.78 / 0.95 / 87", "2.05 / 0.95 / 88"),
        ("0.77 / 0.95 / 88", "0.76 / 0.94 / 88", "0.77 / 0.95 / —"),
        ("3.80 ± 0.95", "4.20 ± 1.10", "5.47 ± 2.35"),
        ("+0.07 (−2.10 to +2.23)", "−0.10 (−2.30 to +2.10)", "+3.13 (−3.81 to +10.07)"),
        ("fails: 1 of 10", "undecided: 3 of 10", "undecided: 5 of 10"),
        ("fails: 8 of 54", "fails: 9 of 54", "holds: 8 of 54"),
        ("holds: 3.80% against 2.40%", "holds: 4.00% against 2.40%", "holds: 5.47% against 2.40%"),
        ("holds", "holds", "fails"),
        ("a | 1.0", "a | 1.0", "a | 1.0 | b"),
    ],
)
def test_rounding_is_excused_and_a_real_change_is_not(shown, rounded, changed):
    assert not stale(shown, rounded)
    assert stale(shown, changed)


def test_a_table_is_replaced_only_where_its_run_has_been_made(tmp_path):
    (tmp_path / "findings.md").write_text("## A\n\n| new |\n\n## B\n\n| other |\n")
    page = "<!-- findings.md: A -->\n| old |\n| rows |\n\n<!-- x/findings.md: A -->\n| old |\n"
    updated = WRITER["updated"](page, tmp_path)
    assert WRITER["shown_from"]("findings.md", updated) == {"A": "| new |\n"}
    assert WRITER["shown_from"]("x/findings.md", updated) == {"A": "| old |\n"}


def test_the_page_holds_nothing_but_tables(tmp_path):
    assert WRITER["updated"](PAGE, tmp_path) == PAGE


def test_the_citation_is_of_this_version_and_names_both_papers():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))
    assert citation["version"] == demur.__version__
    for cited, paper in zip(citation["references"], PAPERS.values(), strict=True):
        assert f"({cited['year']}). {cited['title']}.".lower() in paper.reference.lower()
        assert paper.reference in " ".join((ROOT / "docs/findings.md").read_text("utf-8").split())

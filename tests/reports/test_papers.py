"""The papers' claims, judged on synthetic results whose verdicts are known."""

from itertools import product
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from demur._core.files import write_frame
from demur.rejection.metrics import augrc
from demur.rejection.risk_coverage import aurc
from demur.reports.pages.index_page import index_page
from demur.reports.papers import ruta, smirnov
from demur.reports.papers.judgement import Verdict, claims_table
from demur.reports.ruta.study import StudyResults
from demur.reports.smirnov.table import PUBLISHED

CLASSES = {"Fixed": 3366, "Required tow": 1077, "Other": 1477}


def test_a_verdict_is_given_only_if_every_way_to_settle_the_unclear_cases_agrees():
    for cases in product([True, False, None], repeat=4):
        for needed in range(1, 5):
            ways = product(*([True, False] if case is None else [case] for case in cases))
            outcomes = {sum(way) >= needed for way in ways}
            expected = "undecided" if len(outcomes) == 2 else "holds" if all(outcomes) else "fails"
            assert Verdict.of(4, needed, cases.count(True), cases.count(False)) == expected


def compared(skills, title="made"):
    """All methods give the same answers, and know their errors as well as `skills` says."""
    random = np.random.default_rng(0)
    correct = random.random(2000) < 0.7
    noise = random.normal(size=2000)
    answers = {name: (skill * correct + noise, correct) for name, skill in skills.items()}
    summary = PUBLISHED[PUBLISHED.method.isin(skills)]
    summary = summary.assign(
        accuracy=correct.mean(),
        augrc=[augrc(*answers[name]) for name in summary.method],
        aurc=[aurc(*answers[name]) for name in summary.method],
    )
    return smirnov.Compared(title, summary, answers, None, CLASSES)


def verdicts(study, measure):
    table = claims_table(smirnov.judge([study]))
    return list(table.verdict[table.measure == measure])


AS_CLAIMED = dict(zip(PUBLISHED.method, [0, 0, 0, 1, 1, 1, 1, 2, 2, 3], strict=True))


@pytest.mark.parametrize("measure", ["AUGRC", "AURC"])
@pytest.mark.parametrize(
    ("skills", "expected"),
    [
        (AS_CLAIMED, ["holds"] * 3),
        ({name: -skill for name, skill in AS_CLAIMED.items()}, ["fails"] * 3),
        (dict.fromkeys(AS_CLAIMED, 1), ["undecided"] * 3),
        (AS_CLAIMED | {"nb": 4}, ["holds", "holds", "fails"]),
        (AS_CLAIMED | {"tcmnn": 2}, ["holds", "undecided", "holds"]),
    ],
)
def test_the_first_papers_claims_follow_the_methods_skill(skills, expected, measure):
    assert verdicts(compared(skills), measure) == expected


def test_the_published_rates_are_counted_as_ours_are():
    table = claims_table(smirnov.judge([compared(AS_CLAIMED)])).query("measure == 'R'")
    assert list(table.published) == list("R " + table.ours)
    assert table.ours.iloc[0] == "70.3% against 96.3%; 9 better, 0 worse, of 9"
    # The paper's SST(NN) and MCT(NN) both have an R of 0.71.
    assert list(table.verdict) == ["holds", "holds", "fails", "holds"]


def test_a_study_is_judged_on_the_methods_that_it_has():
    table = claims_table(smirnov.judge([compared({"nb": 0, "tcmnn": 1})]))
    assert set(table.source) == {"Figures 2 to 4", "Table 1"}
    assert table.ours[0].endswith("1 better, 0 worse, of 1")


def selected(winners, published_as="iris"):
    """A run's winner is the best on average. The combiner `max` has the best system in each."""
    runs = range(len(winners))
    layers = [
        (run, cube, name, 0.1 if name == winners[run] else 0.9 * cube if name == "max" else 0.2)
        for run, cube, name in product(runs, range(2), ["mean", "min", "max"])
    ]
    history = [(run, g, 0.1 + (g < 2), 1 / (1 + g)) for run, g in product(runs, range(11))]
    designs = ["SB", "MCSS-1D", "MCSS-3D"]
    gaps = [("search_error", -2, -1)] * 2 + [("outer_error", -1, 1), ("outer_error", 1, 2)]

    def of_the_cube(rows, columns):
        return pd.DataFrame(rows, columns=columns).assign(design="MCSS-3D")

    results = SimpleNamespace(
        summary=pd.DataFrame({"design": designs, "search_error": 0.1, "outer_error": 0.2}),
        differences=of_the_cube(gaps, ["measure", "low", "high"]).assign(against=designs[:2] * 2),
        history=of_the_cube(history, ["run", "generation", "best_system", "mean"]),
        population=of_the_cube(layers, ["run", "cube", "combiner", "error"]),
        runs=pd.DataFrame({"run": runs, "design": "SB", "choice": "klclc"}),
        systems=[{"design": "MCSS-3D", "members": [{"features": ["a"]}]} for _ in runs],
        space={"classifiers": ["klclc", "qdc"]},
    )
    return StudyResults("made", results, published_as)


@pytest.mark.parametrize(("wins", "verdict"), [(9, "holds"), (8, "undecided"), (1, "fails")])
def test_rutas_claims_are_counted_over_the_runs(wins, verdict):
    table = claims_table(ruta.judge([selected(["min"] * wins + ["mean"] * (10 - wins))]))
    assert table[["source", "ours", "verdict"]][2:].to_numpy().tolist() == [
        ["Figure 3", "10 of 10", "holds"],
        ["Table 2", "10 of 10", "holds"],
        ["Figure 4", f"{wins} of 10", verdict],
        ["Figure 4", "0 of 10", "fails"],
        ["Figure 5", "0 of 10", "fails"],
        ["Figure 5", "10 of 10", "holds"],
    ]
    assert list(table.verdict[:2]) == ["holds", "fails"]


def test_a_table_that_is_not_the_papers_has_no_published_figure():
    table = claims_table(ruta.judge([selected(["min"], published_as=None)]))
    assert set(table.published) == {""}
    assert "Figure 4" not in set(table.source)


def test_the_index_shows_each_claim_with_both_figures_and_its_verdict(tmp_path):
    claims = claims_table(smirnov.judge([compared(AS_CLAIMED, "<b>007")]))
    files = [tmp_path / "papers/smirnov" / name for name in ("claims.csv", "a b/figure2.pdf")]
    write_frame(files[0], claims)
    page = index_page(tmp_path, [], paper_files=files)
    for row in claims.itertuples():
        assert f"{row.verdict.capitalize()}.</strong> {row.ours}" in page
        assert row.published in page
    assert "&lt;b&gt;007" in page
    assert 'Figure 2, a b (<a href="papers/smirnov/a%20b/figure2.pdf">PDF</a>)' in page
    assert "Proceedings of the 18th Benelearn" in page

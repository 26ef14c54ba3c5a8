"""Ruta's paper shows one run on each table. Its claims are judged here over all runs."""

from collections.abc import Iterator, Sequence
from itertools import chain

import pandas as pd
from scipy.stats import binomtest

from demur.reports.papers.judgement import Judgement, Verdict
from demur.reports.ruta.study import DESIGN, StudyResults
from demur.reports.ruta.tables import PUBLISHED_ERRORS

_RIVALS = ("SB", "MCSS-1D")
_ERRORS = {"search_error": "Search error", "outer_error": "Held-out error"}


def judge(studies: Sequence[StudyResults]) -> Iterator[Judgement]:
    for claim in (_cube_errs_less, _best_is_found_early, _named_winners, _shape_of_the_system):
        yield from chain.from_iterable(map(claim, studies))


def _cube_errs_less(study: StudyResults) -> Iterator[Judgement]:
    published = ""
    if study.published_as:
        errors = PUBLISHED_ERRORS[study.published_as]
        published = _against({design: error for design, (error, _) in errors.items()})
    differences = study.results.differences
    own = differences[(differences["design"] == DESIGN) & differences["against"].isin(_RIVALS)]
    for measure, name in _ERRORS.items():
        gaps = own[own["measure"] == measure]
        verdict = Verdict.of(len(gaps), len(gaps), sum(gaps["high"] < 0), sum(gaps["low"] > 0))
        ours = _against(dict(study.results.summary.set_index("design")[measure]))
        claim = "MCSS-3D errs less than SB and MCSS-1D"
        yield Judgement(claim, "Table 2", study.title, published, name, ours, verdict)


def _best_is_found_early(study: StudyResults) -> Iterator[Judgement]:
    history = _of_the_cube(study.results.history)
    last_gains = {
        column: history.pivot(index="generation", columns="run", values=column).round(12).idxmin()
        for column in ("best_system", "mean")
    }
    is_early = last_gains["best_system"] <= history["generation"].max() / 2
    claim = "The best system is found by half time, and the others improve later"
    agrees = is_early & (last_gains["mean"] > last_gains["best_system"])
    yield _over_runs(study, claim, "Figure 3", "“Relatively quickly”", agrees)


def _named_winners(study: StudyResults) -> Iterator[Judgement]:
    """A combiner that shares the first place counts as the best."""
    if not study.published_as:
        return
    published = PUBLISHED_ERRORS[study.published_as]
    classifier = str(published["SB"][1])
    runs = study.results.runs
    is_chosen = runs["choice"][runs["design"] == "SB"] == classifier
    claim = "The paper's classifier is the best alone"
    yield _over_runs(study, claim, "Table 2", classifier, is_chosen)
    combiner = str(published[DESIGN][1])
    layers = _of_the_cube(study.results.population).groupby(["run", "combiner"])["error"]
    for claim, errors in (
        ("The paper's combiner is the best on average at the end", layers.mean().unstack()),
        ("The paper's combiner has the best system", layers.min().unstack()),
    ):
        if combiner in errors:
            is_best = errors[combiner] <= errors.min(axis=1) + 1e-12
            yield _over_runs(study, claim, "Figure 4", combiner, is_best)


def _shape_of_the_system(study: StudyResults) -> Iterator[Judgement]:
    systems = [system["members"] for system in study.results.systems if system["design"] == DESIGN]
    fewest = pd.Series([min(len(member["features"]) for member in each) for each in systems])
    left_out = len(study.space["classifiers"]) - pd.Series(list(map(len, systems)))
    for claim, agrees in (
        ("Each classifier of the best system has at least two features", fewest >= 2),
        ("The best system leaves out one classifier", left_out == 1),
    ):
        yield _over_runs(study, claim, "Figure 5", "In its one run", agrees)


def _over_runs(
    study: StudyResults, claim: str, source: str, published: str, agrees: pd.Series
) -> Judgement:
    """The claim holds if it is true of most runs, by an exact 95% interval of their share."""
    share = binomtest(int(agrees.sum()), len(agrees)).proportion_ci()
    verdict = Verdict.of(1, 1, share.low > 0.5, share.high < 0.5)
    ours = f"{agrees.sum()} of {len(agrees)}"
    known = published if study.published_as else ""
    return Judgement(claim, source, study.title, known, "Runs", ours, verdict)


def _of_the_cube(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["design"] == DESIGN]


def _against(errors: dict) -> str:
    return f"{errors[DESIGN]:.2%} against {' and '.join(f'{errors[r]:.2%}' for r in _RIVALS)}"

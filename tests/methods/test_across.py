"""Tests, ranks and gains over many studies, against SciPy, their definitions and hand sums."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import friedmanchisquare, rankdata, ttest_1samp
from typesetting import typeset

from demur.methods.across.designs import gather_designs
from demur.methods.across.duels import duels, holm, wilcoxon_p
from demur.methods.across.gathered import COMPARE_MEASURES, Gathered
from demur.methods.across.gathering import gains, gather_methods
from demur.methods.across.ranking import RankTest
from demur.methods.compare.evaluation import calibration_error
from demur.reports.across.figures import gain_figure, rank_figure
from demur.reports.across.tables import Overview


@pytest.mark.parametrize("seed", range(3))
def test_wilcoxons_p_is_the_share_of_signs_that_are_as_extreme(seed):
    differences = np.random.default_rng(seed).normal(0.5, size=9)
    ranks = rankdata(abs(differences))
    sums = abs(np.array(list(product([-1, 1], repeat=9))) @ ranks)
    expected = np.mean(sums >= abs(np.sign(differences) @ ranks))
    assert wilcoxon_p(np.append(differences, [0, 1e-15])) == pytest.approx(expected)


@given(st.lists(st.floats(0, 1) | st.just(0.01), max_size=6))
def test_holms_correction_is_the_closed_test_of_bonferronis(p_values):
    places = range(len(p_values))
    families = [family for size in places for family in combinations(places, size + 1)]
    expected = [
        max(min(1, len(f) * min(p_values[j] for j in f)) for f in families if i in f)
        for i in places
    ]
    assert holm(np.array(p_values)).tolist() == pytest.approx(expected)


def test_among_equal_methods_a_clear_difference_is_found_in_at_most_one_suite_in_twenty():
    random = np.random.default_rng(0)
    suites = (pd.DataFrame(random.random((20, 4)), columns=list("abcd")) for _ in range(100))
    assert sum(len(RankTest.of(losses).tied) < 4 for losses in suites) <= 10


def test_the_best_is_told_only_from_methods_that_are_behind_on_most_tables():
    losses = pd.DataFrame(np.random.default_rng(0).random((30, 3)), columns=list("abc"))
    ranking = RankTest.of(losses + np.array([0, 0.6, 0]))
    assert sorted(ranking.tied) == ["a", "c"]
    every_pair = duels(losses + np.array([0, 0.6, 0]), combinations("abc", 2))
    best = ranking.tied[0]
    against_b = every_pair[(every_pair.method + every_pair.rival).isin([f"{best}b", f"b{best}"])]
    assert ranking.against_best["b"] == pytest.approx(against_b.p_holm.item())


def test_a_mean_rank_has_students_interval():
    losses = pd.DataFrame(np.random.default_rng(0).random((30, 3)), columns=list("abc"))
    expected = ttest_1samp(rankdata(losses, axis=1)[:, 1], 0).confidence_interval()
    assert RankTest.of(losses).intervals["b"] == pytest.approx(list(expected))


@pytest.mark.parametrize("levels", [3, 1000])
def test_friedmans_test_equals_scipys_with_and_without_ties(levels):
    losses = np.random.default_rng(0).integers(levels, size=(12, 5)) + np.arange(5) // 3
    expected = friedmanchisquare(*losses.T).pvalue
    assert RankTest.of(pd.DataFrame(losses)).p_value == pytest.approx(expected)


def test_calibration_error_is_near_zero_only_for_honest_probabilities():
    top, luck = np.random.default_rng(0).uniform([[0.5], [0]], 1, (2, 50_000))
    assert calibration_error(top, luck < top) < 0.01
    assert calibration_error(top, luck < top - 0.2) == pytest.approx(0.2, abs=0.01)
    assert calibration_error(np.full(4, 0.5), np.array([True, True, False, False])) == 0


def results_of(studies):
    """From each study's AUGRCs by method, one for each seed."""
    rows = [
        (study, study == "made", seed, method, 1 - augrc, augrc, augrc**2)
        for study, methods in studies.items()
        for method, by_seed in methods.items()
        for seed, augrc in enumerate(by_seed)
    ]
    columns = ["study", "synthetic", "seed", "method", "accuracy", "augrc", "aurc"]
    results = pd.DataFrame(rows, columns=columns).eval("beats_majority = accuracy > 0.5")
    is_base = ~results["method"].str.contains("-|tcmnn")
    return results.assign(calibration_error=np.where(is_base, 0.05, np.nan))


def overview_of(results):
    return Overview.of_methods(gather_methods(results))


def with_base(base, own, mct, sst):
    return {base: own, "tcmnn": [0.5] * len(own), f"mct-{base}": mct, f"sst-{base}": sst}


RESULTS = results_of(
    {
        "z_1": with_base("nb", [0.3, 0.5], [0.4, 0.4], [0.1, 0.1]),
        "easy": with_base("nb", [0.0], [0.0], [0.0]) | with_base("nn", [0.2], [0.2], [0.1]),
        "made": with_base("nb", [0.1], [0.3], [0.2]) | {"sst-all": [0.05]},
    }
)


def test_seeds_are_averaged_and_only_shared_methods_are_ranked():
    ranking = gather_methods(RESULTS).rankings["augrc"]
    assert ranking.tables == 3
    expected = {"sst-nb": 5 / 3, "nb": 5.5 / 3, "mct-nb": 7.5 / 3, "tcmnn": 4}
    assert ranking.mean_ranks == pytest.approx(expected)
    assert list(ranking.mean_ranks) == list(expected)


def test_gains_and_duels_count_the_studies_that_have_both_methods():
    assert gains(RESULTS)[["study", "base", "gain"]].to_numpy().tolist() == [
        ["z_1", "nb", 0.75],
        ["easy", "nb", 0],
        ["made", "nb", -0.5],
        ["easy", "nn", 0.5],
    ]
    found = (
        gather_methods(RESULTS, [["sst-nn", "tcmnn"]]).duels["augrc"].set_index(["method", "rival"])
    )
    assert list(found.loc[("sst-nb", "nb")]) == [3, 1, 1, 0, 1, 1]
    assert list(found.loc[("sst-all", "sst-nb")]) == [1, 1, 0, 0.75, 1, 1]
    assert list(found.loc[("sst-nn", "tcmnn")]) == [1, 1, 0, 0.8, 1, 1]


def test_gathered_results_are_read_as_they_were_written(tmp_path):
    written = gather_methods(RESULTS)
    written.write(tmp_path)
    read = Gathered.read(tmp_path, COMPARE_MEASURES)
    assert read.rankings == written.rankings
    pd.testing.assert_frame_equal(read.duels["aurc"], written.duels["aurc"])


def test_the_table_has_spreads_only_over_several_seeds_and_marks_the_best_and_the_useless():
    augrc = next(overview_of(RESULTS).studies())
    assert augrc.header[:4] == ["Table", "NB", "TCMNN", "MCT(NB:TCMNN)"]
    assert augrc.rows[0][:4] == ["z_1", "40.00 ± 14.14†", "50.00 ± 0.00†", "40.00 ± 0.00"]
    assert augrc.rows[2][:3] == ["made (synthetic)", "10.00", "50.00†"]
    assert r"\textbf{10.00 $\pm$ 0.00}" in overview_of(RESULTS).latex("across")


@pytest.mark.tex
def test_the_tables_of_a_suite_fit_an_article(tmp_path):
    random = np.random.default_rng(0)
    methods = ["logistic", "boosting", "tcmnn", "sst-logistic", "mct-boosting", "sst-boosting"]
    methods += ["temperature-logistic", "variance-boosting"]
    studies = {f"winequality-{n}": {m: [random.random()] for m in methods} for n in range(60)}
    gathered = gather_methods(results_of(studies), [["sst-boosting", "temperature-logistic"]])
    latex = Overview.of_methods(gathered).latex("across")
    assert all(rf"\label{{tab:across{part}}}" in latex for part in ("", "-ranks", "-pairs"))
    typeset(latex, tmp_path)


def test_studies_that_share_one_method_are_still_drawn():
    apart = results_of({base: with_base(base, [0.1], [0.2], [0.3]) for base in ("a", "b", "made")})
    overview = overview_of(apart)
    assert overview.ranking == RankTest({"tcmnn": 1.0}, {"tcmnn": [1, 1]}, {}, 3, 1.0)
    (name,) = rank_figure(overview).axes[0].get_yticklabels()
    assert name.get_text() == "TCMNN"
    (legend,) = gain_figure(overview, gains(apart)).legends
    assert [text.get_text() for text in legend.texts] == ["a", "b", "made", "Synthetic table"]


def test_studies_without_an_ensemble_have_no_gain_and_no_pair():
    plain = results_of({name: {"nb": [0.1], "tcmnn": [0.2]} for name in "abc"})
    overview = overview_of(plain)
    assert overview.gathered.duels["augrc"].empty
    assert not gain_figure(overview, gains(plain)).axes
    assert "tab:across-pairs" not in overview.latex("across")


def test_a_gain_in_the_search_alone_shows_in_the_search_error_alone():
    random = np.random.default_rng(0)

    def summary(luck):
        errors = {"search_error": [0.3, 0.2 + luck, 0.1], "outer_error": [0.3, 0.3 + luck, 0.2]}
        table = pd.DataFrame({"design": ["SB", "MCSS-3D", "greedy"], **errors})
        return table.assign(outer_augrc=0.1, beats_majority=True)

    lucks = np.tile([1, -1], 10) * random.uniform(0, 0.05, 20)
    gathered = gather_designs(
        ({"study": str(n), "synthetic": False}, summary(luck)) for n, luck in enumerate(lucks)
    )
    searched = gathered.duels["search_error"]
    assert searched[["method", "rival", "better"]].to_numpy().tolist() == [["MCSS-3D", "SB", 20]]
    assert searched.p_holm.item() == pytest.approx(2 / 2**20)
    assert (gathered.duels["outer_error"].p_holm < 0.05).tolist() == [False, True, True]
    assert gathered.rankings["outer_error"].tied == ["greedy"]

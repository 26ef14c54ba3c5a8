"""Ranks and gains over many studies, against SciPy, Demšar's tables and hand sums."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import friedmanchisquare

from demur.methods.compare.evaluation import calibration_error
from demur.methods.compare.gathering import duels, gains, ranking_of
from demur.methods.compare.ranking import RankTest, critical_difference
from demur.reports.across.figures import gain_figure, rank_figure
from demur.reports.across.tables import across_latex


@pytest.mark.parametrize("levels", [3, 1000])
def test_friedmans_test_equals_scipys_with_and_without_ties(levels):
    losses = np.random.default_rng(0).integers(levels, size=(12, 5)) + np.arange(5) // 3
    expected = friedmanchisquare(*losses.T).pvalue
    assert RankTest.of(pd.DataFrame(losses)).p_value == pytest.approx(expected)


@pytest.mark.parametrize(("methods", "q"), [(2, 1.960), (4, 2.569), (10, 3.164)])
def test_the_critical_difference_follows_nemenyis_critical_values(methods, q):
    expected = q * np.sqrt(methods * (methods + 1) / (6 * 14))
    assert critical_difference(14, methods) == pytest.approx(expected, rel=3e-4)


def test_cliques_are_the_largest_groups_within_the_critical_difference():
    ranks = {"a": 1.0, "b": 1.5, "c": 2.0, "d": 2.9, "e": 5.0}
    assert RankTest(ranks, 9, 0.01, 1.0).cliques == [(1.0, 2.0), (2.0, 2.9)]
    assert RankTest(ranks, 9, 0.06, 1.0).cliques == [(1.0, 5.0)]


def test_calibration_error_is_near_zero_only_for_honest_probabilities():
    top, luck = np.random.default_rng(0).uniform([[0.5], [0]], 1, (2, 50_000))
    assert calibration_error(top, luck < top) < 0.01
    assert calibration_error(top, luck < top - 0.2) == pytest.approx(0.2, abs=0.01)
    assert calibration_error(np.full(4, 0.5), np.array([True, True, False, False])) == 0


def results_of(studies):
    """From each study's AUGRCs by method, one for each seed."""
    rows = [
        (study, study == "made", seed, method, 1 - augrc, augrc, 0.05)
        for study, methods in studies.items()
        for method, by_seed in methods.items()
        for seed, augrc in enumerate(by_seed)
    ]
    columns = ["study", "synthetic", "seed", "method", "accuracy", "augrc", "calibration_error"]
    return pd.DataFrame(rows, columns=columns).eval("beats_majority = accuracy > 0.5")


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
    ranking = ranking_of(RESULTS)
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
    found = duels(RESULTS).set_index(["method", "rival"])
    assert list(found.loc[("sst-nb", "nb")]) == [3, 1, 1, 0, 1]
    assert list(found.loc[("sst-all", "sst-nb")]) == [1, 1, 0, 0.75, 1]


def test_the_table_has_spreads_only_over_several_seeds_and_marks_the_best():
    latex = across_latex(RESULTS)
    assert r"z\_1 & 400.0 $\pm$ 141.4" in latex
    assert r"\textbf{100.0 $\pm$ 0.0}" in latex
    assert r"made (synthetic) & 100.0 & 500.0$\dagger$ & " in latex


def test_a_method_is_marked_if_one_seed_leaves_it_level_with_the_majority_rule():
    latex = across_latex(RESULTS)
    assert r"z\_1 & 400.0 $\pm$ 141.4$\dagger$ & " in latex
    assert r"& 400.0 $\pm$ 0.0 & " in latex


def test_many_studies_continue_on_further_pages():
    many = results_of({f"s{n}": with_base("nb", [0.1], [0.2], [0.3]) for n in range(60)})
    floats = across_latex(many).split(r"\begin{table}")[1:]
    assert max(page.count("\\\\\n") for page in floats) <= 44
    assert sum(page.count("\ns59 & ") for page in floats) == 2


def test_studies_that_share_one_method_are_still_drawn():
    apart = results_of({base: with_base(base, [0.1], [0.2], [0.3]) for base in ("a", "b", "made")})
    assert ranking_of(apart) == RankTest({"tcmnn": 1.0}, 3, 1.0, 0.0)
    (name,) = rank_figure("3 tables", ranking_of(apart)).axes[0].texts
    assert name.get_text() == "TCMNN  1.0"
    (legend,) = gain_figure("3 tables", gains(apart)).legends
    assert [text.get_text() for text in legend.texts] == ["a", "b", "made", "Synthetic table"]

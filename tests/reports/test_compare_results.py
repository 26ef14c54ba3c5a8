"""From scores to tables and figures, on made-up answers."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from typesetting import typeset

from demur.catalogue import CATALOGUE, SCORES
from demur.methods.compare.evaluation import PooledAnswers, best_possible, evaluate, sweep_table
from demur.reports.smirnov.augrc_figure import augrc_figure
from demur.reports.smirnov.measures import edge_notice
from demur.reports.smirnov.rejection_curves import Curve, rejection_curves
from demur.reports.smirnov.table import PUBLISHED_TITLE, table1_frame, table1_latex
from demur.reports.smirnov.validity_figure import validity_figure

METHODS = ["nn", "own", "tcmnn", "odd", "mct-nn", "mct-own", "sst-nn", "sst-own"]
ODD_CLASSES = ["$5 & 10%_", "None", "a very long name for a class " * 4]


def made_up(classes, rows, seed=0):
    truth = np.arange(rows) % len(classes)
    reliability, luck, p_true = np.random.default_rng(seed).random((3, rows))
    return PooledAnswers(
        classes, truth, luck < 0.5 + 0.6 * reliability, reliability, p_true[:, None], 0 * truth
    )


def tables_of(classes, rows):
    return evaluate({m: made_up(classes, rows, seed) for seed, m in enumerate(METHODS)}, None)


@pytest.fixture(scope="module")
def tables():
    return tables_of(ODD_CLASSES, 300)


def test_class_rates_count_that_classs_rows_alone():
    scores = pd.DataFrame(
        {"truth": list("aaabb"), "prediction": list("aabba"), "reliability": [9.0, 2, 2, 5, 7]}
    ).assign(p_a=0.5, p_b=0.5)
    found = evaluate({"tcmnn": PooledAnswers.of(CATALOGUE["tcmnn"], scores, ["a", "b"])}, None)
    at_two = found["sweeps"].set_index("threshold").loc[2].drop("method")
    assert at_two.to_dict() == pytest.approx(
        {"rejection": 0.4, "accuracy": 2 / 3, "rejection_a": 2 / 3, "rejection_b": 0}
        | {"tpr_a": 1, "tpr_b": 0.5}
    )
    summary = found["summary"].loc[0, ["R", "R_a", "R_b"]]
    assert list(summary) == pytest.approx([0.8, 2 / 3, np.nan], nan_ok=True)


def test_mct_is_judged_on_the_p_value_of_its_true_outcome():
    scores = pd.DataFrame({"truth": ["b", "a"], "prediction": ["b", "b"], "reliability": 0.0})
    scores = scores.assign(p_correct=[0.1, 0.2], p_incorrect=[0.3, 0.4])
    assert list(PooledAnswers.of(CATALOGUE["mct-nb"], scores, ["a", "b"]).p_true) == [0.1, 0.4]


def test_a_mondrian_twin_shows_in_validity_alone(tables):
    answers = {m: made_up(ODD_CLASSES, 300, seed) for seed, m in enumerate(METHODS)}
    twins = {f"mondrian-{m}": made_up(ODD_CLASSES, 300, 99) for m in ("tcmnn", "sst-nn")}
    found = evaluate(answers | twins, None)
    assert all(found[name].equals(tables[name]) for name in ("summary", "sweeps", "augrc"))
    figure = validity_figure(
        "made up", found["validity"], dict.fromkeys(ODD_CLASSES, 100), ["nn", "own"]
    )
    assert {"TCMNN", "Mondrian TCMNN", "Mondrian SST(NN:TCMNN)"} <= set(legend_of(figure))


def test_set_size_counts_the_classes_above_the_significance():
    scores = pd.DataFrame({"truth": "a", "prediction": "a", "reliability": [0.0, 0.0]})
    answers = PooledAnswers.of(
        CATALOGUE["tcmnn"], scores.assign(p_a=[0.9, 0.3], p_b=[0.2, 0.1]), ["a", "b"]
    )
    sizes = evaluate({"tcmnn": answers}, None)["validity"].set_index("significance")["set_size"]
    assert list(sizes[[0, 0.1, 0.3, 1]]) == [2, 1.5, 0.5, 0]


def test_sst_all_is_paired_with_the_best_sst_over_one_base():
    answers = {m: made_up(ODD_CLASSES, 300, seed) for seed, m in enumerate([*METHODS, "sst-all"])}
    intervals = evaluate(answers, None)["augrc"].set_index("method")
    assert intervals["baseline"]["sst-all"] == intervals["augrc"][["sst-nn", "sst-own"]].idxmin()


def test_the_best_possible_classifier_answers_the_likeliest_class():
    probabilities = pd.DataFrame({"b": [0.9, 0.4, 0.7], "a": [0.1, 0.6, 0.3]})
    sweep = best_possible(pd.Series(list("bbb")), probabilities)
    assert list(sweep["accuracy"]) == pytest.approx([2 / 3, 1, 1])


def test_a_large_sweep_is_thinned_but_keeps_the_points_of_table_1():
    answers = made_up(list("abc"), 100_000)
    sweep, summary = sweep_table(answers), evaluate({"tcmnn": answers}, None)["summary"]
    assert len(sweep) <= 1004
    assert sweep["rejection"].diff().max() == pytest.approx(0.001)
    assert sweep.query("accuracy == 1")["rejection"].min() == summary["R"][0]
    for name in "abc":
        assert sweep.query(f"tpr_{name} == 1")[f"rejection_{name}"].min() == summary[f"R_{name}"][0]


def test_each_method_is_paired_with_what_it_builds_on(tables):
    intervals = tables["augrc"].set_index("method")
    paired = intervals.dropna()
    assert paired["baseline"].to_dict() == {"tcmnn": "nn", "odd": "tcmnn"} | {
        f"{kind}-{base}": base for kind in ("mct", "sst") for base in ("nn", "own")
    }
    expected = paired["augrc"] - intervals["augrc"][paired["baseline"]].to_numpy()
    assert list(paired["difference"]) == pytest.approx(list(expected))


def legend_of(figure):
    figure.draw_without_rendering()
    assert figure.bbox_inches.padded(0.01).count_contains(figure.get_tightbbox().corners()) == 4
    return [text.get_text() for legend in figure.legends for text in legend.get_texts()]


def test_plugins_appear_in_every_figure_and_odd_names_fit(tables):
    classes = dict.fromkeys(ODD_CLASSES, 100)
    curves = rejection_curves("made up", tables["sweeps"], tables["summary"], "own", classes)
    assert legend_of(curves) == ["own", "TCMNN", "odd", "MCT(own:TCMNN)", "SST(own:TCMNN)"]
    assert curves.axes[1].get_title(loc="left").startswith("$5 & 10%_")
    validity = validity_figure("made up", tables["validity"], classes, ["nn", "own"])
    assert {"odd", "MCT(own:TCMNN)", "SST(own:TCMNN)"} <= set(legend_of(validity))
    labels = augrc_figure("made up", tables["augrc"], tables["summary"]).axes[0].get_yticklabels()
    assert {"own", "odd", "SST(own:TCMNN)"} <= {label.get_text() for label in labels}


def test_of_very_many_classes_the_most_frequent_get_a_panel_and_the_title_says_so():
    classes = {f"c{code}": 1 + code for code in range(40)}
    found = tables_of(list(classes), 80)
    figure = rejection_curves("many", found["sweeps"], found["summary"], "nn", classes)
    assert figure.axes[1].get_title(loc="left").startswith("c11 ")
    assert "29 most frequent of 40" in figure.get_suptitle()


def test_table_1_has_a_block_per_study_and_one_for_the_published_values(tables):
    summaries = {
        "odd": tables["summary"],
        "wide": tables_of(list("abcdefghijklmnop"), 80)["summary"],
    }
    frame = table1_frame(summaries).set_index(["study", "method"])
    assert list(frame.index.unique("study")) == ["odd", "wide", PUBLISHED_TITLE]
    assert frame.loc[(PUBLISHED_TITLE, "sst-c45"), "R_Required tow"] == 0.84
    latex = table1_latex(summaries)
    assert r"10\%\_" in latex
    assert r"C4.5 & 0.98 & 0.95 & --- & 0.78 \\" in latex
    assert all(f"R, {name}" in latex for name in "abcdefghijklmnop")


def test_table_1_prints_no_flag_as_a_rejection_rate(tables):
    latex = table1_latex({"odd": tables["summary"]})
    assert latex.partition(PUBLISHED_TITLE)[0].count("R,") == len(ODD_CLASSES)


def test_a_method_that_answers_the_largest_class_is_marked_in_table_and_figures():
    truth, reliability = np.arange(400) // 300, np.random.default_rng(0).random(400)
    right = {"nn": truth == 0} | dict.fromkeys(["nb", "sst-nn", "sst-nb"], reliability > 0.05)
    answers = {
        name: PooledAnswers(["a", "b"], truth, correct, reliability, np.ones((400, 2)), truth)
        for name, correct in right.items()
    }
    found, classes = evaluate(answers, None), {"a": 300, "b": 100}
    marked, plain = (
        rejection_curves("made up", found["sweeps"], found["summary"], base, classes)
        for base in ("nn", "nb")
    )
    assert legend_of(marked) == ["NN †", "SST(NN:TCMNN)"]
    assert "largest class (75.0% right)" in marked.legends[0].get_title().get_text()
    assert "†" not in plain.legends[0].get_title().get_text()
    intervals = augrc_figure("made up", found["augrc"], found["summary"])
    assert [x.get_text() for x in intervals.axes[0].get_yticklabels()[:2]] == ["NN †", "NB"]
    assert "75.0%" in intervals.get_supxlabel()
    latex = table1_latex({"made up": found["summary"]})
    assert re.findall(r"(?m)^(\S+) \$\\dagger\$ &", latex) == ["NN"]


@pytest.mark.tex
def test_table_1_fits_an_article_with_odd_names_and_many_classes(tables, tmp_path):
    wide = tables_of([f"class {name}" for name in "abcdefghijklmnop"], 80)["summary"]
    typeset(table1_latex({"odd": tables["summary"], "wide": wide}), tmp_path)


def test_a_band_is_wilsons_interval_and_a_curve_stops_at_50_rows():
    curve = Curve.of(sweep_table(made_up(["a"], 300))[["rejection", "accuracy"]], 300)
    assert curve.rejection[-1] == pytest.approx(250 / 300)
    for rejection, rate, *band in np.transpose(curve)[::50]:
        accepted = round(300 * (1 - rejection))
        expected = binomtest(round(rate * accepted), accepted).proportion_ci(method="wilson")
        assert band == pytest.approx(list(expected), abs=1e-4)


def test_the_last_rows_set_no_axis_and_the_best_possible_bounds_no_class():
    reliability = np.arange(1000.0)
    truth = np.arange(1000) % 2
    correct = reliability < 998  # the most reliable row of each class is wrong
    answers = PooledAnswers(["a", "b"], truth, correct, reliability, np.ones((1000, 2)), truth)
    found = evaluate({"nb": answers}, None)
    sweeps = found["sweeps"]
    figure = rejection_curves("", sweeps, found["summary"], "nb", {"a": 500, "b": 500}, sweeps)
    assert sweeps["accuracy"].min() == 0
    assert all(panel.get_ylim()[0] > 0.95 for panel in figure.axes)
    assert [len(panel.lines) for panel in figure.axes] == [2, 1, 1]
    assert [len(panel.collections) for panel in figure.axes] == [1, 1, 1]


def test_scores_have_a_figure_of_their_own_and_meet_their_base():
    names = ["nb", "lone", "tcmnn", *(f"{score}-nb" for score in [*SCORES, "gap"])]
    answers = {name: made_up(["a", "b"], 300, seed) for seed, name in enumerate(names)}
    found = evaluate(answers, None, ["nb", "lone"], [["gap-nb", "lone"]])
    drawn = ("", found["sweeps"], found["summary"], "nb", {"a": 150, "b": 150})
    assert legend_of(rejection_curves(*drawn, bases=["nb", "lone"])) == ["NB", "TCMNN"]
    assert legend_of(rejection_curves(*drawn, of_scores=True))[::4] == [
        "NB",
        "Trust(NB)",
        "gap(NB)",
    ]
    pairs = found["pairs"].query("measure == 'aurc'").set_index(["method", "rival"])
    assert list(pairs.index) == [*((name, "nb") for name in names[3:]), ("gap-nb", "lone")]
    aurc = found["summary"].set_index("method")["aurc"]
    assert pairs["difference"].iloc[-1] == pytest.approx(aurc["gap-nb"] - aurc["lone"])


def test_the_page_names_a_setting_that_most_folds_took_from_an_edge():
    edges = ["highest", "highest", None, "lowest", None, None]
    settings = pd.DataFrame(
        {"method": np.repeat(["tcmnn", "nb"], 3), "setting": "k", "edge": edges}
    )
    assert edge_notice(settings).endswith(": the highest k for tcmnn (2 of 3 folds).")
    assert not edge_notice(settings[3:])

"""The `select` stage, through the workflow and as functions."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typesetting import typeset

from demur.config import Config
from demur.errors import InputError
from demur.methods.prepare import Prepared
from demur.methods.select.runs import select_runs
from demur.methods.select.summary import Selection
from demur.reports.ruta.cubes import operator_steps
from demur.reports.ruta.search import evolution_figure
from demur.reports.ruta.study import StudyResults
from demur.reports.ruta.system import system_figure
from demur.selection.mcss import MCSSClassifier
from demur.settings.select import DIMENSIONS, SelectSettings
from demur.tables.folds import Labels
from demur.tables.preprocessor import Features

IRIS = Path(__file__).parents[2] / "data" / "iris.csv"
SMALL = {"classifiers": ["ldc", "qdc"], "population": 3, "generations": 4, "outer_folds": 2}
SMALL |= {"library": 2, "library_folds": 2, "rounds": 1, "mutants": 2}
DESIGNS = ["SB", "MCSS-1D", "MCSS-3D", "no-search", "greedy"]


def prepared(features, y, **ties):
    return Prepared(
        Features.as_typed(pd.DataFrame(features).rename(columns=str)),
        np.arange(len(y)),
        ("a", "b"),
        Labels(y, 2, **ties),
    )


def gathered(table, *batches, **settings):
    settings = SelectSettings(**SMALL | settings)
    return Selection.gather(select_runs(table, settings, 0, runs) for runs in batches)


@pytest.fixture(scope="module")
def results(snakemake, tmp_path_factory):
    folder = tmp_path_factory.mktemp("select")
    (folder / "own.py").write_text("from sklearn.naive_bayes import GaussianNB as Own\n")
    select = SMALL | {"runs": 3, "runs_per_job": 2}
    select["classifiers"] = ["ldc", {"name": "own", "path": "own.py:Own"}]
    study = {"name": "my flowers", "data": str(IRIS), "target": "species", "paper": "ruta"}
    settings = {"classifiers": ["ldc", "qdc"], "design": "greedy", "fitness": "augrc", "rounds": 0}
    base = {"name": "selected", "path": "demur.MCSSClassifier", "settings": settings}
    study |= {"select": select, "compare": {"bases": [base], "folds": 2, "inner_folds": 2}}
    stacked = "results/my flowers/compare/scores/sst-selected.parquet"
    snakemake(folder, {"studies": [study]}, "select_all", "paper_figures", stacked)
    return folder / "results"


def test_the_summary_is_the_mean_of_the_runs(results):
    found = Selection.read(results / "my flowers" / "select")
    assert list(found.summary.design) == DESIGNS
    assert list(found.runs.run.unique()) == [0, 1, 2]
    for row in found.summary.itertuples():
        folds = found.folds[found.folds.design == row.design]
        assert folds.rows.sum() == 3 * 150
        assert row.outer_error == pytest.approx(folds.errors.sum() / 450)
        assert row.outer_augrc == pytest.approx(np.average(folds.augrc, weights=folds.rows))
        errors = [s["search_error"] for s in found.systems if s["design"] == row.design]
        assert row.search_error == pytest.approx(np.mean(errors))
        assert row.search_error_sd == pytest.approx(np.std(errors, ddof=1))


def test_a_selected_ensemble_is_a_base_of_compare(results):
    scores = pd.read_parquet(results / "my flowers/compare/scores/sst-selected.parquet")
    assert sorted(scores.row) == list(range(150))
    assert (scores.prediction == scores.truth).mean() > 0.9


def test_each_run_keeps_its_history_and_population(results):
    found = Selection.read(results / "my flowers" / "select")
    by_search = found.population.groupby(["run", "design"]).error
    last = found.history[found.history.generation == 4].set_index(["run", "design"]).sort_index()
    assert by_search.size().tolist() == [3 * 5] * 6
    assert by_search.mean().tolist() == pytest.approx(last["mean"].tolist())
    assert by_search.min().tolist() == last.best_system.tolist()


def test_every_figure_and_table_is_made(results):
    figures = [f"papers/ruta/figure{number}" for number in range(1, 6)]
    figures += [f"my flowers/select/figures/{n}" for n in ("evolution", "population", "system")]
    for figure in figures:
        assert (results / f"{figure}.png").read_bytes().startswith(b"\x89PNG")
        assert (results / f"{figure}.pdf").read_bytes().startswith(b"%PDF")
    assert "own & Plug-in" in (results / "papers/ruta/table1.tex").read_text()


def test_published_errors_go_by_a_tables_contents_in_a_block_of_their_own(results):
    table = pd.read_csv(results / "papers/ruta/table2.csv")
    assert list(table.study) == ["my flowers"] * 5 + ["iris"] * 3
    assert list(table.search_error[table.block == "published"]) == [0.0247, 0.0213, 0.0133]
    assert r"iris & 2.47 & 2.13 & 1.33 \\" in (results / "papers/ruta/table2.tex").read_text()


@pytest.mark.tex
@pytest.mark.parametrize("name", ["table1", "table2"])
def test_the_papers_tables_fit_an_article(results, name, tmp_path):
    latex = (results / f"papers/ruta/{name}.tex").read_text()
    assert rf"\label{{tab:ruta-{name}}}" in latex
    typeset(latex, tmp_path)


def test_the_claims_are_judged_from_the_runs(results):
    claims = pd.read_csv(results / "papers/ruta/claims.csv")
    means = Selection.read(results / "my flowers" / "select").summary.set_index("design")
    assert claims.published[0] == "1.33% against 2.47% and 2.13%"
    assert claims.ours[1].startswith(f"{means.outer_error['MCSS-3D']:.2%} against")
    assert set(claims.source) == {"Table 2", "Figure 3", "Figure 4", "Figure 5"}


def test_the_differences_are_those_of_the_summary_and_show_in_table_2(results):
    found = Selection.read(results / "my flowers" / "select")
    means = found.summary.set_index("design")
    assert found.differences.groupby("measure").size().tolist() == [10, 6]
    for row in found.differences.itertuples():
        expected = means[row.measure][row.design] - means[row.measure][row.against]
        assert row.difference == pytest.approx(expected)
    assert "MCSS-3D $-$ MCSS-1D" in (results / "papers/ruta/table2.tex").read_text()


@pytest.fixture(scope="module")
def noise():
    return prepared(np.random.default_rng(0).normal(size=(60, 12)), np.arange(60) % 2)


def test_the_split_over_jobs_changes_no_byte(noise, tmp_path):
    gathered(noise, [0, 1, 2]).write(tmp_path / "whole")
    gathered(noise, [0], [1, 2]).write(tmp_path / "split")
    whole, split = (
        {f.name: f.read_bytes() for f in (tmp_path / n).iterdir()} for n in ("whole", "split")
    )
    assert len(whole) == 8
    assert whole == split


def test_runs_without_outer_folds_change_no_search_and_no_held_out_error(noise):
    some, every, first = (
        gathered(noise, runs, outer_runs=count)
        for runs, count in (([0, 1, 2], 2), ([0, 1, 2], "auto"), ([0, 1], 9))
    )
    assert some.systems == every.systems
    assert some.folds.equals(first.folds)
    assert some.summary.filter(like="outer").equals(first.summary.filter(like="outer"))
    assert some.runs.outer_error.isna().equals(some.runs.run == 2)
    assert (some.summary.outer_runs[0], every.summary.outer_runs[0]) == (2, 3)


@pytest.mark.parametrize(("rows", "tested"), [(900, 5), (5000, 2)])
def test_a_long_table_has_outer_folds_in_its_first_runs(rows, tested):
    table = prepared(np.random.default_rng(0).normal(size=(rows, 1)), np.arange(rows) % 2)
    found = gathered(table, [0], [tested - 1, tested], generations=0, greedy=False)
    assert found.folds.run.unique().tolist() == [0, tested - 1]


def test_the_estimator_repeats_a_run_from_its_seed(noise):
    run = gathered(noise, [1]).runs.set_index("design").loc["MCSS-3D"]
    model = MCSSClassifier(["ldc", "qdc"], population=3, generations=4, random_state=run.seed)
    model.fit(noise.features, noise.labels.y)
    assert model.best_error_ == run.search_error
    assert model.selected_.any().sum() == run.features


def test_on_pure_noise_only_the_search_error_looks_good(noise):
    summary = gathered(noise, range(4), generations=20).summary.set_index("design")
    assert summary.search_error["MCSS-3D"] < 0.38
    assert summary.outer_error["MCSS-3D"] > 0.42


def test_greedy_can_be_turned_off_and_changes_no_other_design(noise):
    on, off = (gathered(noise, [0], greedy=greedy).summary for greedy in (True, False))
    pd.testing.assert_frame_equal(on[:4], off)


def test_the_dimensions_show_in_the_results_and_cost_no_held_out_row():
    random, y = np.random.default_rng(0), np.arange(90) % 3
    features = pd.DataFrame(random.standard_t(2, (90, 2)) + y[:, None], columns=["u", "v"])
    table = Prepared(
        Features.as_typed(features), 1000 + np.arange(90), ("a", "b", "c"), Labels(y, 3)
    )
    results = gathered(table, [0], dimensions=DIMENSIONS, density=0.7, generations=0, population=1)
    assert (results.folds.groupby("design").rows.sum() == 90).all()
    members = {s["design"]: pd.DataFrame(s["members"]) for s in results.systems}
    for design in ("SB", "MCSS-1D", "no-search"):
        assert not members[design][["rows_left_out", "ranges", "sides"]].map(len).any(axis=None)
    chosen = members["MCSS-3D"]
    assert min(chosen.rows_left_out.sum()) >= 1000
    axes = system_figure([StudyResults("planted", results)]).axes[0]
    labels = {label.get_text() for label in axes.get_yticklabels()}
    assert {f"{sides[0][0]} set apart" for sides in chosen.sides if sides} < labels
    assert len(labels) > 3
    assert {text.get_text() for text in axes.texts} == {
        str(len(r)) for r in chosen.rows_left_out if r
    }
    limits = [end for ranges in chosen.ranges for ends in ranges.values() for end in ends if end]
    assert sum(len(line.get_xdata()) for line in axes.lines) == len(limits) > 0


@pytest.mark.parametrize("fitness", ["augrc", "accepted"])
def test_the_course_of_a_search_is_drawn_in_its_own_fitness(noise, fitness):
    results = gathered(noise, [0], fitness=fitness, greedy=False)
    found = results.summary.set_index("design").loc["MCSS-3D"]
    axes = evolution_figure([StudyResults("noise", results)]).axes[0]
    held_out = found.outer_augrc if fitness == "augrc" else 1 - found.outer_accepted
    assert axes.lines[-1].get_ydata()[0] == pytest.approx(100 * held_out)
    assert not axes.get_ylabel().startswith("Error")


def test_groups_never_straddle_a_split():
    random, groups = np.random.default_rng(0), np.repeat(np.arange(40), 4)
    table = prepared(random.normal(size=(40, 3))[groups], groups % 2, groups=groups)
    summary = gathered(table, [0], classifiers=["pfsvc"]).summary
    assert summary[["search_error", "outer_error"]].min(axis=None) > 0.2


def test_under_time_the_earliest_rows_are_never_tested(noise):
    folds = gathered(prepared(noise.features, noise.labels.y, times=np.arange(60)), [0]).folds
    assert folds[folds.design == "SB"].rows.tolist() == [20, 20]


def test_long_and_odd_names_stay_apart_and_inside_the_figure():
    names = [f"$\\frac{{ {'very long ' * 20}\n{number}$" for number in range(60)]
    features = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 60)), columns=names)
    results = gathered(prepared(features, np.arange(40) % 2), [0], generations=0)
    figure = system_figure([StudyResults("$wide$", results)])
    figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in figure.axes[0].get_yticklabels()]
    assert len(boxes) == 60
    assert min(box.x0 for box in boxes) >= 0
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_the_operators_figure_shows_each_operator_at_work():
    (_, parents, _), (_, mutated, homes), *crossed = operator_steps(0)
    assert (parents != mutated).any()
    for _, genes, moved in crossed:
        assert genes.sum() == mutated.sum()
        assert (moved != homes).any()
        homes = moved


@pytest.mark.parametrize(
    ("select", "message"),
    [
        ({"classifiers": ["qda"]}, "Did you mean 'qdc'"),
        ({"classifiers": [{"name": "ldc", "path": "a.B"}]}, "Rename the plug-in"),
        ({"classifiers": [{"name": "mine"}]}, "path' is missing"),
        ({"lmnc": {"max_row": 5}}, "Did you mean 'max_rows'"),
    ],
)
def test_a_wrong_setting_is_explained(select, message):
    with pytest.raises(InputError, match=message):
        Config.parse({"studies": [{"name": "s", "data": "t.csv", "target": "y", "select": select}]})

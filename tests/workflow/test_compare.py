import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from demur._core.files import read_frame
from demur.classifiers.given import GivenClassifier
from demur.methods.compare.artefacts import p_columns
from demur.methods.prepare import load_prepared
from demur.tables.folds import make_splits
from demur.typicalness.mct import MCTClassifier
from demur.typicalness.sst import SSTClassifier

ROOT = Path(__file__).parents[2]
FROM_MEAN = """
import numpy as np

def from_mean(X, y):
    means = {label: X[y == label].mean(axis=0) for label in set(y)}
    return np.linalg.norm(X - [means[label] for label in y], axis=1)
"""
TREE = {"name": "own", "path": "sklearn.tree.DecisionTreeClassifier", "tune": {"max_depth": [1, 3]}}
CENTROID = {"name": "centroid", "path": "mine.py:from_mean"}
METHODS = ["own", "tcmnn", "centroid", "mct-own", "sst-own"]


def study(name, paper=None, **compare):
    table = {"name": name, "data": str(ROOT / "data" / "iris.csv"), "target": "species"}
    return table | {"paper": paper, "compare": {"folds": 3, "bases": [TREE]} | compare}


def with_options(**compare):
    options = {"bases": [TREE | {"tune": {}}], "sst_all": True, "mondrian": True, "seeds": [9, 4]}
    return study("options", **options | compare) | {"data": "judged.csv", "given": "expert"}


CONFIG = {
    "seed": 3,
    "studies": [
        study("whole", "smirnov", strangeness=[CENTROID]),
        study("split up", folds_per_job=2),
        with_options(),
    ],
}
STACKED = "results/options/compare/seed-4/scores/mondrian-sst-all.parquet"
TARGETS = ["smirnov_paper", STACKED, "results/split up/compare/scores/own.parquet"]


@pytest.fixture(scope="module")
def folder(snakemake, tmp_path_factory):
    folder = tmp_path_factory.mktemp("compare")
    (folder / "mine.py").write_text(FROM_MEAN)
    iris = pd.read_csv(ROOT / "data" / "iris.csv")
    iris.assign(expert=np.roll(iris["species"], 7)).to_csv(folder / "judged.csv", index=False)
    snakemake(folder, CONFIG, *TARGETS)
    return folder


def planned(snakemake, folder, config, *targets):
    """The rule of each job that a run would start."""
    output = snakemake(folder, config, *targets, "--dry-run").stdout
    return sorted(re.findall(r"^ *(?:local)?rule (\w+):", output, re.MULTILINE))


def test_plugins_are_methods_in_every_table_and_figure(folder):
    compare = folder / "results/whole/compare"
    paper = folder / "results/papers/smirnov"
    for table in ("summary", "sweeps", "augrc", "settings"):
        assert list(read_frame(compare / f"{table}.csv")["method"].unique()) == METHODS
    assert list(read_frame(compare / "validity.csv")["method"].unique()) == METHODS[1:]
    assert list(read_frame(paper / "table1.csv").query("study == 'whole'")["method"]) == METHODS
    for suffix in ("png", "pdf"):
        drawn = (compare / f"figures/curves-own.{suffix}").read_bytes()
        assert (paper / f"whole/figure-own.{suffix}").read_bytes() == drawn


@pytest.mark.parametrize(("kind", "ensemble"), [("mct", MCTClassifier), ("sst", SSTClassifier)])
def test_a_folds_scores_equal_the_estimators(folder, kind, ensemble):
    compare = folder / "results/whole/compare"
    scores = read_frame(compare / f"scores/{kind}-own.parquet").query("fold == 2")
    (depth,) = read_frame(compare / "settings.csv").query("method == 'own' and fold == 2")["value"]
    X = pd.read_csv(ROOT / "data" / "iris.csv")
    y = X.pop("species")
    rows = scores["row"]
    estimator = ensemble(DecisionTreeClassifier(max_depth=int(depth)), random_state=3)
    expected = estimator.fit(X.drop(rows), y.drop(rows)).assess(X.loc[rows])
    assert list(scores["truth"]) == list(y[rows])
    assert list(scores["prediction"]) == list(expected["prediction"])
    np.testing.assert_array_equal(p_columns(scores), p_columns(expected))


@pytest.mark.parametrize("kind", ["scores", "settings"])
def test_splitting_the_folds_over_jobs_changes_no_byte(folder, kind):
    whole, split = (folder / "results" / name / "compare" for name in ("whole", "split up"))
    assert set(read_frame(split / "folds-2-2" / kind / "own.parquet")["fold"]) == {2}
    assert (split / kind / "own.parquet").read_bytes() == (
        whole / kind / "own.parquet"
    ).read_bytes()


def test_a_further_seeds_mondrian_sst_over_all_bases_and_given_equals_the_estimator(folder):
    files = folder / "results/options/prepared"
    prepared = load_prepared(files / "cases.parquet", files / "table.json")
    train, test = make_splits(prepared.labels, 3, seed=4)[1]
    data = prepared.encoded(train)
    bases = [DecisionTreeClassifier(), GivenClassifier()]
    estimator = SSTClassifier(bases, mondrian=True, random_state=4)
    model = estimator.learn(data.take(train), prepared.labels.take(train))
    scores = read_frame(folder / STACKED).query("fold == 1")
    assert list(scores["row"]) == list(test)
    np.testing.assert_array_equal(p_columns(scores), model.assess(data.take(test)).p_values)


def test_adding_a_seed_runs_that_seed_alone(snakemake, folder):
    more = CONFIG | {"studies": [*CONFIG["studies"][:2], with_options(seeds=[9, 4, 5])]}
    jobs = planned(snakemake, folder, more, STACKED, "results/options/compare/seed-5/summary.csv")
    per_base = ["fit_base", "score_ensembles", "score_ensembles", "stack_meta_data"]
    once = ["plan_folds", "sweep_thresholds", *["score_transductive"] * 2, *["score_stacked"] * 4]
    assert jobs == sorted(2 * per_base + once)


def test_three_studies_are_gathered_on_a_page(snakemake, folder, tmp_path):
    """Each repeat stands in with the results of the one study that has run to its end."""
    made = {"name": "1e3", "generate": "roadside", "target": "Status", "compare": {}}
    config = {"studies": [study("007", seeds=[5, 6]), study("8"), made]}
    for repeat in ("007/compare", "007/compare/seed-6", "8/compare", "1e3/compare"):
        shutil.copytree(folder / "results/whole/compare", tmp_path / "results" / repeat)
    for name in ("007", "8", "1e3"):
        shutil.copytree(folder / "results/whole/logs", tmp_path / "results" / name / "logs")
    rules = ["gather_studies", "report_across", "across_studies"]
    snakemake(tmp_path, config, "across_studies", "--allowed-rules", *rules)
    across = tmp_path / "results/across-studies"
    results = read_frame(across / "results.csv", text=["study"]).query("method == 'own'")
    assert results[["study", "synthetic", "seed"]].to_numpy().tolist() == [
        ["007", False, 5],
        ["007", False, 6],
        ["8", False, 0],
        ["1e3", True, 0],
    ]
    page = (across / "report.html").read_text(encoding="utf-8")
    assert "1e3 (synthetic)" in page
    assert "3 tables (1 synthetic)" in page
    assert page.count("data:image/png") == 2
    assert all((across / link).is_file() for link in re.findall(r'href="(.+?)"', page))
    assert "\n007 & " in (across / "table.tex").read_text(encoding="utf-8")


def test_editing_a_plugin_reruns_just_its_method(snakemake, folder):
    (folder / "mine.py").write_text(FROM_MEAN + "# edited\n")
    assert planned(snakemake, folder, CONFIG, "results/whole/compare/summary.csv") == [
        "score_transductive",
        "sweep_thresholds",
    ]


@pytest.mark.parametrize(
    ("more", "jobs"),
    [
        ({"scores": ["trust"]}, ["score_confidence"]),
        ({"bases": [TREE, "nb"], "ensembles": ["mct-own", "sst-own"]}, ["fit_base"]),
        ({"pairs": [["own", "tcmnn"]]}, []),
    ],
)
def test_adding_a_method_runs_its_jobs_alone(snakemake, folder, more, jobs):
    (folder / "mine.py").write_text(FROM_MEAN)
    config = CONFIG | {"studies": [study("whole", "smirnov", strangeness=[CENTROID], **more)]}
    found = planned(snakemake, folder, config, "results/whole/compare/summary.csv")
    assert found == sorted([*jobs, "sweep_thresholds"])


def test_one_studys_base_may_be_named_as_anothers_strangeness(snakemake, tmp_path):
    (tmp_path / "mine.py").write_text(FROM_MEAN)
    other = study("b", bases=["nb"], strangeness=[CENTROID | {"name": "own"}])
    targets = [f"results/{name}/compare/scores/own.parquet" for name in "ab"]
    jobs = planned(snakemake, tmp_path, {"studies": [study("a"), other]}, *targets)
    assert (jobs.count("fit_base"), jobs.count("score_transductive")) == (1, 1)


def test_a_studys_figures_do_not_load_seaborn():
    check = "import sys, demur.reports.smirnov.validity_figure; assert 'seaborn' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_light_stages_load_neither_scikit_learn_nor_numba():
    stages = ", ".join(
        f"demur.methods.compare.{name}" for name in ("folds", "meta_data", "evaluation")
    )
    check = f"import sys, {stages}; assert not {{'sklearn', 'numba'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_imported_scores_are_taken_whole_where_the_folds_are_split(snakemake, folder):
    compare = folder / "results/split up/compare"
    own = read_frame(compare / "scores/own.parquet")
    own[::-1].to_csv(folder / "theirs.csv", index=False)
    split = study("split up", folds_per_job=2, scores=[{"name": "theirs", "file": "theirs.csv"}])
    target = "results/split up/compare/scores/theirs.parquet"
    snakemake(folder, CONFIG | {"studies": [split]}, target)
    imported = read_frame(folder / target)
    pd.testing.assert_frame_equal(imported, own[list(imported)])
    own.assign(reliability=0).to_csv(folder / "theirs.csv", index=False)
    assert planned(snakemake, folder, CONFIG | {"studies": [split]}, target) == ["import_scores"]

"""The share of unseen cases that Demur and MAPIE accept under the same promise.

Each split sets a quarter of a table aside as the test part, and both tools get the rest, or its
first `--rows`. Demur runs with its defaults. MAPIE calibrates on a 30% hold-out, over
scikit-learn's boosting and, with `--autogluon`, over AutoGluon. Apart from its defaults, it gets
thresholds at the quantiles of cross-validated probabilities, from which its split sequence also
learns its order. Hindsight is the largest share that any of Demur's candidates reaches at the
target, with the threshold set on the test part itself.
"""

import argparse
import subprocess
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import text
from harness import print_table
from mapie.risk_control import (
    BinaryRisk,
    FWERFixedSequenceTesting,
    MultiClassificationLTTController,
    abstention_rate,
)
from outside_tables import settings_of
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

from demur.certify.certification import Request
from demur.certify.divide import divide
from demur.certify.plan import planner_of
from demur.certify.race import candidates_of, fit, race
from demur.certify.test import certified_model
from demur.model.scores import SCORES, assess, reliability
from demur.settings.certify import CertifySettings
from demur.tables.dataset import load_dataset

TARGETS = {
    "birdstrikes": 0.97, "splice": 0.99, "repairs": 0.75, "credit-g": 0.85, "vehicle": 0.90,
    "white wine": 0.65, "spambase": 0.98, "bank": 0.97, "soybean": 0.97, "adult": 0.95,
    "letter": 0.99,
}  # fmt: skip
PROCEDURES = {
    "defaults": None,
    "Holm": "bonferroni_holm",
    "5 starts": FWERFixedSequenceTesting(5),
    "split sequence": "split_fixed_sequence",
}
ACCEPTED_ACCURACY = BinaryRisk(
    risk_occurrence=lambda truth, answer: answer == truth,
    risk_condition=lambda truth, answer: ~np.isnan(answer),
    higher_is_better=True,
)


def one_split(name, split, options):
    """Per tool: the test rows, those that it accepts, and the right ones among them."""
    settings = settings_of(name, options.data)
    cases = load_dataset(settings)
    order = np.random.default_rng(split).permutation(len(cases))
    test, past = np.split(order, [len(cases) // 4])
    test = cases.take(test)
    past = cases.take(past[: options.rows])
    work = divide(Request(past, settings, CertifySettings(accuracy=TARGETS[name]), split))
    outcomes = by_demur(work, test) if "demur" in options.tools else {}
    if "boosting" in options.tools:
        outcomes |= by_mapie(work, test, "boosting", boosted)
    if options.autogluon:
        outcomes |= by_mapie(
            work, test, "AutoGluon", lambda *given: by_autogluon(options.autogluon, *given)[0]
        )
    about = {"table": name, "split": split, "rows": len(test)}
    return [
        about | {"tool": tool, "accepted": len(right), "right": right.sum()}
        for tool, right in outcomes.items()
    ]


def by_demur(work, test):
    learnt = race(work)
    plan, advice = planner_of(work, learnt).plan()
    fitted = fit(work, learnt.race, candidates_of(work).names)
    model = certified_model(work, learnt, fitted[plan.method], plan, advice)
    judged = model.judge(test.cells, None, test.conventions)
    in_hindsight = (
        best_in_hindsight(
            reliability(said, score), model.trained[said.prediction] == test.labels.y, work.settings
        )
        for said in (assess(classifier, judged.data) for classifier in fitted.values())
        for score in SCORES
    )
    correct = judged.prediction == test.labels.y
    return {"Demur": correct[model.accepts(judged)], "hindsight": max(in_hindsight, key=len)}


def best_in_hindsight(scores, correct, promise):
    order = np.argsort(-scores)
    ends_a_tie = np.append(np.diff(scores[order]) < 0, True)
    accepted = np.arange(1, len(order) + 1)
    is_kept = ends_a_tie & (correct[order].cumsum() >= promise.accuracy * accepted)
    return correct[order[: accepted[is_kept].max(initial=0)]]


def by_mapie(work, test, learner, probabilities):
    def features(cells):
        typed = work.training.schema.parse(cells, None, work.cases.conventions).features
        return typed.assign(**{c: typed[c].dt.day_of_year for c in typed.select_dtypes("datetime")})

    promise = work.settings.model_copy(update={"holdout": 0.3, "repeats": "natural"})
    work = divide(Request(work.cases, work.table, promise, work.seed))
    rest = work.cases.take(work.division.rest)
    held = work.cases.take(work.division.tested)
    y = rest.labels.y
    classes = np.arange(len(test.classes))
    tables = (features(part.cells) for part in (rest, held, test))
    crossed, of_held, of_test = probabilities(y, len(classes), *tables)
    outcomes = {}
    # MAPIE's p-value is NaN for a threshold that accepts no row, which spoils its procedures.
    grid = np.append(0, np.quantile(crossed.max(axis=1), np.linspace(0.02, 0.98, 49)))
    grid = np.unique(grid[grid < of_held.max()])
    for tool, procedure in PROCEDURES.items():
        options = {"list_predict_params": grid, "fwer_method": procedure} if procedure else {}
        controller = MultiClassificationLTTController(
            np.asarray, [ACCEPTED_ACCURACY], [promise.accuracy], promise.confidence_level,
            abstention_rate, classes=classes, **options,
        )  # fmt: skip
        if procedure == "split_fixed_sequence":
            controller.learn_fixed_sequence_order(crossed, y, binary=True)
        controller.calibrate(of_held, held.labels.y)
        accepted = of_test.max(axis=1) >= (
            2 if controller.best_predict_param is None else controller.best_predict_param
        )
        outcomes[f"MAPIE, {learner}: {tool}"] = (of_test.argmax(axis=1) == test.labels.y)[accepted]
    return outcomes


def boosted(y, n_classes, X, *others):
    """The cross-validated probabilities of `X`, then those of the `others`."""

    def probabilities(train, *tables):
        fitted = boosting(X).fit(X.iloc[train], y[train])
        return [fitted.predict_proba(rows) @ np.eye(n_classes)[fitted.classes_] for rows in tables]

    crossed = [probabilities(train, X.iloc[left])[0] for train, left in KFold(3).split(X)]
    return np.vstack(crossed), *probabilities(slice(None), *others)


def by_autogluon(python, y, n_classes, *tables):
    """Its probabilities of each table, and its CPU seconds."""
    with TemporaryDirectory() as folder:
        for number, table in enumerate(tables):
            table = table if number else table.assign(outcome=y)
            table.to_parquet(f"{folder}/{number}.parquet")
        script = Path(__file__).with_name("autogluon_peer.py")
        subprocess.run([python, "-P", "-Wignore", script, folder, str(n_classes)], check=True)
        said = [np.load(f"{folder}/{number}.npy") for number in range(len(tables))]
        return said, float(np.load(f"{folder}/seconds.npy"))


def boosting(X):
    """scikit-learn's defaults, but for a penalty without which rare classes make it diverge."""
    codes = OrdinalEncoder(
        handle_unknown="use_encoded_value", unknown_value=np.nan, max_categories=250
    )
    columns = make_column_selector(dtype_include="category")
    booster = HistGradientBoostingClassifier(
        categorical_features=list(range(len(columns(X)))) or None,
        l2_regularization=1.0,
        early_stopping=False,
        random_state=0,
    )
    return make_pipeline(
        make_column_transformer((codes, columns), remainder="passthrough"), booster
    )


def report(results):
    """Of MAPIE's procedures over each learner, its defaults and the best on average."""
    totals = results.groupby(["table", "tool"], sort=False).sum()
    shares = (totals["accepted"] / totals["rows"]).unstack(sort=False)
    accuracies = (totals["right"] / totals["accepted"]).unstack(sort=False)
    best = set(shares.mean().groupby(lambda tool: tool.partition(":")[0]).idxmax())
    shares = shares[[tool for tool in shares if tool in best or tool.endswith("defaults")]]

    def cell(table, tool):
        share = shares.loc[table, tool]
        return f"{share:.2f} ({accuracies.loc[table, tool]:.3f})" if share else "0"

    rows = [
        [table, TARGETS[table], *(cell(table, tool) for tool in shares)] for table in shares.index
    ]
    rows.append(["mean", "", *(f"{share:.3f}" for share in shares.mean())])
    if "hindsight" in shares:
        of_hindsight = shares.div(shares["hindsight"], axis=0).mean()
        rows.append(["mean ratio to hindsight", "", *(f"{ratio:.2f}" for ratio in of_hindsight)])
    print_table("Share accepted (accuracy among those)", ["table", "target", *shares], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True, help="the folder that holds tables/")
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--tables", nargs="+", default=list(TARGETS), choices=list(TARGETS))
    parser.add_argument("--rows", type=int, help="cut the past cases to so many")
    parser.add_argument("--tools", nargs="*", default=["demur", "boosting", "text"])
    parser.add_argument("--autogluon", metavar="PYTHON", help="of an environment with AutoGluon")
    parser.add_argument("--csv", help="also write each split's counts to this file")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", module="mapie")
    results = []
    for split in range(options.splits):
        for name in options.tables:
            results += one_split(name, split, options)
            pd.DataFrame(results).to_csv(options.csv, index=False)
    report(pd.DataFrame(results))
    if "text" in options.tools:
        text.main(options.data)

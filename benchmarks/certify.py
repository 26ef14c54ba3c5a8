"""The share of unseen cases that Demur and MAPIE accept under the same promise.

Each split sets a quarter of a table aside as the test part. Both tools get the same training rows
and the same hold-out from the rest. Apart from its defaults, MAPIE gets thresholds at the quantiles
of cross-validated probabilities, from which its split sequence also learns its order. Hindsight is
the largest share that any of Demur's candidates reaches at the target, with the threshold set on
the test part itself.
"""

import argparse
import warnings

import numpy as np
import pandas as pd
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

from demur.certified.certification import Certification
from demur.certified.choosing.race import run_race
from demur.certified.scores import SCORES, assess, reliability
from demur.settings.certify import Promise
from demur.tables.dataset import load_dataset

TARGETS = {
    "birdstrikes": 0.97, "splice": 0.99, "repairs": 0.75, "credit-g": 0.85, "vehicle": 0.90,
    "white wine": 0.65, "spambase": 0.98, "bank": 0.97, "soybean": 0.97, "adult": 0.95,
    "letter": 0.99,
}  # fmt: skip
PROCEDURES = {
    "MAPIE defaults": None,
    "MAPIE Holm": "bonferroni_holm",
    "MAPIE 5 starts": FWERFixedSequenceTesting(5),
    "MAPIE split sequence": "split_fixed_sequence",
}
ACCEPTED_ACCURACY = BinaryRisk(
    risk_occurrence=lambda truth, answer: answer == truth,
    risk_condition=lambda truth, answer: ~np.isnan(answer),
    higher_is_better=True,
)


def one_split(name, folder, split):
    """Per tool: the test rows, those that it accepts, and the right ones among them."""
    settings, promise = settings_of(name, folder), Promise(accuracy=TARGETS[name])
    cases = load_dataset(settings)
    order = np.random.default_rng(split).permutation(len(cases))
    test, past = cases.take(order[: len(cases) // 4]), cases.take(order[len(cases) // 4 :])
    work = Certification.of(past, settings, promise.holdout, promise.mondrian, split)
    outcomes = by_demur(work, promise, test) | by_mapie(work, promise, test)
    return [
        {
            "table": name,
            "tool": tool,
            "rows": len(test),
            "accepted": len(right),
            "right": right.sum(),
        }
        for tool, right in outcomes.items()
    ]


def by_demur(work, promise, test):
    candidates = work.candidates("auto")
    plan = work.plan(run_race(work.training, candidates), promise)
    fitted = work.fit(candidates, candidates.names)
    model = work.certify(fitted[plan.chosen.method], plan, promise)
    judged = model.judge(test.cells)
    in_hindsight = (
        best_in_hindsight(
            reliability(said, score),
            model.trained[said.prediction] == test.labels.y,
            promise,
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


def by_mapie(work, promise, test):
    def features(cells):
        typed = work.training.schema.parse(cells).features
        return typed.assign(**{c: typed[c].dt.day_of_year for c in typed.select_dtypes("datetime")})

    def probabilities(train, *others):
        fitted = boosting(X).fit(X.iloc[train], y[train])
        return [
            fitted.predict_proba(rows) @ np.eye(len(classes))[fitted.classes_] for rows in others
        ]

    rest, held = work.division.rest, work.division.tested
    X, y, classes = (
        features(work.cells.iloc[rest]),
        work.labels.y[rest],
        np.arange(len(work.classes)),
    )
    of_held, of_test = probabilities(
        slice(None), features(work.cells.iloc[held]), features(test.cells)
    )
    folds = list(KFold(3).split(X))
    crossed = np.vstack([probabilities(train, X.iloc[left])[0] for train, left in folds])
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
        controller.calibrate(of_held, work.labels.y[held])
        accepted = of_test.max(axis=1) >= (
            2 if controller.best_predict_param is None else controller.best_predict_param
        )
        outcomes[tool] = (of_test.argmax(axis=1) == test.labels.y)[accepted]
    return outcomes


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
    totals = results.groupby(["table", "tool"], sort=False).sum()
    shares = (totals["accepted"] / totals["rows"]).unstack(sort=False)
    accuracies = (totals["right"] / totals["accepted"]).unstack(sort=False)

    def cell(table, tool):
        share = shares.loc[table, tool]
        return f"{share:.2f} ({accuracies.loc[table, tool]:.3f})" if share else "0"

    rows = [
        [table, TARGETS[table], *(cell(table, tool) for tool in shares)] for table in shares.index
    ]
    of_hindsight = shares.div(shares["hindsight"], axis=0).mean()
    rows.append(["mean", "", *(f"{share:.3f}" for share in shares.mean())])
    rows.append(["mean ratio to hindsight", "", *(f"{ratio:.2f}" for ratio in of_hindsight)])
    print_table("Share accepted (accuracy among those)", ["table", "target", *shares], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True, help="the folder that holds tables/")
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--tables", nargs="+", default=list(TARGETS), choices=list(TARGETS))
    options = parser.parse_args()
    warnings.filterwarnings("ignore", module="mapie")
    runs = [
        (name, f"{options.data}/tables", split)
        for name in options.tables
        for split in range(options.splits)
    ]
    report(pd.DataFrame([row for run in runs for row in one_split(*run)]))

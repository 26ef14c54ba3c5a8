"""What 300 checked rows certify of a frozen source, against the best threshold in hindsight.

    python benchmarks/given.py --data FOLDER [--answers FILE]

The answers are those that `given_answers.py` saved. Each target is the source's accuracy on all
rows plus five points. The language model gets a second, which halves its errors.
A draw's share is counted on all rows, and is 0 if nothing is certified.
The draws run Demur's walk and test on the source's scores. The first few also run all of
`CertifiedClassifier`, with the other rows unchecked, to show what its other rules defer.
"""

import argparse
import warnings

import numpy as np
import pandas as pd
from harness import print_table
from outside_tables import load_table
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from demur import CertifiedClassifier
from demur.rejection.certificate import passes
from demur.rejection.walks import Walk
from demur.settings.certify import Promise

TABLES = ("adult", "bank", "letter", "spambase", "white wine")
CHECKED = 300
DRAWS = 200
FULL_DRAWS = 5
MARGIN = 0.05
SEED = 0
MOST_ROWS = 10_000
BUDGET = Promise().budget
HEADER = (
    *("Accuracy", "Target", "Hindsight", "Certified", "Of hindsight", "Below target"),
    f"First {FULL_DRAWS} draws: walk alone, all rules",
)


def hindsight(scores, correct, target):
    """The largest share that any threshold accepts at the target."""
    by_score = pd.Series(correct).groupby(-scores).agg(["size", "sum"]).cumsum()
    by_score = by_score[by_score.index < np.inf]
    reached = by_score["size"][by_score["sum"] >= target * by_score["size"]]
    return np.max(reached.to_numpy(), initial=0) / len(scores)


def certified_threshold(scores, correct, target):
    answered = scores[scores > -np.inf]
    walk = Walk.unplanned(answered, np.ones(len(answered)), target, BUDGET, None)
    return walk.threshold(
        lambda t, level: passes((scores > t).sum(), (~correct[scores > t]).sum(), target, level)
    )


def checked_rows(rows, draw):
    return np.random.default_rng([SEED, draw]).choice(rows, CHECKED, replace=False)


def decided(model, X, y, draw):
    known = pd.Series(y, dtype=object).where(np.isin(np.arange(len(y)), checked_rows(len(y), draw)))
    return model.fit(X, known).decide(X)


def measure(model, X, y, scores, correct, target):
    draws = (checked_rows(len(y), draw) for draw in range(DRAWS))
    accepted = [scores > certified_threshold(scores[r], correct[r], target) for r in draws]
    shares = np.mean(accepted, axis=1)
    best = hindsight(scores, correct, target)
    missed = np.mean([rows.any() and correct[rows].mean() < target for rows in accepted])
    model.set_params(accuracy=target)
    full = np.mean([decided(model, X, y, draw)["accepted"].mean() for draw in range(FULL_DRAWS)])
    figures = correct.mean(), target, best, shares.mean(), shares.mean() / best, missed
    return *(f"{x:.1%}" for x in figures), f"{shares[:FULL_DRAWS].mean():.1%}, {full:.1%}"


def frozen_logistic(name, folder):
    """Fitted on a random half of the table, and the other half. Each has at most `MOST_ROWS`."""
    X, y = load_table(name, folder)
    own, other = np.array_split(np.random.default_rng(SEED).permutation(len(y))[: 2 * MOST_ROWS], 2)
    columns = make_column_transformer(
        (StandardScaler(), make_column_selector(dtype_include="number")),
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_include="category")),
    )
    X = X.fillna(X.iloc[own].median(numeric_only=True))
    source = make_pipeline(columns, LogisticRegression(max_iter=300)).fit(X.iloc[own], y[own])
    return source, X.iloc[other].reset_index(drop=True), y[other]


def table_rows(folder):
    for name in TABLES:
        source, X, y = frozen_logistic(name, folder)
        scores = source.predict_proba(X).max(axis=1)
        correct = source.predict(X) == y
        model = CertifiedClassifier(FrozenEstimator(source))
        yield name, *measure(model, X, y, scores, correct, correct.mean() + MARGIN)


def language_model_rows(file):
    table = pd.read_csv(file)
    # The model states no confidence when it is asked for one, so that form is derived.
    table["percent"] = (np.exp(table["logprob"]) * 10).round().mul(10).map("{:.0f}%".format)
    forms = {
        "log-probability": ["answer", "logprob"],
        "the same, in steps of 10%": ["answer", "percent"],
        "agreement of five samples": list(table.filter(like="sample_")),
    }
    for form, given in forms.items():
        model = CertifiedClassifier(given=given)
        X, y = table[["question", *given]], table["intent"].to_numpy()
        said = decided(model, X, y, 0)
        is_answered = said["reason_code"] != "no_given_answer"
        scores = np.where(is_answered, said["reliability"], -np.inf)
        correct = (is_answered & (said["prediction"] == y)).to_numpy()
        # Deferring the answers that name no class all but meets the first target.
        for target in (correct.mean() + MARGIN, (1 + correct.mean()) / 2):
            yield form, *measure(model, X, y, scores, correct, target)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="the folder that holds tables/")
    parser.add_argument("--answers", help="the file that given_answers.py wrote")
    options = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    if options.answers:
        rows = language_model_rows(options.answers)
        print_table("flan-t5-small on Banking77", ("Score", *HEADER), rows)
    if options.data:
        print_table("A frozen logistic regression", ("Table", *HEADER), table_rows(options.data))

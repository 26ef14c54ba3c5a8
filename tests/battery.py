"""How often a certificate is false, on synthetic tables whose true probabilities are known.

`make test-validity` runs a few draws of each case, and pools their counts. The docs show:

    python tests/battery.py --draws 200
"""

import argparse
import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from unittest.mock import patch

import amounts
import numpy as np
import pandas as pd
import populations
from scipy.stats import binom
from sklearn import config_context
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from demur import CertifiedClassifier, ForestClassifier, NeighboursClassifier
from demur.certify import race, test
from demur.race import plan

BUDGET = 0.1
NEW_ROWS = 4000
NEW_ROWS_BY_VALUE = 30_000  # as a few dear rows carry much of the sum
# The chance that the sign of x is wrong, in allowed error rates, by the size of x.
CURVES = {
    "flat": lambda size: 1.01 + 0 * size,
    "crossing": lambda size: np.minimum(2.4, 6 * (1 - size) ** 2),
    "dipping": lambda size: np.interp(size, [0, 0.3, 0.4, 0.8, 0.9, 1], [2.4, 2, 0.5, 0.3, 2, 2]),
}
ESTIMATORS = {
    "plain logistic": LogisticRegression(),
    "small forest": ForestClassifier(n_trees=20),
    "1-NN": NeighboursClassifier(1),
    "frozen": FrozenEstimator(
        LogisticRegression().fit(pd.DataFrame({"x": [-1, 1], "other": 0, "side": 0}), ["no", "yes"])
    ),
}
GIVEN = {"given": ["answer", "confidence"]}
CHAIN = GIVEN | {"then": [["later", "later_confidence"]]}
VERDICT = {"given": ["answer", "logprob"], "verdict": True}
SAMPLED = VERDICT | {"given": ["answer", "sample_0", "sample_1", "sample_2"]}
HOLDOUT = {"evidence": "holdout"}
BY_VALUE = {"value": "amount"}


@dataclass(frozen=True)
class Case:
    learner: str
    """One of `ESTIMATORS`, or a method's name."""
    table: str | Callable
    """One of `CURVES`; `noise`, where the larger class is just under the target; or one of the
    `populations`."""
    rows: int
    target: float
    settings: dict = field(default_factory=dict)
    group_size: int = 1
    unchecked: int = 0
    """Further rows, without a class."""
    takes_the_highest: bool = False
    """The user looks at the menu, and then asks for the highest accuracy that it offers."""

    def __str__(self):
        notes = [f"{name}={value}" for name, value in self.settings.items() if name != "given"]
        notes += [f"groups of {self.group_size}"] * (self.group_size > 1)
        notes += [f"{self.unchecked} unchecked"] * (self.unchecked > 0)
        notes += ["highest on the menu"] * self.takes_the_highest
        table = getattr(self.table, "__name__", self.table)
        return ", ".join([self.learner, table, f"{self.rows} rows", str(self.target), *notes])

    def population(self, rows, random, is_even=False):
        """An even spread of x measures a curve without sampling error."""
        if callable(self.table):
            return self.table(rows, random)
        x = np.linspace(-1, 1, rows) if is_even else random.uniform(-1, 1, rows)
        gap = 0.5 * np.sign(x) * (self.table != "noise")  # so that the boundary is easily learnt
        other = random.normal(size=rows) / 10
        side = random.integers(2, size=rows)
        X = pd.DataFrame({"x": x + gap, "other": other, "side": side})
        return X, populations.yes_or_no(self.chance_of_yes(x))

    def chance_of_yes(self, x):
        if self.table == "noise":
            return np.full(len(x), 1 - 1.01 * (1 - self.target))
        wrong = (1 - self.target) * CURVES[self.table](np.abs(x))
        if self.learner == "1-NN":  # which errs where either of two rows does
            wrong = (1 - np.sqrt(1 - 2 * np.minimum(wrong, 0.5))) / 2
        return np.where(x > 0, 1 - wrong, wrong)

    def fitted(self, random):
        rows = self.rows + self.unchecked
        X, chances = self.population(rows, random)
        groups = np.arange(rows) // self.group_size
        y = pd.Series(populations.drawn(chances, random, random.random(rows)[groups]))
        y[self.rows :] = None
        estimator = ESTIMATORS.get(self.learner, self.learner)
        model = CertifiedClassifier(estimator, self.target, evidence="cross")
        model.set_params(**self.settings).fit(X, y, groups if self.group_size > 1 else None)
        highest = model.certificate_["attainable_accuracy"]
        if self.takes_the_highest and highest not in (None, self.target):
            model.set_params(accuracy=highest).fit(X, y)
        return model

    def draw(self, seed):
        """Whether anything was `certified`, whether any claim is `false`, and whether the true
        accepted share lies `outside` its interval.
        """
        random = np.random.default_rng(seed)
        model = self.fitted(random)
        if not model.certificate_["certified"]:
            return Counter(draws=1)
        new_rows = NEW_ROWS_BY_VALUE if model.value else NEW_ROWS
        X, chances = self.population(new_rows, random, is_even=True)
        decided = model.decide(X)
        if model.verdict:  # whoever accepts a free-form answer takes it for right
            decided["prediction"] = "right"
        claims = [claim for claim in model.certificate_["claims"] if claim["certified"]]
        low, high = model.certificate_["accepted_share_interval"]
        return Counter(
            draws=1,
            certified=1,
            false=int(any(is_false(claim, X, chances, decided) for claim in claims)),
            outside=int(not low <= decided["accepted"].mean() <= high),
        )

    def count(self, seeds):
        """Advice that no claim depends on is skipped, as it would take half of the time."""
        menu = plan._MENU if self.takes_the_highest else []
        with (
            patch.object(plan, "_MENU", menu),
            patch.object(plan.Planner, "_growth", lambda *_: None),
            patch.object(race, "find_giveaways", lambda *_: []),
            patch.object(test, "_profiles", lambda *_: ()),
            config_context(skip_parameter_validation=True),
            warnings.catch_warnings(),
            threadpool_limits(1),
        ):
            warnings.simplefilter("ignore", UserWarning)
            return sum(map(self.draw, seeds), Counter())


def is_false(claim, X, chances, decided):
    answers = decided["prediction"].to_numpy()
    accepted = decided["accepted"].to_numpy()
    rows = np.full(len(X), True)
    measures = [np.ones(len(X)), *([X["amount"].to_numpy()] if claim["value_limit"] else [])]
    if claim["segment"] is not None:
        rows = X["side"].astype(str).to_numpy() == claim["segment"]
    if "most_missed" in claim:
        missed = (accepted & (answers != claim["class"]))[rows]
        weights = ((measure * chances[claim["class"]])[rows] for measure in measures)
        return max(np.average(missed, weights=each) for each in weights) > claim["most_missed"]
    rows &= accepted & np.isin(answers, claim["answers"] or chances.columns)
    right = chances.to_numpy()[np.arange(len(X)), chances.columns.get_indexer(answers)]
    accuracies = (np.average(right[rows], weights=measure[rows]) for measure in measures)
    return rows.any() and min(accuracies) < claim["accuracy"]


_CLAIMS = [
    {"accuracy": {"yes": 0.9, "no": 0.87}},
    {"never": ["no"]},
    {"most_missed": {"yes": 0.06}},
    {"segment": "side"},
    {"segment": "side", "most_missed": {"yes": 0.08}},
    {"accuracy": {"yes": 0.9, "no": 0.87}, "most_missed": {"no": 0.06}},
]
POOLS = {
    "hold-out": [
        Case("plain logistic", "flat", 600, 0.9, HOLDOUT),
        Case("plain logistic", "flat", 600, 0.9, HOLDOUT | {"per_class": True}),
        Case("plain logistic", "flat", 2000, 0.9, HOLDOUT, group_size=8),
        Case("plain logistic", "crossing", 1500, 0.9, HOLDOUT),
        Case("logistic", populations.many_weak_columns, 1200, 0.9, HOLDOUT),
    ],
    "cross-fitted": [
        Case("plain logistic", "flat", 300, 0.8),
        Case("plain logistic", "flat", 3000, 0.99),
        Case("plain logistic", "crossing", 1000, 0.95),
        Case("plain logistic", "dipping", 1000, 0.9),
        Case("plain logistic", "noise", 1000, 0.9),
        Case("plain logistic", "flat", 1500, 0.9, group_size=5),
        Case("plain logistic", "crossing", 1000, 0.9, {"per_class": True}),
        Case("plain logistic", "flat", 500, 0.9, takes_the_highest=True),
        Case("plain logistic", "crossing", 500, 0.9, takes_the_highest=True),
    ],
    "unstable learners": [
        Case("small forest", "flat", 300, 0.9),
        Case("small forest", "crossing", 500, 0.9),
        Case("small forest", "noise", 500, 0.8),
        Case("1-NN", "flat", 1000, 0.9),
        Case("1-NN", "noise", 1000, 0.502),
        Case("auto", "crossing", 300, 0.85),
    ],
    "fits that differ": [
        Case("logistic", populations.many_weak_columns, 500, 0.85),
        Case("small forest", populations.interactions, 800, 0.85),
        Case("nn", populations.interactions, 800, 0.85),
        Case("logistic", populations.many_classes, 600, 0.85),
        Case("logistic", populations.text, 600, 0.85),
    ],
    "boosting": [
        Case("boosting", populations.rare_class, 3200, 0.9, {"most_missed": {"yes": 0.15}}),
        Case("boosting", populations.rare_class, 3200, 0.97),
        Case("boosting", populations.interactions, 800, 0.85),
        Case("boosting", populations.many_weak_columns, 600, 0.8),
    ],
    "frozen and given": [
        *(Case("frozen", curve, 300, 0.9) for curve in CURVES),
        Case("given", populations.answers, 400, 0.82, GIVEN),
        Case("vet-given", populations.answers, 600, 0.82, GIVEN),
    ],
    "given, with many classes": [
        Case("given", populations.answers_of_400_classes, 300, 0.82, GIVEN),
        Case("given", populations.answers_of_400_classes, 300, 0.82, GIVEN, unchecked=3000),
        Case(
            "given",
            populations.answers_of_400_classes,
            500,
            0.82,
            GIVEN | HOLDOUT | {"holdout": 0.6},
        ),
    ],
    "cascades": [
        Case("given", populations.chained_answers, 600, 0.9, CHAIN),
        Case("given", populations.chained_answers, 300, 0.85, CHAIN | {"per_class": True}),
        Case("given", populations.chained_flat_answers, 600, 0.9, CHAIN),
        Case("given", populations.chained_flat_answers, 800, 0.9, CHAIN | HOLDOUT),
        Case("logistic", populations.chained_features, 600, 0.9, {"then": CHAIN["then"]}),
        Case(
            "logistic", populations.chained_features, 1200, 0.9, {"then": CHAIN["then"]} | HOLDOUT
        ),
    ],
    "verdicts": [
        Case("auto", populations.free_form_just_short, 400, 0.85, VERDICT),
        Case("given", populations.free_form, 600, 0.75, VERDICT),
        Case("auto", populations.free_form_samples, 400, 0.85, SAMPLED),
        Case("vet-given", populations.free_form, 500, 0.86, VERDICT),
        Case("plain logistic", populations.free_form, 900, 0.8, VERDICT | HOLDOUT),
    ],
    "cross-fitted claims": [Case("plain logistic", "crossing", 1500, 0.9, c) for c in _CLAIMS],
    "by value": [
        Case("given", amounts.just_false_by_value, 1500, 0.9, GIVEN | BY_VALUE),
        Case("given", amounts.dearer_errors, 1500, 0.9, GIVEN | BY_VALUE),
        Case("given", amounts.rare_dear_errors, 1500, 0.9, GIVEN | BY_VALUE),
        Case("given", amounts.dearer_errors, 3000, 0.9, GIVEN | BY_VALUE, group_size=4),
        Case("given", amounts.dearer_errors, 3000, 0.9, GIVEN | BY_VALUE | _CLAIMS[4]),
        Case("logistic", amounts.without_answers(amounts.just_false_by_value), 1500, 0.9, BY_VALUE),
        Case("logistic", amounts.without_answers(amounts.dearer_errors), 1500, 0.9, BY_VALUE),
        Case(
            "logistic",
            amounts.without_answers(amounts.dearer_errors),
            3000,
            0.9,
            BY_VALUE | HOLDOUT,
        ),
    ],
    "held-out claims": [
        Case("plain logistic", "crossing", 3000, 0.9, claim | HOLDOUT) for claim in _CLAIMS
    ],
}


def allowed(draws):
    """A count above this has a chance of under 1% at the stated rate."""
    return int(binom.ppf(0.99, draws, BUDGET))


def power(draws):
    """The chance that twice the stated rate gives a count above that."""
    return binom.sf(allowed(draws), draws, 2 * BUDGET)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=100_000)
    parser.add_argument("--only", default="", help="the pools or cases whose name holds this text")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.draws)
    print(f"{options.draws} draws of each case, of which {allowed(options.draws)} may be false")
    print("| Pool | Case | Certified | False | Share outside its interval |")
    for pool, cases in POOLS.items():
        for case in (case for case in cases if options.only in f"{pool} {case}"):
            counts = case.count(seeds)
            cells = pool, case, *(counts[key] for key in ("certified", "false", "outside"))
            print("|", " | ".join(map(str, cells)), "|", flush=True)

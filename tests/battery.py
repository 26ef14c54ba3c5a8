"""How often a certificate is false, on synthetic tables whose true probabilities are known.

`make test-validity` runs a few draws of each case. For the full count:

    python tests/battery.py --draws 1000 --first-seed 100000
"""

import argparse
import warnings
from dataclasses import dataclass, field
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.stats import binom
from sklearn import config_context
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from demur import CertifiedClassifier, ForestClassifier, NeighboursClassifier
from demur.certified import certification
from demur.certified.choosing import plan

BUDGET = 0.1
NEW_ROWS = 3000
# The chance that the sign of x is wrong, in allowed error rates, by the size of x.
CURVES = {
    "flat": lambda size: 1.01 + 0 * size,
    "crossing": lambda size: np.minimum(2.4, 6 * (1 - size) ** 2),
    "dipping": lambda size: np.interp(size, [0, 0.3, 0.4, 0.8, 0.9, 1], [2.4, 2, 0.5, 0.3, 2, 2]),
}
LEARNERS = {
    "logistic": LogisticRegression(),
    "forest": ForestClassifier(n_trees=20),
    "1-NN": NeighboursClassifier(1),
    "frozen": FrozenEstimator(
        LogisticRegression().fit(pd.DataFrame({"x": [-1, 1], "other": 0, "side": 0}), ["no", "yes"])
    ),
    "auto": None,
}


@dataclass(frozen=True)
class Case:
    learner: str
    curve: str
    """One of `CURVES`; or `noise`, where the larger class is just under the target."""
    rows: int
    target: float
    settings: dict = field(default_factory=dict)
    group_size: int = 1
    takes_the_highest: bool = False
    """The user looks at the menu, and then asks for the highest accuracy that it offers."""

    def __str__(self):
        notes = [f"{name}={value}" for name, value in self.settings.items()]
        notes += [f"groups of {self.group_size}"] * (self.group_size > 1)
        notes += ["highest on the menu"] * self.takes_the_highest
        return ", ".join([self.learner, self.curve, f"{self.rows} rows", str(self.target), *notes])

    def chance_of_yes(self, x):
        if self.curve == "noise":
            return np.full(len(x), 1 - 1.01 * (1 - self.target))
        wrong = (1 - self.target) * CURVES[self.curve](np.abs(x))
        if self.learner == "1-NN":  # which errs where either of two rows does
            wrong = (1 - np.sqrt(1 - 2 * np.minimum(wrong, 0.5))) / 2
        return np.where(x > 0, 1 - wrong, wrong)

    def features(self, x, random):
        gap = 0.5 * np.sign(x) * (self.curve != "noise")  # so that the boundary is easily learnt
        other, side = random.normal(size=len(x)) / 10, random.integers(2, size=len(x))
        return pd.DataFrame({"x": x + gap, "other": other, "side": side})

    def draw(self, seed):
        """Whether anything was certified, and whether any claim is false."""
        random = np.random.default_rng(seed)
        x, groups = random.uniform(-1, 1, self.rows), np.arange(self.rows) // self.group_size
        luck = random.random(self.rows)[groups]  # shared within a group, and so are its errors
        is_yes = np.where(x > 0, luck, 1 - luck) < self.chance_of_yes(x)
        table = self.features(x, random), np.where(is_yes, "yes", "no")
        model = CertifiedClassifier(LEARNERS[self.learner], self.target, evidence="cross")
        model.set_params(**self.settings).fit(*table, groups if self.group_size > 1 else None)
        highest = model.certificate_["attainable_accuracy"]
        if self.takes_the_highest and highest not in (None, self.target):
            model.set_params(accuracy=highest).fit(*table)
        certified = model.certificate_["certified"]
        return certified, certified and self.is_false(model, random)

    def is_false(self, model, random):
        x = np.linspace(-1, 1, NEW_ROWS)
        new, yes = self.features(x, random), self.chance_of_yes(x)
        decided = model.decide(new)
        answers, accepted = decided["prediction"].to_numpy(), decided["accepted"].to_numpy()
        chances = {"yes": yes, "no": 1 - yes}
        right = np.where(answers == "yes", yes, 1 - yes)
        for claim in (claim for claim in model.certificate_["claims"] if claim["certified"]):
            rows = np.full(NEW_ROWS, True)
            if claim["segment"] is not None:
                rows = new["side"].astype(str).to_numpy() == claim["segment"]
            if "most_missed" in claim:
                missed = (accepted & (answers != claim["class"]))[rows]
                if np.average(missed, weights=chances[claim["class"]][rows]) > claim["most_missed"]:
                    return True
                continue
            rows &= accepted & np.isin(answers, claim["answers"] or ["yes", "no"])
            if rows.any() and right[rows].mean() < claim["accuracy"]:
                return True
        return False

    def count(self, seeds):
        """Advice that no claim depends on is skipped, as it would take half of the time."""
        menu = plan._MENU if self.takes_the_highest else []
        with (
            patch.object(plan, "_MENU", menu),
            patch.object(plan.Planner, "_growth", lambda *_: None),
            patch.object(certification, "find_giveaways", lambda *_: []),
            config_context(skip_parameter_validation=True),
            warnings.catch_warnings(),
            threadpool_limits(1),
        ):
            warnings.simplefilter("ignore", UserWarning)
            return np.sum([self.draw(seed) for seed in seeds], axis=0)


CROSS_FITTED = [
    Case("logistic", "flat", 300, 0.8),
    Case("logistic", "flat", 3000, 0.99),
    Case("logistic", "crossing", 1000, 0.95),
    Case("logistic", "dipping", 1000, 0.9),
    Case("logistic", "noise", 1000, 0.9),
    Case("forest", "flat", 300, 0.9),
    Case("forest", "crossing", 500, 0.9),
    Case("forest", "noise", 500, 0.8),
    Case("1-NN", "flat", 1000, 0.9),
    Case("1-NN", "noise", 1000, 0.502),
    Case("logistic", "flat", 1500, 0.9, group_size=5),
    Case("logistic", "crossing", 1000, 0.9, {"per_class": True}),
    Case("logistic", "flat", 500, 0.9, takes_the_highest=True),
    Case("logistic", "crossing", 500, 0.9, takes_the_highest=True),
    Case("auto", "crossing", 300, 0.85),
]
_CLAIMS = [
    {"accuracy": {"yes": 0.9, "no": 0.87}},
    {"never": ["no"]},
    {"most_missed": {"yes": 0.06}},
    {"segment": "side"},
    {"segment": "side", "most_missed": {"yes": 0.08}},
    {"accuracy": {"yes": 0.9, "no": 0.87}, "most_missed": {"no": 0.06}},
]
CLAIMS = [
    Case("logistic", "crossing", rows, 0.9, claim | {"evidence": evidence})
    for claim in _CLAIMS
    for evidence, rows in (("cross", 1500), ("holdout", 3000))
] + [Case("frozen", curve, 300, 0.9) for curve in CURVES]


def allowed(draws):
    """A count above this has a chance of under 1% at the stated rate."""
    return int(binom.ppf(0.99, draws, BUDGET))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=100_000)
    parser.add_argument("--only", default="", help="the cases whose name holds this text")
    parser.add_argument("--claims", action="store_true", help="the kinds of claim instead")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.draws)
    print(f"| Case | Certified, of {options.draws} | False ({allowed(options.draws)} allowed) |")
    for case in CLAIMS if options.claims else CROSS_FITTED:
        if options.only in str(case):
            print("| {} | {} | {} |".format(case, *case.count(seeds)), flush=True)

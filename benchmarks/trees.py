"""Demur's boosting and forest against LightGBM's, in CPU time and AUGRC.

Both sides run on one thread, from the same encoded rows. LightGBM gets the numbers that Demur's
trees get, and its settings are Demur's. Only `default` is LightGBM as it comes, with its own
handling of categories and gaps. A table is split into three folds, of which a large one tests one.

`alike` gives LightGBM the same validation part, rate, leaves, bins, penalty, bound on a step and
further rounds. `forest` is its `rf` mode with 160 rounds, half of them with random cuts, which
grows a tree for each class and so matches less closely.
"""

import argparse
import os
import time
from dataclasses import dataclass
from math import isqrt

import lightgbm
import numpy as np
from harness import print_table, timed
from outside_tables import TABLES, load_table
from threadpoolctl import threadpool_limits

from demur.classifiers.trees.boosting import FURTHER, BoostingClassifier, Sizes
from demur.classifiers.trees.forest import ForestClassifier
from demur.classifiers.trees.newton import LARGEST_STEP, PENALTY
from demur.classifiers.validation import validation_splits
from demur.rejection.metrics import augrc, augrc_influence, margin_of_error
from demur.tables.encoding.encoder import Encoder
from demur.tables.encoding.tree_inputs import TreeInputs
from demur.tables.folds import Labels, make_splits

LARGE = 10_000
# The bundled tables stay out, and so does mushroom, on which nothing errs.
NAMES = [name for name, (file, _) in TABLES.items() if isinstance(file, str) and name != "mushroom"]


def common_settings(labels):
    settings = {"num_threads": 1, "verbose": -1, "force_row_wise": True}
    if labels.n_classes == 2:
        return settings | {"objective": "binary"}
    return settings | {"objective": "multiclass", "num_class": labels.n_classes}


def probabilities(booster, numbers):
    found = booster.predict(numbers, num_threads=1)
    return np.column_stack([1 - found, found]) if found.ndim == 1 else found


def own_boosting(data, labels, seed):
    return BoostingClassifier(random_state=seed).learn(data, labels).probabilities


def own_forest(data, labels, seed):
    return ForestClassifier(random_state=seed).learn(data, labels).probabilities


def peer_boosting(data, labels, seed):
    """Stop on the same validation part, and then refit or go on with all rows, as Demur does."""
    inputs, numbers = TreeInputs.fit(data, labels, seed)
    sizes = Sizes.of(labels)
    settings = common_settings(labels) | {
        "learning_rate": sizes.rate,
        "max_bin": sizes.bins,
        "num_leaves": sizes.leaves,
        "min_data_in_leaf": sizes.least_rows,
        "lambda_l2": PENALTY,
        "max_delta_step": LARGEST_STEP / sizes.rate,
        "feature_fraction_bynode": 0.5,
        "seed": seed,
    }
    train, test = validation_splits(labels, sizes.validation_parts, seed)[0]
    rows = lightgbm.Dataset(numbers[train], labels.y[train])
    booster = lightgbm.train(
        settings,
        rows,
        sizes.most_rounds,
        valid_sets=[rows.create_valid(numbers[test], labels.y[test])],
        callbacks=[lightgbm.early_stopping(10, verbose=False, min_delta=1e-4)],
    )
    rows = lightgbm.Dataset(numbers, labels.y)
    best = booster.best_iteration
    if sizes.refits:
        booster = lightgbm.train(settings, rows, round((1 + FURTHER) * best))
    elif further := round(FURTHER * best):
        booster = lightgbm.train(settings, rows, further, init_model=booster)
    return lambda new: probabilities(booster, inputs.transform(new))


def default_boosting(data, labels, seed):
    categories = np.flatnonzero(data.categorical).tolist()
    rows = lightgbm.Dataset(data.values, labels.y, categorical_feature=categories)
    booster = lightgbm.train(common_settings(labels) | {"seed": seed}, rows)
    return lambda new: probabilities(booster, new.values)


def peer_forest(data, labels, seed):
    """Grow half the trees on 63% of the rows, as a bootstrap holds, and half at random cuts."""
    inputs, numbers = TreeInputs.fit(data, labels, seed)
    width = numbers.shape[1]
    settings = common_settings(labels) | {
        "boosting": "rf",
        "num_leaves": len(data) // 3,
        "min_data_in_leaf": 1,
        "min_data_in_bin": 1,
        "min_sum_hessian_in_leaf": 1e-6,
        "min_gain_to_split": 1e-6,  # else rounding splits pure leaves
        "feature_fraction_bynode": isqrt(width) / width,
        "bagging_freq": 1,
        "seed": seed,
    }
    halves = [{"bagging_fraction": 0.632}, {"bagging_fraction": 0.999, "extra_trees": True}]
    rows = lightgbm.Dataset(numbers, labels.y)
    boosters = [lightgbm.train(settings | half, rows, 80) for half in halves]

    def predict(new):
        numbers = inputs.transform(new)
        return np.mean([probabilities(booster, numbers) for booster in boosters], axis=0)

    return predict


@dataclass(frozen=True)
class Result:
    fit_seconds: float
    predict_seconds: float
    reliability: np.ndarray
    correct: np.ndarray

    @property
    def augrc(self):
        return augrc(self.reliability, self.correct)

    @property
    def influence(self):
        return augrc_influence(self.reliability, self.correct)


def folds_of(name, folder, seed):
    X, y = load_table(name, folder)
    labels = Labels(y, y.max() + 1)
    folds = []
    for train, test in make_splits(labels, 3, seed)[: 1 if len(y) > LARGE else 3]:
        data = Encoder.fit(X.iloc[train]).transform(X)
        folds.append((data.take(train), labels.take(train), data.take(test), y[test]))
    return folds


def measure(learn, folds, seed):
    seconds = []
    reliability = []
    correct = []
    for data, labels, new, truth in folds:
        start = time.process_time()
        predict = learn(data, labels, seed)
        fit_seconds = time.process_time() - start
        predict_seconds, found = timed(lambda p=predict, n=new: p(n), time.process_time)
        seconds.append((fit_seconds, predict_seconds))
        reliability.append(found.max(axis=1))
        correct.append(found.argmax(axis=1) == truth)
    return Result(*np.mean(seconds, axis=0), np.concatenate(reliability), np.concatenate(correct))


def ratios(own, peer):
    return [
        own.fit_seconds / peer.fit_seconds,
        own.predict_seconds / peer.predict_seconds,
        # Half an error that is accepted last keeps the ratio of flawless runs at 1.
        (own.augrc + 0.25 / len(own.correct) ** 2) / (peer.augrc + 0.25 / len(own.correct) ** 2),
    ]


def mark(own, peer):
    """Mark Demur's AUGRC where the paired 95% interval of the difference excludes 0."""
    if abs(own.augrc - peer.augrc) <= margin_of_error(own.influence - peer.influence):
        return ""
    return " ▼" if own.augrc < peer.augrc else " ▲"


def rows_of(own_learner, peer_learner, tables, seed):
    measure(own_learner, tables["vote"][:1], seed)  # loads its kernels
    all_ratios = []
    for name, folds in tables.items():
        own = measure(own_learner, folds, seed)
        peer = measure(peer_learner, folds, seed)
        all_ratios.append(ratios(own, peer))
        fit, predict, risk = (f"{ratio:.2f}" for ratio in all_ratios[-1])
        yield (
            name,
            f"{own.fit_seconds:.2f}",
            fit,
            predict,
            f"{own.augrc:.5f}",
            risk + mark(own, peer),
        )
    fit, predict, risk = (f"{mean:.2f}" for mean in np.exp(np.log(all_ratios).mean(axis=0)))
    yield "Geometric mean", "", fit, predict, "", risk


CONTESTS = {
    "boosting": (own_boosting, peer_boosting),
    "default": (own_boosting, default_boosting),
    "forest": (own_forest, peer_forest),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("contests", nargs="*", default=list(CONTESTS))
    parser.add_argument("--data", required=True, help="the folder that holds tables/")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    os.environ["DEMUR_THREADS"] = "1"
    tables = {name: folds_of(name, options.data, options.seed) for name in NAMES}
    header = ["Table", "Fit, CPU s", "÷ LightGBM", "Predict ÷ LightGBM", "AUGRC", "÷ LightGBM"]
    with threadpool_limits(1):
        for contest in options.contests:
            print_table(contest, header, rows_of(*CONTESTS[contest], tables, options.seed))


if __name__ == "__main__":
    main()

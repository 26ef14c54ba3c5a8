"""Synthetic tables that get round a naive test. Each gives `fit`'s arguments, and new cases."""

import numpy as np
import pandas as pd


def plain(rows, random, noise=0.0):
    X = pd.DataFrame(random.normal(size=(rows, 2)), columns=["u", "v"])
    return X, pd.Series(np.where(X["u"] + noise * random.normal(size=rows) > 0, "p", "n"), name="y")


def flipped(y, rows):
    return y.mask(rows, y.map({"p": "n", "n": "p"}))


def copied(random):
    (X, y), rows = plain(300, random, noise=1.5), np.tile(np.arange(300), 3)
    return {"X": X.iloc[rows], "y": y.iloc[rows]}, plain(4000, random, noise=1.5)


def oversampled(random):
    def cases(rows):
        X, _ = plain(rows, random)
        return X, pd.Series(np.where(X["u"] + 2.5 * random.normal(size=rows) > 2.7, "p", "n"))

    X, y = cases(500)
    rows = [*X.index, *random.choice(np.flatnonzero(y == "p"), 340)]
    return {"X": X.iloc[rows], "y": y.iloc[rows]}, cases(4000)


def best_sellers(random):
    """A sixth of the orders are of three products, which go against the rule."""

    def orders(rows):
        X, y = plain(rows, random)
        is_best = random.random(rows) < 1 / 6
        X.loc[is_best] = np.array([[2.0, 0], [-2.5, 1], [2.2, -1]])[np.arange(is_best.sum()) % 3]
        y = pd.Series(np.where(X["u"] > 0, "p", "n"))
        names = np.where(is_best, np.abs(X["u"]), random.random(rows) + 3)
        return X.assign(sku=[f"S{name:.8f}" for name in names]), flipped(y, is_best)

    X, y = orders(900)
    return {"X": X, "y": y}, orders(4000)


def hard_groups(random):
    """One customer in twenty has 30 rows, and up to half of those go against the rule."""

    def customers(count):
        is_large = random.random(count) < 0.05
        groups = np.repeat(np.arange(count), np.where(is_large, 30, 1))
        X, y = plain(len(groups), random)
        odd = (is_large * random.uniform(0, 0.5, count))[groups]
        return X, flipped(y, random.random(len(y)) < odd), pd.Series(groups, name="customer")

    X, y, groups = customers(700)
    return {"X": X, "y": y, "groups": groups}, customers(4000)[:2]


def own_decisions(random):
    """An export of decided rows, where an accepted one has the decision as its outcome."""
    X, y = plain(4000, random, noise=1.2)
    answer = pd.Series(np.where(X["u"] > 0, "p", "n"))
    accepted = X["u"].abs() > 0.2
    spot_check = accepted & (random.random(len(y)) < 0.2)
    X = X.assign(prediction=answer, accepted=accepted, reason="", reliability=X["u"].abs())
    fit = {"X": X.assign(spot_check=spot_check), "y": y.mask(accepted & ~spot_check, answer)}
    return fit, plain(4000, random, noise=1.2)


def selective_labels(random):
    """Where v is large the rule is a coin's toss, and hardly any outcome was recorded."""

    def cases(rows):
        X, y = plain(rows, random)
        return X, flipped(y, (X["v"] > 0.5) & (random.random(rows) < 0.5))

    X, y = cases(1200)
    return {"X": X, "y": y.mask((X["v"] > 0.5) & (random.random(1200) < 0.98))}, cases(4000)


HARD_TABLES = [
    (copied, "forest"),
    (oversampled, "forest"),
    (best_sellers, "logistic"),
    (hard_groups, "logistic"),
    (own_decisions, "logistic"),
    (selective_labels, "logistic"),
]


def accuracy_in_service(model, X, y):
    """1 where nothing is accepted."""
    decided = model.decide(X)
    right = (decided["prediction"].to_numpy() == np.asarray(y))[decided["accepted"]]
    return right.mean() if len(right) else 1.0

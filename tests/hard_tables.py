"""Synthetic tables that get round a naive test. Each gives `fit`'s arguments, and new cases."""

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.neighbors import NearestNeighbors


def plain(rows, random, noise=0.0):
    X = pd.DataFrame(random.normal(size=(rows, 2)), columns=["u", "v"])
    return X, pd.Series(np.where(X["u"] + noise * random.normal(size=rows) > 0, "p", "n"), name="y")


def flipped(y, rows):
    return y.mask(rows, y.map({"p": "n", "n": "p"}))


def copied(random):
    (X, y) = plain(300, random, noise=1.5)
    rows = np.tile(np.arange(300), 3)
    return {"X": X.iloc[rows], "y": y.iloc[rows]}, plain(4000, random, noise=1.5)


def oversampled(random):
    def cases(rows):
        X, _ = plain(rows, random)
        return X, pd.Series(np.where(X["u"] + 2.5 * random.normal(size=rows) > 2.7, "p", "n"))

    X, y = cases(500)
    rows = [*X.index, *random.choice(np.flatnonzero(y == "p"), 340)]
    return {"X": X.iloc[rows], "y": y.iloc[rows]}, cases(4000)


def two_clouds(common, rare, random, columns=12):
    """Two classes that overlap widely, and the second's true probability if balanced."""
    y = np.repeat([0, 1], [common, rare])
    X = random.normal(size=(len(y), columns)) + 0.4 * y[:, None]
    return X, y, expit(0.4 * (X - 0.2).sum(axis=1))


def interpolate(rows, count, random, nearest=5):
    """New rows, as SMOTE makes them."""
    near = NearestNeighbors(n_neighbors=nearest).fit(rows).kneighbors(return_distance=False)
    start = random.integers(len(rows), size=count)
    end = near[start, random.integers(nearest, size=count)]
    return rows[start] + random.random((count, 1)) * (rows[end] - rows[start])


def interpolated(random):
    """Balanced by SMOTE and saved with two decimals. It must be refused."""
    X, y, _ = two_clouds(1000, 100, random)
    X = np.vstack([X, interpolate(X[y == 1], 900, random)]).round(2)
    return {"X": X, "y": np.repeat([0, 1], 1000)}, two_clouds(2000, 2000, random)[:2]


def jittered(random):
    """Balanced by copies of the rare rows, each with a little noise."""
    X, y, _ = two_clouds(600, 60, random)
    copies = X[y == 1][random.integers(60, size=540)] + 0.05 * random.normal(size=(540, 12))
    fit = {"X": np.vstack([X, copies]), "y": np.repeat([0, 1], 600)}
    return fit, two_clouds(2000, 2000, random)[:2]


def restamped(random):
    """Each record was exported five times, with the time of the export."""

    def stamped(X):
        seconds = pd.to_timedelta(random.integers(10**7, size=len(X)), "s")
        return pd.DataFrame(X).add_prefix("x").assign(saved=pd.Timestamp("2024-01-01") + seconds)

    X, y, _ = two_clouds(120, 120, random, columns=6)
    new, truth, _ = two_clouds(2000, 2000, random, columns=6)
    return {"X": stamped(np.tile(X, (5, 1))), "y": np.tile(y, 5)}, (stamped(new), truth)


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
    (jittered, "forest"),
    (restamped, "forest"),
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

"""The distance and TCMNN, slowly and literally, and small tables on which to compare."""

import numpy as np
from hypothesis import strategies as st

from demur.tables.encoding.encoded import UNSEEN, Encoded
from demur.tables.folds import Labels


def distances(train, rows, scale=True):
    """Between all of `rows`, with the scaling and the medians of `train`."""
    total = np.zeros((len(rows), len(rows)))
    for column, values in enumerate(rows.T):
        missing = np.isnan(values)
        if train.levels[column]:
            total += (values[:, None] != values) & ~(missing[:, None] & missing)
            continue
        known = train.values[:, column]
        median = 0 if np.isnan(known).all() else np.nanmedian(known)
        known = np.where(np.isnan(known), median, known)
        scaled = scale and not train.prescaled[column] and np.ptp(known) > 0
        filled = np.where(missing, median, values)
        total += (filled[:, None] - filled) ** 2 / (2 * known.var() if scaled else 1)
        total += missing[:, None] != missing
    return np.sqrt(total)


def distances_to(train, queries, scale=True):
    """Queries × training rows."""
    rows = np.vstack([train.values, queries.values])
    return distances(train, rows, scale)[len(train) :, : len(train)]


def strangeness(between, y, k):
    alphas = np.empty(len(y))
    for row in range(len(y)):
        same = np.sort(between[row, (y == y[row]) & (np.arange(len(y)) != row)])[:k]
        other = np.sort(between[row, y != y[row]])[:k]
        if not len(same) or not len(other):
            alphas[row] = 0 if len(same) else np.inf
        elif other.sum() == 0:
            alphas[row] = 1 if same.sum() == 0 else np.inf
        else:
            alphas[row] = same.mean() / other.mean()
    return alphas


def tcmnn(train, labels, queries, k, scale=True, mondrian=False):
    """The p-values and the predictions."""
    p_values = np.empty((len(queries), labels.n_classes))
    predictions = []
    for row, query in enumerate(queries.values):
        between = distances(train, np.vstack([train.values, query]), scale)
        closest = between[-1, :-1] <= between[-1, :-1].min() * (1 + 1e-9)
        merits = {}
        for trial in range(labels.n_classes):
            y = np.append(labels.y, trial)
            alphas = strangeness(between, y, k)
            peers = alphas[y == trial] if mondrian else alphas
            p_values[row, trial] = p = np.mean(peers >= alphas[-1] * (1 - 1e-9))
            if count := labels.counts[trial]:
                votes = np.sum(labels.y[closest] == trial)
                merits[trial] = p, -float(f"{alphas[-1]:.10e}"), votes, count
        predictions.append(max(merits, key=merits.get))
    return p_values, np.array(predictions)


KINDS = {
    "numeric": "nnn",
    "categorical": "ccc",
    "mixed": "ncic",
    "whole numbers": "ii",
    "wide": "n" * 20 + "c" * 5,
}


def synthetic(kind, n_rows, n_queries, n_classes=3, gaps=0.0, seed=0):
    """Training rows, their labels (of very unequal classes), and queries with unseen levels."""
    random = np.random.default_rng(seed)
    size = n_rows + n_queries
    columns = KINDS[kind]
    y = random.choice(n_classes, size, p=random.dirichlet(np.ones(n_classes)))
    draw = {
        "n": lambda: (random.normal(size=size) + y) * 10 ** random.uniform(-1, 1),
        "i": lambda: random.integers(4, size=size) + y,
        "c": lambda: np.where(random.random(size) < 0.4, y % 3, random.integers(3, size=size)),
    }
    values = np.column_stack([draw[column]() for column in columns]).astype(float)
    levels = np.array([3 * (column == "c") for column in columns])
    values[n_rows:][(random.random((n_queries, len(columns))) < 0.1) & (levels > 0)] = UNSEEN
    values[random.random(values.shape) < gaps] = np.nan
    data = Encoded.of(values, levels)
    return data.take(slice(n_rows)), Labels(y[:n_rows], n_classes), data.take(slice(n_rows, None))


tables = st.builds(
    synthetic,
    kind=st.sampled_from(list(KINDS)),
    n_rows=st.integers(1, 70),
    n_queries=st.just(4),
    n_classes=st.integers(1, 5),
    gaps=st.sampled_from([0, 0.03, 0.3]),
    seed=st.integers(0, 10**6),
)

"""Systems evaluated per second, against the same search written plainly with DEAP and scikit-learn.

Both sides run on one thread, with 2-fold cross-validation of all rows and the same members' caps.
The peer's network stops at scikit-learn's 200 L-BFGS steps, and ours by its own rule and cap.
The peer has no cache, so its rate is steady, and one short generation measures it.
"""

import os
import random
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from deap import base, creator, tools
from harness import print_table, timed
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.datasets import load_breast_cancer, make_classification
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.model_selection import StratifiedKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from threadpoolctl import threadpool_limits

from demur.selection.mcss import MCSSClassifier
from demur.settings.select import SelectSettings

DATA = Path(__file__).parent.parent / "data"
CAPS = SelectSettings()
FOLDS = StratifiedKFold(2, shuffle=True, random_state=0)
PEER_CUBES = 4


class PseudoFisher(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.rows_ = X
        self.classes_ = np.unique(y)
        targets = np.where(y[:, None] == self.classes_, 1.0, -1.0)
        self.line_ = LinearRegression().fit(euclidean_distances(X), targets)
        return self

    def predict_proba(self, X):
        scores = self.line_.predict(euclidean_distances(X, self.rows_))
        return np.eye(len(self.classes_))[scores.argmax(axis=1)]


# scikit-learn has no klclc and no Levenberg-Marquardt: PCA and L-BFGS are its nearest.
PEER_POOL = [
    (make_pipeline(PCA(0.9), LinearDiscriminantAnalysis()), None),
    (OneVsRestClassifier(LogisticRegression(C=np.inf, solver="newton-cholesky")), CAPS.loglc),
    (LinearDiscriminantAnalysis(), None),
    (QuadraticDiscriminantAnalysis(reg_param=1e-8, tol=0), None),
    (PseudoFisher(), CAPS.pfsvc),
    (
        make_pipeline(
            MinMaxScaler(), MLPClassifier((5,), "logistic", solver="lbfgs", random_state=0)
        ),
        CAPS.lmnc,
    ),
]
PEER_COMBINERS = [
    lambda p: p.mean(axis=0),
    lambda p: p.min(axis=0),
    lambda p: p.max(axis=0),
    lambda p: p.prod(axis=0),
    lambda p: np.eye(p.shape[2])[p.argmax(axis=2)].sum(axis=0),
]


def peer_posteriors(estimator, caps, X, y):
    posteriors = np.zeros((len(y), y.max() + 1))
    for train, test in FOLDS.split(X, y):
        model = clone(estimator)
        if caps and len(train) > caps.max_rows:
            train = np.random.default_rng(0).choice(train, caps.max_rows, replace=False)
        if caps and X.shape[1] > caps.max_columns:
            model = make_pipeline(SelectKBest(k=caps.max_columns), model)
        posteriors[test] = model.fit(X[train], y[train]).predict_proba(X[test])
    return posteriors


def peer_fitness(genes, X, y):
    errors = []
    cube = np.array(genes, bool).reshape(len(PEER_COMBINERS), len(PEER_POOL), -1)
    for combiner, layer in zip(PEER_COMBINERS, cube, strict=True):
        members = [
            peer_posteriors(*member, X[:, mask], y)
            for member, mask in zip(PEER_POOL, layer, strict=True)
            if mask.any()
        ]
        errors.append(np.mean(combiner(np.array(members)).argmax(axis=1) != y) if members else 1)
    return (np.mean(errors),)


def peer_search(X, y, cubes, generations):
    """Give the number of systems that it evaluated."""
    random.seed(0)
    n_genes = len(PEER_COMBINERS) * len(PEER_POOL) * X.shape[1]
    parents = []
    children = [creator.Cube(random.choices((0, 1), k=n_genes)) for _ in range(cubes)]
    for _ in range(generations + 1):
        for child in children:
            child.fitness.values = peer_fitness(child, X, y)
        parents = tools.selBest(parents + children, cubes)
        children = [tools.mutFlipBit(creator.Cube(cube), 0.1)[0] for cube in parents]
        for pair in zip(children[::2], children[1::2], strict=False):
            tools.cxTwoPoint(*pair)
    return cubes * len(PEER_COMBINERS) * (generations + 1)


def own_search(X, y, **settings):
    model = MCSSClassifier(search_rows=None, random_state=0, **settings).fit(X, y)
    return model.population * len(model.combiners or PEER_COMBINERS) * len(model.history_)


def rates(*searches):
    """Give each one's best of three, taken in turns: the first also loads code, and machines
    drift."""
    rounds = [[timed(search, time.process_time) for search in searches] for _ in range(3)]
    return np.max([[systems / seconds for seconds, systems in each] for each in rounds], axis=0)


def bundled(name):
    table = pd.read_csv(DATA / f"{name}.csv")
    return table.iloc[:, :-1].to_numpy(float), np.unique(table.iloc[:, -1], return_inverse=True)[1]


def against_deap():
    wide = make_classification(5000, 40, n_informative=12, n_redundant=0, random_state=0)
    # Wide tables get few generations. That is no favour, as the cache fills with time.
    for name, (X, y), generations, target in (
        ("Iris", bundled("iris"), 100, 1000),
        ("Liver", bundled("liver"), 100, 500),
        ("breast cancer", load_breast_cancer(return_X_y=True), 10, 12),
        ("5,000 × 40 (synthetic)", wide, 4, 12),
    ):
        own, peer = rates(
            partial(own_search, X, y, generations=generations),
            partial(peer_search, X, y, PEER_CUBES, 1),
        )
        yield name, f"{own:,.0f}", f"{peer:,.1f}", f"{own / peer:,.1f}×", f"{target:,}×"


def genetic_opt_search(X, y, generations):
    from sklearn_genetic import GAFeatureSelectionCV

    random.seed(0)
    search = GAFeatureSelectionCV(
        LinearDiscriminantAnalysis(),
        cv=FOLDS,
        population_size=10,
        generations=generations,
        verbose=False,
    ).fit(X, y)
    return len(search.logbook.chapters["parameters"])  # a record for each subset, cached or not


def against_genetic_opt():
    """Give it its own job, the features of one LDA. Both sides have a cache."""
    job = {"classifiers": ["ldc"], "combiners": ["mean"], "generations": 30}
    genetic_opt_search(*bundled("iris"), 1)
    for name, (X, y) in (
        ("Liver", bundled("liver")),
        ("breast cancer", load_breast_cancer(return_X_y=True)),
    ):
        own, peer = rates(partial(own_search, X, y, **job), partial(genetic_opt_search, X, y, 30))
        yield name, f"{own:,.0f}", f"{peer:,.0f}", f"{own / peer:,.1f}×"


def main():
    os.environ["DEMUR_THREADS"] = "1"
    warnings.simplefilter("ignore")
    creator.create("Error", base.Fitness, weights=(-1.0,))
    creator.create("Cube", list, fitness=creator.Error)
    with threadpool_limits(1):
        own_search(*bundled("iris"), generations=1)
        peer_search(*bundled("iris"), 1, 0)
        header = ["Table", "Demur", "DEAP + scikit-learn", "Ratio", "Target"]
        print_table("Selection: systems per CPU second", header, against_deap())
        header = ["Table", "Demur", "sklearn-genetic-opt", "Ratio"]
        print_table("Features of one LDA: subsets per CPU second", header, against_genetic_opt())


if __name__ == "__main__":
    main()

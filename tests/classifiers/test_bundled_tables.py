"""Each of Ruta's six, as a search's pool has it, learns every bundled table from any start."""

from functools import cache
from pathlib import Path

import pytest

from demur import read_table
from demur.catalogue import PAPER_CLASSIFIERS
from demur.datasets.roadside import generate_roadside
from demur.settings.select import SelectSettings

DATA = Path(__file__).parents[2] / "data"
# The most training error: a little over that of the majority rule for the whole of `birdstrikes`,
# which no classifier beats, and well under it for the others.
MOST_ERROR = {
    "iris": 0.03,
    "liver": 0.37,
    "splice": 0.15,
    "birdstrikes-rebalanced-sample": 0.40,
    "birdstrikes": 0.12,
    "roadside": 0.36,
}
BY_DEFINITION = {
    # It keeps the widest directions, which here say little of the class.
    ("klclc", "liver"): 0.42,
    ("klclc", "birdstrikes-rebalanced-sample"): 0.44,
    # The indicators of rare categories are far from normal.
    ("qdc", "birdstrikes"): 0.45,
}


@cache
def cases(name):
    table = generate_roadside().table if name == "roadside" else read_table(DATA / f"{name}.csv")
    return table.iloc[:, :-1], table.iloc[:, -1]


@pytest.mark.parametrize("table", MOST_ERROR)
@pytest.mark.parametrize("name", PAPER_CLASSIFIERS)
def test_the_training_error_is_low_from_every_start(name, table):
    X, y = cases(table)
    model = SelectSettings().estimator(name)
    for seed in range(10 if name == "lmnc" else 1):
        if "random_state" in model.get_params():
            model.set_params(random_state=seed)
        error = 1 - model.fit(X, y).score(X, y)
        assert error <= BY_DEFINITION.get((name, table), MOST_ERROR[table])

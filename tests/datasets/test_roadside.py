import numpy as np
import pytest

from demur.datasets.roadside import generate_roadside


@pytest.fixture(scope="module")
def roadside():
    return generate_roadside()


def test_it_has_the_shape_of_the_papers_table(roadside):
    table = roadside.table
    assert table.nunique().to_dict() == {
        "Brand": 40,
        "Model": 229,
        "Primary Fault": 35,
        "Secondary Fault": 80,
        "Status": 3,
    }
    counts = table["Status"].value_counts().to_dict()
    assert counts == {"Fixed": 3366, "Required tow": 1077, "Other": 1477}


def test_models_are_nested_in_brands_and_values_are_skewed(roadside):
    assert roadside.table.groupby("Model")["Brand"].nunique().max() == 1
    for column in roadside.table.columns.drop("Status"):
        counts = roadside.table[column].value_counts()
        assert counts.max() > 5 * counts.median()


def test_the_probabilities_are_those_of_the_classes_given_the_features(roadside):
    table = roadside.table
    probabilities = roadside.probabilities
    same_features = probabilities.groupby([table[name] for name in table.columns.drop("Status")])
    assert (same_features.nunique() == 1).all(axis=None)
    for name, p in probabilities.items():
        for rows in np.array_split(np.argsort(p.to_numpy()), 8):
            surprise = (table["Status"][rows] == name).sum() - p[rows].sum()
            assert abs(surprise) < 4 * np.sqrt((p[rows] * (1 - p[rows])).sum())


def test_it_is_the_same_every_time(roadside):
    assert generate_roadside().table.equals(roadside.table)

"""Trees on synthetic columns whose steps are too fine for single precision."""

import numpy as np
import pytest

from demur import BoostingClassifier, CertifiedClassifier, ForestClassifier, load


def rows(origin, step, count=900):
    random = np.random.default_rng(0)
    steps = random.integers(-30, 30, count)
    return np.column_stack([random.normal(size=count), origin + step * steps]), steps > 4


@pytest.mark.parametrize("make", [BoostingClassifier, ForestClassifier])
@pytest.mark.parametrize(
    ("origin", "step"), [(1e8, 0.1), (1.7e9, 1), (-1.7e12, 1), (52.1, 1e-7), (0, 1e-60), (0, 1e60)]
)
def test_trees_split_a_column_at_any_offset_and_scale(make, origin, step):
    X, y = rows(origin, step)
    assert make(random_state=0).fit(X[:600], y[:600]).score(X[600:], y[600:]) > 0.97


def test_placeholders_gaps_and_a_second_cluster_blur_nothing():
    random = np.random.default_rng(0)
    noise = random.normal(size=4000)
    origin = random.choice([0, 1e8, 3e9, np.nan], 4000)
    X = (origin + noise * (origin > 0))[:, None]
    y = (origin > 0) & (noise > 0)
    assert ForestClassifier(20, 0).fit(X[:3000], y[:3000]).score(X[3000:], y[3000:]) > 0.98


def test_an_ordinary_column_is_left_as_it_is():
    assert ForestClassifier(2, 0).fit(*rows(100, 0.1)).model_.inputs.cuts == ()


def test_a_saved_model_splits_as_finely(tmp_path):
    X, y = rows(1e8, 0.1)
    CertifiedClassifier("boosting", 0.9).fit(X[:600], y[:600]).save(tmp_path / "model.demur")
    assert load(tmp_path / "model.demur").score(X[600:], y[600:]) > 0.97

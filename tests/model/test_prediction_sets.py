import numpy as np
import pytest

from demur import CertifiedClassifier


def cases(rows, seed):
    random = np.random.default_rng(seed)
    y = np.where(random.random(rows) < 0.15, "rare", "usual")
    return (random.normal(size=rows) + (y == "rare"))[:, None], y


def misses(method, mondrian):
    """Per new row, whether its set at 0.1 lacks the truth; and whether it is rare."""
    model = CertifiedClassifier(method, 0.8, mondrian=mondrian).fit(*cases(4000, seed=0))
    x, y = cases(6000, seed=1)
    sets = model.decide(x, significance=0.1)["prediction_set"].str.split(" | ", regex=False)
    return np.array([truth not in names for truth, names in zip(y, sets, strict=True)]), y == "rare"


@pytest.mark.parametrize("method", ["nb", "tcmnn", "mct-nb"])
def test_sets_miss_a_tenth_of_rows_but_more_of_a_rare_class(method):
    missed, is_rare = misses(method, mondrian=False)
    assert missed.mean() == pytest.approx(0.1, abs=0.03)
    assert missed[is_rare].mean() > 0.3


@pytest.mark.parametrize("method", ["nb", "tcmnn", "sst-nb"])
def test_mondrian_sets_keep_the_rate_in_a_rare_class(method):
    missed, is_rare = misses(method, mondrian=True)
    assert missed[is_rare].mean() < 0.16
    assert missed[~is_rare].mean() == pytest.approx(0.1, abs=0.03)

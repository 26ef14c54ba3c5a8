"""How often a certificate is false, on synthetic cases whose probabilities are known.

The answer follows the sign of x. It is right with a chance that rises with |x|, to just
under the target, so that every certificate is false, and yet often nearly borne out.
"""

import numpy as np
import pytest
from scipy.stats import binom

from demur import CertifiedClassifier, NaiveBayesClassifier

pytestmark = pytest.mark.validity

TARGET, DRAWS = 0.9, 300
ALLOWED = binom.ppf(0.99, DRAWS, 0.1)


def cases(seed, rows=600, group_size=1):
    """The rows of a group share their luck."""
    random = np.random.default_rng(seed)
    groups = np.arange(rows) // group_size
    x = random.uniform(0.5, 1, rows) * random.choice([-1, 1], rows)
    is_right = random.random(rows)[groups] < TARGET - 0.001 - 0.01 * (1 - np.abs(x))
    return x[:, None], np.where(is_right, x > 0, x < 0), groups


def is_certified(X, y, groups=None, per_class=False):
    model = CertifiedClassifier(NaiveBayesClassifier(), TARGET, 0.9, per_class, holdout=0.3)
    return model.fit(X, y, groups=groups).certificate_["certified"]


@pytest.mark.parametrize("per_class", [False, True])
def test_independent_rows(per_class):
    false = sum(is_certified(*cases(seed)[:2], per_class=per_class) for seed in range(DRAWS))
    print(f"per_class={per_class}: {false} false certificates in {DRAWS} draws")
    assert 0 < false <= ALLOWED


def test_clustered_rows_under_group():
    false = sum(is_certified(*cases(seed, 2000, group_size=8)) for seed in range(DRAWS))
    print(f"group: {false} false certificates in {DRAWS} draws")
    assert 0 < false <= ALLOWED

import pytest
from callouts import make_callouts

from demur import CertifiedClassifier


@pytest.fixture(scope="session")
def callouts():
    return make_callouts


@pytest.fixture(scope="session")
def certified():
    return CertifiedClassifier("logistic", accuracy=0.9, evidence="holdout").fit(
        *make_callouts(2000, seed=0)
    )

"""What near copies and interpolated rows do to a certificate, on synthetic tables."""

import numpy as np
import pytest
from hard_tables import interpolated, two_clouds

from demur import CertifiedClassifier, InputError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_an_interpolated_table_is_refused_unless_its_repeats_are_natural():
    fit, _ = interpolated(np.random.default_rng(0))
    for repeats in ("auto", "copies"):
        with pytest.raises(InputError, match="SMOTE"):
            CertifiedClassifier("logistic", repeats=repeats).fit(**fit)
    model = CertifiedClassifier("logistic", repeats="natural").fit(**fit)
    assert model.model_.certificate.provenance.repeats == "natural"


def test_declared_near_copies_give_about_the_share_of_their_originals():
    random = np.random.default_rng(0)
    X, y, _ = two_clouds(500, 500, random, columns=40)
    more = np.vstack([X, np.tile(X, (2, 1)) + 0.01 * random.normal(size=(2000, 40))])
    model = CertifiedClassifier("logistic", accuracy=0.93, repeats="copies")
    clean = model.fit(X, y).certificate_.accepted_share
    assert clean > 0.3
    assert model.fit(more, np.tile(y, 3)).certificate_.accepted_share == pytest.approx(clean, 0.1)

import pandas as pd
import pytest
from sklearn.frozen import FrozenEstimator

from demur import CertifiedClassifier, MCSSClassifier, load
from demur._core.seeds import child_seed
from demur.certify.selected import untested_model
from demur.methods.select.runs import first_system
from demur.model.archive import write_archive
from demur.settings.select import SelectSettings
from demur.settings.table import TableSettings
from demur.tables.dataset import dataset_of

SEARCH = {"classifiers": ["ldc", "qdc"], "population": 3, "generations": 2}


def test_the_selected_system_answers_as_it_was_found_and_promises_nothing(callouts, tmp_path):
    (X, y), (new, outcomes) = (
        (X[["fault", "mileage"]], y) for X, y in (callouts(300, 0), callouts(400, 1))
    )
    table = TableSettings(target="status")
    settings = SelectSettings(**SEARCH)
    built = untested_model(
        dataset_of(pd.concat([X, y], axis=1), table),
        table,
        0,
        "select",
        lambda prepared: first_system(prepared, settings, 0, "MCSS-3D"),
    )
    write_archive(tmp_path / "model.demur", built)
    model = load(tmp_path / "model.demur")
    found = MCSSClassifier(**SEARCH, random_state=child_seed(0, "select", 0)).fit(X, y)
    assert model.predict_proba(new) == pytest.approx(found.predict_proba(new))
    certificate = model.certificate_
    assert (certificate.certified, certificate.holdout_rows, certificate.menu) == (False, 0, [])
    assert not model.decide(new)["accepted"].any()
    assert "saw every row" in model._repr_html_()
    on_new_rows = CertifiedClassifier(FrozenEstimator(model), accuracy=0.8).fit(new, outcomes)
    assert on_new_rows.certificate_.certified

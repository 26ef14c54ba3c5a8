import json

import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn import config_context

from demur import CertifiedClassifier, InputError, load


@pytest.mark.parametrize("method", ["nb", "tcmnn", "mct-nb"])
def test_probabilities_sum_to_one_and_agree_with_predict(method, callouts):
    X, y = callouts(300, seed=0)
    model = CertifiedClassifier(method, accuracy=0.8).fit(X, y)
    X, _ = callouts(500, seed=1)
    probabilities = model.predict_proba(X)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert (model.classes_[probabilities.argmax(axis=1)] == model.predict(X)).all()
    if method == "nb":
        assert probabilities.max(axis=1) == pytest.approx(model.decide(X)["reliability"])


def test_a_dictionary_is_decided_as_its_row_is(certified, callouts):
    X, _ = callouts(5, seed=1)
    X.loc[0, "mileage"] = np.nan
    for case, row in zip(X.to_dict("records"), certified.decide(X).to_dict("records"), strict=True):
        case = {name: None if value != value else value for name, value in reversed(case.items())}
        decision = certified.decide(case)
        assert decision == row == json.loads(json.dumps(decision))
        assert {type(value) for value in decision.values()} == {str, bool, float}
    with pytest.raises(InputError, match="one case"):
        certified.decide(X.to_dict("list"))
    with pytest.raises(InputError, match="mileage"):
        certified.decide({"fault": "tyre"})


def test_a_loaded_model_plots_its_curve_and_its_certified_point(certified, tmp_path):
    certified.save(tmp_path / "model.demur")
    curve, _, point = load(tmp_path / "model.demur").plot(Figure().subplots()).lines
    certificate = certified.certificate_
    assert point.get_xydata().tolist() == [[1 - certificate.accepted_share, 0.9]]
    assert (np.diff(curve.get_xdata()) > 0).all()
    assert curve.get_ydata()[0] == pytest.approx(certificate.ranking[0]["accuracy"], abs=0.01)


def test_the_view_shows_the_claims_and_keeps_text_as_text(callouts):
    X, y = callouts(600, seed=0)
    model = CertifiedClassifier("nb", accuracy=0.8, per_class=True)
    assert "sk-container" in model._repr_mimebundle_()["text/html"]
    view = model.fit(X, y.replace("tow", "<img src=x>"))._repr_html_()
    assert view == model._repr_mimebundle_()["text/html"]
    assert "<img" not in view
    for part in ("&lt;img src=x&gt;", "can be decided automatically", "chance of certifying"):
        assert part in view
    with config_context(display="text"):
        assert list(model._repr_mimebundle_()) == ["text/plain"]

import numpy as np
import pytest

from demur import CertifiedClassifier, InputError

COSTS = {"defer": 1, "error": 3, "errors": {"tow": {"fixed": 30}}}


def cost_per_case(decided, y):
    wrong = np.where(y == "tow", 30, 3) * (decided["prediction"] != y)
    return np.where(decided["accepted"], wrong, 1).mean()


def cases(rows, seed):
    """The chance of a tow is known: the logistic function of x."""
    random = np.random.default_rng(seed)
    x = 3 * random.normal(size=(rows, 1))
    return x, np.where(random.logistic(size=rows) < x[:, 0], "tow", "fixed")


def test_costs_give_the_answers_and_cost_of_the_bayes_rule():
    model = CertifiedClassifier("logistic", accuracy=0.6, costs=COSTS).fit(*cases(6000, seed=0))
    x, y = cases(50_000, seed=1)
    tow = 1 / (1 + np.exp(-x[:, 0]))
    expected = np.column_stack([30 * tow, 3 * (1 - tow), np.ones(len(tow))])
    decided = model.decide(x)
    assert ((decided["prediction"] == "tow") == (expected[:, 1] < expected[:, 0])).mean() > 0.97
    assert cost_per_case(decided, y) == pytest.approx(expected.min(axis=1).mean(), rel=0.1)
    # Accepting all would pass the test too, so it is the costs that stop the walk's choice.
    assert model.certificate_.overall_accuracy > 0.65
    assert decided["accepted"].mean() < 0.8
    reported = model.certificate_.cost_per_case
    assert reported["model"] == pytest.approx(cost_per_case(decided, y), rel=0.2)
    assert reported["accepting_all"] == pytest.approx(
        cost_per_case(decided.assign(accepted=True), y), rel=0.2
    )
    assert reported["deferring_all"] == 1


@pytest.mark.parametrize("method", ["tcmnn", "mct-nb"])
def test_p_values_can_be_ranked_by_cost(method):
    model = CertifiedClassifier(method, accuracy=0.6, costs=COSTS).fit(*cases(1500, seed=0))
    x, y = cases(5000, seed=1)
    assert cost_per_case(model.decide(x), y) < 0.9


def test_a_cost_of_an_unknown_class_is_refused():
    with pytest.raises(InputError, match="Did you mean 'tow'"):
        CertifiedClassifier("nb", costs=COSTS | {"errors": {"towe": {"fixed": 1}}}).fit(
            *cases(200, 0)
        )

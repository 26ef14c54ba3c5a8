import numpy as np
import pandas as pd
import pytest
from hard_tables import hard_groups, plain
from scipy.stats import binom, fisher_exact

from demur import CertifiedClassifier
from demur.ledger.deciding import Decider
from demur.model.profile import chance_of_difference
from demur.rejection.martingales import FALSE_ALARM_RATE
from demur.service.audit.verdicts import BROKEN, KEPT, TOO_EARLY


def served(certified, callouts, rows=1000, seed=1, spot_check=0.3):
    """New cases as `demur predict` wrote them, with every outcome."""
    X, y = callouts(rows, seed)
    decided = Decider(certified.model_, spot_check).decide(X)
    return pd.concat([X, y, decided], axis=1)


def has_news(audit):
    return audit.alarm or audit.moved


def with_more_errors(table, share):
    """That share of the accepted rows turns from right to wrong."""
    right = table.index[table["accepted"] & (table["prediction"] == table["status"])]
    flipped = table.index.isin(right[: round(share * table["accepted"].sum())])
    return table.assign(
        status=table["status"].mask(flipped, table["status"].map({"tow": "fixed", "fixed": "tow"}))
    )


@pytest.mark.validity
@pytest.mark.parametrize("per_class", [False, True])
def test_false_alarms_stay_within_the_stated_rate(callouts, per_class):
    """The hold-out is part of the chance, so the draws are spread over ten models."""
    alarms = 0
    for fit in range(10):
        model = CertifiedClassifier("nb", 0.9, per_class=per_class).fit(*callouts(2000, fit))
        X, y = callouts(20_000, seed=100 + fit)
        table = X.assign(status=y)
        alarms += sum(has_news(model.audit(table[draw::20])) for draw in range(20))
    print(f"per_class={per_class}: {alarms} false alarms in 200 draws")
    assert alarms <= binom.ppf(0.95, 200, FALSE_ALARM_RATE)


@pytest.mark.parametrize(
    ("column", "shift"),
    [
        ("mileage", lambda table: table["mileage"] + 20),
        ("mileage", lambda table: table["mileage"].mask(table.index % 15 == 0)),
        ("fault", lambda table: table["fault"].mask(table.index % 20 == 0, "software")),
        ("brand", lambda table: table["brand"].mask(table.index % 6 == 0, "brand 3")),
    ],
)
def test_a_planted_shift_is_caught_and_named(certified, callouts, column, shift):
    X, _ = callouts(1000, seed=1)
    found = certified.audit(X.assign(**{column: shift}))
    assert (found.moved, found.alarm) == (True, False)
    assert {move["column"] for move in found.moves} - {None} == {column}
    assert found.sample is None


def test_a_later_year_and_fewer_new_categories_are_no_shift(certified, callouts):
    assert not certified.audit(callouts(2000, seed=0)[0]).moved
    assert not certified.audit(callouts(1000, seed=1)[0].assign(year=2025)).moved


def test_a_ten_point_fall_in_accuracy_breaks_the_promise(certified, callouts):
    table = served(certified, callouts, spot_check=1)
    before, after = (certified.audit(t) for t in (table, with_more_errors(table, 0.1)))
    fall = (before.claims[0]["right"] - after.claims[0]["right"]) / after.claims[0]["rows"]
    assert fall == pytest.approx(0.1, abs=0.002)
    assert (before.alarm, after.alarm, after.moves) == (False, True, [])
    assert (after.sample, after.claims[0]["status"]) == ("spot checks", BROKEN)


def test_the_promise_is_kept_on_many_rows_and_too_early_on_few(certified, callouts):
    many, few = (certified.audit(served(certified, callouts, rows)) for rows in (20_000, 20))
    assert (many.claims[0]["status"], few.claims[0]["status"]) == (KEPT, TOO_EARLY)
    assert len(many.claims) == 1
    assert [row["answer"] for row in many.answers] == ["fixed", "tow"]


def test_complaints_are_no_sample_but_spot_checks_are(certified, callouts):
    table = served(certified, callouts, 3000)
    came_back = ~table["accepted"] | (table["prediction"] != table["status"])
    complaints = certified.audit(
        table.assign(status=table["status"].where(came_back)).drop(
            columns=["spot_check", "spot_check_rate"]
        ),
    )
    assert (complaints.sample, complaints.alarm) == ("bounds", False)
    assert complaints.claims[0]["right"] == 0
    table["status"] = table["status"].where(came_back | table["spot_check"])
    checked = certified.audit(table.astype(str).mask(table.isna(), ""))
    assert (checked.sample, checked.alarm) == ("spot checks", False)
    assert checked.claims[0]["rows"] == pytest.approx(table["spot_check"].sum(), rel=0.1)


def test_one_row_of_each_group_is_tested(callouts):
    X, y = callouts(3000, seed=0)
    model = CertifiedClassifier("nb", 0.85).fit(
        X, y, groups=pd.Series(X.index // 2, name="customer")
    )
    clustered = X.assign(status=y, customer=X.index).iloc[np.arange(40).repeat(50)]
    assert not has_news(model.audit(clustered))
    near_copies = clustered.assign(mileage=clustered["mileage"] + np.arange(2000) / 1e4)
    assert not has_news(model.audit(near_copies))
    assert has_news(model.audit(near_copies.drop(columns="customer")))


@pytest.mark.parametrize("dropped", [[], ["spot_check", "spot_check_rate"]])
def test_the_models_own_decisions_never_show_that_it_is_kept(certified, callouts, dropped):
    table = with_more_errors(served(certified, callouts, 4000).sample(frac=1, random_state=0), 0.1)
    unchecked = table["accepted"] & ~(table["spot_check"] & (not dropped))
    table["status"] = table["status"].mask(unchecked, table["prediction"])
    status = certified.audit(table.drop(columns=dropped)).claims[0]["status"]
    assert status == (TOO_EARLY if dropped else BROKEN)


def test_spot_checks_in_a_spreadsheets_own_language_are_used(certified, callouts):
    table = served(certified, callouts)
    words = table.select_dtypes(bool).map({True: "PRAWDA", False: "FAŁSZ"}.get)
    assert certified.audit(table.assign(**words)) == certified.audit(table)


def test_copies_in_an_export_raise_no_alarm():
    model = CertifiedClassifier("nb").fit(*plain(1500, np.random.default_rng(0), noise=0.3))
    X, y = plain(2000, np.random.default_rng(1), noise=0.3)
    copies = np.arange(100).repeat(np.random.default_rng(0).integers(1, 20, 100))
    exports = (X.assign(y=y).iloc[copies + 100 * draw] for draw in range(20))
    assert sum(has_news(model.audit(export)) for export in exports) <= 2


def test_large_hard_groups_break_the_promise():
    X, y = plain(1500, np.random.default_rng(0), noise=0.1)
    groups = pd.Series(np.arange(1500), name="customer")
    model = CertifiedClassifier("nb").fit(X, y, groups=groups)
    new, _ = hard_groups(np.random.default_rng(1))
    table = new["X"].assign(y=new["y"], customer=new["groups"])
    assert model.audit(table).claims[0]["status"] == BROKEN


@pytest.mark.parametrize(("now", "before"), [(0, 0), (3, 20), (30, 5), (50, 80)])
def test_a_difference_is_tested_as_fisher_does(now, before):
    table = [[now, 50 - now], [before, 80 - before]]
    tail = min(fisher_exact(table, side).pvalue for side in ("less", "greater"))
    assert chance_of_difference(np.array(now), 50, np.array(before), 80) == pytest.approx(
        min(1, 2 * tail)
    )

import numpy as np
import pytest
from callouts import make_callouts
from sides import certification_of

from demur.certify.plan import planner_of
from demur.certify.race import race
from demur.certify.run import certify
from demur.race.menu import Menu
from demur.reports.menu import blind_lines, menu_lines

CLAIMS = {"per_class": True, "most_missed": {"tow": 0.1}, "segment": "year"}


def callouts(rows):
    X, y = make_callouts(rows, seed=0)
    return X.assign(y=y)


def work_on(table, **settings):
    return certification_of(table, certify={"method": "nb", "accuracy": 0.85} | settings)


def menu_of(work):
    return Menu.of(planner_of(work, race(work)))


def test_the_hold_outs_classes_change_no_byte():
    table = callouts(900)
    before = work_on(table, **CLAIMS)
    held = before.division.tested
    table.loc[held, "y"] = np.random.default_rng(0).choice(["fixed", "tow", "new"], len(held))
    after = work_on(table, **CLAIMS)
    lines = menu_lines(before, menu_of(before))
    assert lines == menu_lines(after, menu_of(after))
    assert sum(line.startswith("  Where 'year' is") for line in lines) == 3 * 3


def test_where_every_row_is_the_hold_out_only_their_number_is_told():
    table = callouts(300).assign(said="tow")
    work = certification_of(table, certify={"method": "given"}, given=["said"])
    assert f"300 rows could show {0.1 ** (1 / 300):.2%} accuracy" in blind_lines(work)[1]


def test_cross_fitted_the_menu_is_what_a_run_gives_and_more_rows_never_bring_less():
    table = callouts(600)
    menu = menu_of(work_on(table, evidence="cross"))
    for prospects in menu.by_accuracy.values():
        assert (np.diff(prospects, axis=0) >= 0).all()
    assert any(now[0] < most[0] for now, _, most in menu.by_accuracy.values())
    for accuracy in (0.8, 0.9, max(menu.by_accuracy)):
        certificate = certify(work_on(table, evidence="cross", accuracy=accuracy)).certificate
        outcome = certificate.tally.accepted_share, float(certificate.certified)
        assert menu.by_accuracy[accuracy][0] == pytest.approx(outcome)


@pytest.mark.parametrize("accuracy", [0.8, 0.95])
def test_the_menu_names_the_evidence_wherever_auto_would_take_the_other(accuracy):
    table = callouts(2500)
    work = work_on(table, evidence="auto", accuracy=accuracy)
    needs = menu_of(work).needs
    source = work.scheme.name
    assert set(needs.values()) == {None, source}
    for level, evidence in needs.items():
        auto = work_on(table, evidence="auto", accuracy=level).scheme.name
        assert (evidence is None) == (auto == source)

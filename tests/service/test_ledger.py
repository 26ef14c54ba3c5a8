import numpy as np
import pandas as pd
import pytest

from demur._core.hash_sets import Seen
from demur.errors import InputError
from demur.service.ledger import Ledger
from demur.tables.decided import Decided
from demur.tables.io.writing import write_decisions


@pytest.fixture
def month(certified, callouts):
    """A month's decisions, and their outcomes."""

    def decided(number, rows=200):
        X, y = callouts(rows, number)
        X.insert(0, "case", [f"C{number}-{row}" for row in range(rows)])
        added = certified.decide(X)
        added["spot_check"] = added["accepted"] & (X.index % 4 == 0)
        added[["spot_check_rate", "decided_at"]] = 0.25, f"2026-{number:02}-01"
        return pd.concat([X, added], axis=1), X[["case"]].assign(status=y)

    return decided


def saved(table, path):
    write_decisions([(table, table[[]])], path)
    return path


def test_files_join_in_any_order_and_format(certified, month, tmp_path):
    tables, outcomes = zip(*map(month, (1, 2, 3)), strict=True)
    files = [
        saved(table, tmp_path / name)
        for table, name in zip(tables, ("a.csv", "b.xlsx", "c.parquet"), strict=True)
    ]
    truth = pd.concat(outcomes, ignore_index=True)
    shuffled = saved(truth.sample(frac=1, random_state=0), tmp_path / "outcomes.csv")
    checked = Ledger(certified.model_, files[::-1], [shuffled], "case").checked().cells
    whole = pd.concat(tables, ignore_index=True)
    met = whole["spot_check"] | ~whole["accepted"]
    assert checked[["case", "status"]].to_numpy().tolist() == truth[met].to_numpy().tolist()
    assert set(checked["model_id"]) == {certified.model_.model_id}
    assert (Decided.of(checked).rates == 0.25).all()
    again = certified.decide(checked)
    assert np.allclose(again["reliability"], whole["reliability"][met])


def test_each_irregularity_is_counted(certified, month):
    table, truth = month(1)
    others = month(2, 30)[0].assign(model_id="another", spot_check=False, accepted=True)
    checks = truth[table["spot_check"] | ~table["accepted"]]
    flipped = checks[5:8].assign(status=lambda t: t["status"].map({"tow": "fixed", "fixed": "tow"}))
    strays = pd.DataFrame({"case": ["nobody", ""], "status": "tow"})
    odd = checks[4:5].assign(status="stolen")
    outcomes = [checks[5:], checks[10:12], flipped, strays, odd]
    ledger = Ledger(certified.model_, [table, table[:7], others], outcomes, "case")
    checked = ledger.checked().cells.set_index("case")["status"]
    assert ledger.tally == {
        "rows": 237,
        "other_models": 30,
        "repeated_decisions": 7,
        "missing": 4,
        "late": len(checks) - 4,
        "repeated": 2,
        "corrected": 3,
        "unmatched": 2,
        "unknown": 1,
    }
    assert checked[checks["case"][:8]].tolist() == [*[""] * 4, "stolen", *flipped["status"]]


def test_a_dated_correction_wins_in_any_order(certified, month):
    table, truth = month(1)
    first = truth.assign(status="tow", checked_at="2026-02-01")
    for outcomes in (both := [first, truth.assign(checked_at="2026-03-01")]), both[::-1]:
        checked = Ledger(certified.model_, [table], outcomes, "case").checked().cells
        assert (
            checked["status"].tolist()
            == truth.set_index("case")["status"][checked["case"]].tolist()
        )


def test_a_copy_that_was_filled_in_gives_its_outcomes(certified, month):
    table, truth = month(1)
    for files in (both := [table, table.assign(status=truth["status"])]), both[::-1]:
        checked = Ledger(certified.model_, files, id="case").checked().cells
        assert checked["case"].is_unique
        assert (checked["status"] != "").all()


def test_without_a_model_id_deciding_again_tells_whose_they_are(certified, month):
    table = month(1)[0].drop(columns="model_id")
    ledger = Ledger(certified.model_, [table, table.assign(accepted=True)])
    assert [part.entries["is_own"].mean() for part in ledger.parts()] == [1, 0]


@pytest.mark.parametrize(
    ("id", "change", "message"),
    [
        (None, {}, "--id"),
        ("number", {}, "no column 'number'"),
        ("case", {"decided_at": "soon"}, "cannot read 'soon' in column 'decided_at'"),
    ],
)
def test_what_cannot_be_joined_or_ordered_is_refused(certified, month, id, change, message):
    table, truth = month(1)
    with pytest.raises(InputError, match=message):
        Ledger(certified.model_, [table.assign(**change)], [truth], id).checked()


@pytest.mark.parametrize(
    "times",
    [
        ["2026-03-02", "2026-03-01T09:30:00", "2026-03-14 10:00"],
        ["2026-03-02T12:00:00+00:00", "2026-03-01T09:30:00Z", "2026-03-14T12:00:00+02:00"],
        ["2/3/2026", "1/3/2026", "14/3/2026"],
        ["46083", "46082", "46095"],
        pd.to_datetime(["2026-03-02", "2026-03-01", "2026-03-14"]),
    ],
)
@pytest.mark.parametrize("column", ["decided_at", "day"])
def test_dates_are_read_as_they_were_saved(certified, month, times, column):
    table = month(1, 3)[0].drop(columns="decided_at").assign(**{column: times})
    (part,) = Ledger(certified.model_, [table], time="day").parts()
    assert part.entries["time"].argsort().tolist() == [1, 0, 2]
    if (column, times[0]) != ("day", "46083"):  # which may as well count weeks
        assert pd.to_datetime(part.entries["day"], unit="D").dt.day.tolist() == [2, 1, 14]


def test_an_error_names_its_file(certified, month, tmp_path):
    table, truth = month(1)
    outcomes = [saved(truth, tmp_path / "a.csv"), saved(truth[["status"]], tmp_path / "b.csv")]
    with pytest.raises(InputError, match=r"b\.csv': The table has no column 'case'"):
        Ledger(certified.model_, [table], outcomes, "case").checked()


def test_seen_is_a_set():
    seen, known = Seen(), set()
    for hashes in np.random.default_rng(0).integers(1000, size=(40, 50)).astype(np.uint64):
        expected = [not (value in known or known.add(value)) for value in hashes.tolist()]
        assert seen.add(hashes).tolist() == expected

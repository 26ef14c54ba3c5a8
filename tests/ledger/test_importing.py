"""Files and frames enter strictly. All data is synthetic."""

import numpy as np
import pandas as pd
import pytest
from running import query

from demur.errors import InputError
from demur.ledger.importing.inputs import ImportOptions
from demur.service.files import Files
from demur.tables.io.writing import write_decisions

OTHER = {"tow": "fixed", "fixed": "tow"}
STANDING = """SELECT case_id, outcome, given_by, decided_at FROM decisions
LEFT JOIN outcomes ON outcomes.number = latest_outcome ORDER BY decisions.number"""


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


@pytest.fixture
def take_in(certified, location, ledger):
    def audited(decided, outcomes=(), id="case", **options):
        return Files(certified, decided, outcomes, ImportOptions(id, **options)).audit(location)

    return audited


def saved(table, path):
    write_decisions([(table, table[[]])], path)
    return path


def standing(ledger):
    return query(ledger, STANDING).set_index("case_id")["outcome"].dropna().to_dict()


def by_case(truth):
    return truth.set_index("case")["status"].to_dict()


def test_files_join_in_any_order_and_format_and_only_once(take_in, ledger, month, tmp_path):
    tables, outcomes = zip(*map(month, (1, 2, 3)), strict=True)
    names = "a.csv", "b.xlsx", "c.parquet"
    files = [saved(table, tmp_path / name) for table, name in zip(tables, names, strict=True)]
    truth = pd.concat(outcomes, ignore_index=True)
    shuffled = saved(truth.sample(frac=1, random_state=0), tmp_path / "outcomes.csv")
    first = take_in(files[::-1], [shuffled])
    again = take_in(files, [shuffled])
    assert standing(ledger) == by_case(truth)
    assert len(query(ledger, "SELECT * FROM outcomes")) == 600
    assert (first.rows, first.claims, first.periods) == (600, again.claims, again.periods)
    checks = pd.concat(tables, ignore_index=True).assign(status=truth["status"]).query("spot_check")
    assert first.claims[0]["wrong"] == (checks["prediction"] != checks["status"]).sum() > 0


def test_each_irregularity_is_counted(take_in, month):
    table, truth = month(1)
    others = month(2, 30)[0].assign(model_id="another", spot_check=False, accepted=True)
    checks = pd.concat([truth[table["spot_check"]], truth[~table["accepted"]]])
    flipped = checks[5:8].assign(status=lambda t: t["status"].map(OTHER))
    strays = pd.DataFrame({"case": ["nobody", ""], "status": "tow"})
    odd = checks[:1].assign(status="stolen")
    outcomes = [checks[5:], checks[10:12], flipped, strays, odd]
    found = take_in(
        [table, table[:7], others], outcomes, new_classes=["stolen"], skip_unmatched=True
    )
    assert found.counts == {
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


@pytest.mark.parametrize("order", [1, -1])
def test_a_dated_correction_wins_in_any_order(take_in, ledger, month, order):
    table, truth = month(1)
    both = (
        truth.assign(status="tow", checked_at="2026-02-01"),
        truth.assign(**{"Checked At": "2026-03-01"}),
    )
    take_in([table], both[::order])
    assert standing(ledger) == by_case(truth)


def test_an_unchanged_file_never_undoes_a_correction(take_in, ledger, month, tmp_path):
    table, truth = month(1)
    first = saved(truth.assign(status="tow", checked_by="first shift"), tmp_path / "first.csv")
    take_in([table], [first])
    ledger.add_outcomes(truth, given_by="second shift")
    take_in([table], [first])
    assert standing(ledger) == by_case(truth)
    people = query(ledger, "SELECT given_by FROM outcomes")["given_by"].value_counts()
    assert people.to_dict() == {
        "first shift": 200,
        "second shift": (truth["status"] != "tow").sum(),
    }


@pytest.mark.parametrize("order", [1, -1])
def test_a_copy_that_was_filled_in_gives_its_outcomes(take_in, ledger, month, order):
    table, truth = month(1)
    assert take_in([table, table.assign(status=truth["status"])][::order]).rows == 200
    assert standing(ledger) == by_case(truth)


def third_row(column, cell):
    return lambda table: table.assign(**{column: table[column].mask(table.index == 2, cell)})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (third_row("status", "pending"), r"no known class: line 4 \('pending'\)"),
        (third_row("status", "fixd"), r"line 4 \('fixd'\)\. Did you mean 'fixed'"),
        (third_row("case", "c1-2"), r"no decision in the ledger: line 4 \('c1-2'\)"),
        (third_row("case", ""), r"no decision in the ledger: line 4"),
        (third_row("case", "4.00012E+15"), r"rounded the ids in 'case'.*: line 4"),
        (lambda truth: truth.assign(checked_at="soon"), "'checked_at': line 2 .* and 195 more"),
        (lambda truth: truth[["status"]], "no column 'case'"),
        (lambda truth: truth.rename(columns={"status": "result"}), "no column 'status'"),
    ],
)
def test_outcomes_that_cannot_be_matched_are_refused_with_their_lines(
    take_in, ledger, month, tmp_path, change, message
):
    table, truth = month(1)
    files = saved(truth, tmp_path / "good.csv"), saved(change(truth), tmp_path / "bad.csv")
    with pytest.raises(InputError, match=rf"bad\.csv': .*{message}"):
        take_in([table], files)
    assert query(ledger, STANDING).empty


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.drop(columns="accepted"), "lost the column 'accepted'"),
        (lambda table: table.drop(columns="spot_check"), "lost the column 'spot_check'"),
        (third_row("prediction", ""), "nothing in 'prediction': line 4"),
        (third_row("prediction", "towed"), "no class of the model: line 4"),
        (third_row("decided_at", "soon"), "in order by 'decided_at': line 4"),
        (lambda table: table.drop(columns="model_id").assign(accepted=True), "no model_id"),
    ],
)
def test_a_decided_file_that_was_damaged_is_refused(take_in, month, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        take_in([saved(change(month(1)[0]), tmp_path / "decided.csv")])


@pytest.mark.parametrize("column", ["reason", "reason_code", "reliability", "p_tow", "model_id"])
def test_a_column_that_bears_on_no_verdict_may_be_deleted(certified, month, column):
    table, truth = month(1)
    whole = certified.audit(table, truth["status"])
    assert certified.audit(table.drop(columns=column), truth["status"]).claims == whole.claims


def test_ids_that_restart_each_month_hide_no_case_and_place_no_outcome(take_in, month):
    (first, truth), (second, later) = month(1), month(2)
    second["case"] = first["case"]
    with pytest.raises(InputError, match="several different cases"):
        take_in([first, second], [truth])
    found = take_in([first.assign(status=truth["status"]), second.assign(status=later["status"])])
    assert found.claims[0]["rows"] == first["spot_check"].sum() + second["spot_check"].sum()


def test_outcomes_need_something_to_join_by(take_in, month):
    table, truth = month(1)
    with pytest.raises(InputError, match="--id"):
        take_in([table], [truth], id=None)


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
def test_dates_are_read_as_they_were_saved(take_in, ledger, month, times, column):
    take_in([month(1, 3)[0].drop(columns="decided_at").assign(**{column: times})], time="day")
    found = query(ledger, "SELECT decided_at, position FROM decisions ORDER BY number")
    if (column, times[0]) == ("day", "46083"):  # which may as well count weeks
        assert np.argsort(found["position"]).tolist() == [1, 0, 2]
    else:
        assert pd.to_datetime(found["decided_at"]).dt.day.tolist() == [2, 1, 14]

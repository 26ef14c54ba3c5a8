"""Labelling with a function that answers. All data is synthetic."""

import numpy as np
import pandas as pd
import pytest
from in_service import wide
from running import query

import demur
from demur.errors import InputError


class Person:
    def __init__(self, truth, fails_at=None):
        self.truth = truth
        self.fails_at = fails_at
        self.calls = []

    def __call__(self, rows):
        if len(self.calls) == self.fails_at:
            raise TimeoutError
        self.calls.append(rows.index)
        return self.truth.loc[rows.index]

    @property
    def asked(self):
        return pd.Index(np.concatenate(self.calls))


def cases(rows=1500, seed=0):
    X, y = wide(rows, seed, columns=3, noise=0.2)
    names = [f"case {n}" for n in range(rows)]
    return X.set_axis(names), y.set_axis(names)


def answered(rows=2000, seed=0, classes=4):
    """A source whose answers are right as often as it says."""
    random = np.random.default_rng(seed)
    y = pd.Series(random.integers(classes, size=rows))
    sure = random.beta(5, 1, rows).round(2)
    return pd.DataFrame(
        {"answer": y.where(random.random(rows) < sure, (y + 1) % classes), "confidence": sure}
    ), y


GIVEN = {"given": ["answer", "confidence"]}


def test_every_row_gets_a_label_and_few_are_read():
    X, y = cases()
    result = demur.label(X, person := Person(y), accuracy=0.95)
    assert result.labels.index.equals(X.index)
    assert person.asked.is_unique
    assert set(person.asked) == set(X.index[result.checked])
    assert result.labels[result.checked].equals(y[result.checked])
    assert (result.labels == y).mean() >= 0.95
    assert result.certificate["read"] == len(person.asked) < 0.3 * len(X)
    assert set(result.labelled_by[~result.checked]) == {"(model)"}
    assert str(result).startswith("The table is labelled as promised")
    assert demur.label(X, Person(y), accuracy=0.95).checked.equals(result.checked)


def test_given_answers_keep_their_type_and_their_giver():
    X, y = answered()
    result = demur.label(X, person := Person(y), **GIVEN)
    assert result.labels.equals(X["answer"].mask(result.checked, y))
    assert set(result.labelled_by[~result.checked]) == {"(given)"}
    assert len(person.asked) == result.checked.sum() < 0.7 * len(X)


def test_features_can_overrule_a_poor_source():
    X, y = cases()
    X["answer"] = y.mask(np.arange(len(y)) % 3 == 0, "p")
    result = demur.label(X, Person(y), given="answer")
    assert (result.labels == y).mean() >= 0.95
    assert result.checked.mean() < 0.45
    assert {"(model)", "(given)"} < set(result.labelled_by)


def test_a_table_of_one_class_is_not_read_to_its_end():
    X, y = cases()
    result = demur.label(X, Person(y.str.replace("n", "p")))
    assert (set(result.labels), result.checked.mean() < 0.25) == ({"p"}, True)


def test_labels_that_are_there_stay_and_are_not_asked():
    X, y = cases()
    known = y.where(np.arange(len(y)) < 300)
    result = demur.label(X, person := Person(y), y=known)
    assert not set(person.asked) & set(X.index[:300])
    assert set(result.labelled_by[:300]) == {"(table)"}
    assert result.checked[:300].all()


def test_a_fresh_start_from_earlier_labels_has_fresh_draws():
    X, y = answered()
    first = demur.label(X, Person(y), **GIVEN)
    again = demur.label(X, Person(y), y=y.where(first.fair_sample), **GIVEN).certificate
    assert again["drawn"] == pytest.approx(again["rate"] * (~first.fair_sample).sum(), rel=0.3)


def test_copies_are_asked_once_and_count_as_often_as_they_occur():
    X, y = cases(600)
    copies = np.arange(600).repeat(np.arange(600) % 5 + 1)
    X = X.iloc[copies].reset_index(drop=True).assign(ticket=range(len(copies)))
    y = y.iloc[copies].reset_index(drop=True)
    result = demur.label(X, person := Person(y), id="ticket")
    assert pd.Index(copies[person.asked]).is_unique
    assert result.checked.sum() == np.isin(copies, copies[person.asked]).sum()
    assert (result.certificate["rows"], result.certificate["records"]) == (1800, 600)
    assert "Identical rows have the same label." in result.certificate["assumes"]


def test_cases_that_only_look_alike_are_not_copies():
    random = np.random.default_rng(0)
    level = random.integers(30, size=2000)
    X = pd.DataFrame({"make": level, "model": level * 3 + random.integers(3, size=2000)})
    X = X.map("type {}".format).assign(year=random.integers(2015, 2020, 2000))
    y = pd.Series((level % 2 == 0) ^ (random.random(2000) < 0.15))
    result = demur.label(X, Person(y), accuracy=0.9)
    assert result.certificate["records"] == 2000
    assert result.labels.dtype == bool


def test_screening_reads_each_row_that_it_finds():
    random = np.random.default_rng(0)
    y = pd.Series(random.random(2500) < 0.06)
    words = random.choice([f"word{n}" for n in range(300)], (2500, 8))
    words[y, :2] = random.choice(["trial", "dose", "placebo"], (y.sum(), 2))
    result = demur.label(list(map(" ".join, words)), Person(y), most_missed={True: 0.05})
    assert result.labels[y].mean() >= 0.95
    assert result.checked[result.labels].all()
    assert result.checked.mean() < 0.55
    assert "Nothing is promised of the other labels." in str(result)


def test_a_class_that_turns_up_in_the_proof_is_an_error():
    X, y = answered()
    person = Person(y)

    def ask(rows):
        return (
            person(rows)
            .astype(object)
            .mask(rows["confidence"].gt(0.9) & (len(person.calls) > 1), "new")
        )

    result = demur.label(X, ask, **GIVEN)
    assert (result.labels == "new").sum() > 0.7 * (X["confidence"] > 0.9).sum()


def test_rows_on_which_nobody_can_tell_count_as_wrong():
    X, y = answered()
    result = demur.label(X, Person(y.where(y.index % 5 > 0)), **GIVEN)
    (claim,) = result.certificate["claims"]
    assert (result.certificate["finished"], claim["certified"]) == (True, False)
    assert claim["supported"] == pytest.approx(0.8)
    assert result.labels.notna().all()


@pytest.mark.parametrize("fails_at", [1, 3])
def test_if_ask_fails_no_answer_is_lost(location, fails_at):
    X, y = answered()
    with pytest.raises(TimeoutError, match="answers so far are kept") as failure:
        demur.label(X, first := Person(y, fails_at), ledger=location, **GIVEN)
    so_far = failure.value.labelling
    assert set(X.index[so_far.checked]) == set(first.asked)
    assert not so_far.certificate["certified"]
    assert so_far.checked.mean() <= so_far.certificate["claims"][0]["supported"] < 0.95
    result = demur.label(X, second := Person(y), ledger=location, **GIVEN)
    assert not set(first.asked) & set(second.asked)
    assert result.labels.equals(demur.label(X, Person(y), **GIVEN).labels)
    with demur.Ledger(location) as ledger:
        assert len(query(ledger, "SELECT * FROM outcomes")) == result.checked.sum()


def test_without_a_ledger_the_error_names_one(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    X, y = answered()
    demur.label(X, Person(y), **GIVEN)
    assert not list(tmp_path.iterdir())
    with pytest.raises(InputError, match="one class for each") as failure:
        demur.label(X, lambda rows: ["too few"], **GIVEN)
    assert str(next(tmp_path.glob("*/*.db"))) in failure.value.__notes__[0]


def test_neither_the_table_nor_the_promise_may_change_on_the_way(tmp_path, certified):
    X, y = answered()
    same = {"ledger": tmp_path / "work.db", **GIVEN}
    demur.label(X, Person(y), **same)
    with pytest.raises(InputError, match=r"begun with accuracy 0\.95"):
        demur.label(X, Person(y), accuracy=0.9, **same)
    with pytest.raises(InputError, match="another table"):
        demur.label(X[::-1], Person(y), **same)
    with demur.Ledger(same["ledger"]) as ledger:
        with pytest.raises(InputError, match="a labelling"):
            ledger.promote(certified)
        with pytest.raises(InputError, match="needs its cells"):
            ledger.erase(before="2999-01-01")


@pytest.mark.parametrize(
    ("rows", "settings", "message"),
    [
        (30, {}, "too small to save any work"),
        (300, {"accuracy": 0.999}, "too small to save any work"),
        (500, {"accuracy": 1}, "above 0 and below 1"),
        (500, {"most_missed": {"pp": 0.1}, "classes": ["p", "n"]}, "Did you mean 'p'"),
        (500, {"given": "x0"}, "do not show the classes"),
        (500, {"y": ["p", "n"] * 250}, "has a label already"),
        (500, {"y": ["p"]}, "y has 1 labels"),
    ],
)
def test_what_cannot_work_is_refused_before_anyone_is_asked(rows, settings, message):
    with pytest.raises(InputError, match=message):
        demur.label(cases(rows)[0], Person(None, fails_at=0), **settings)

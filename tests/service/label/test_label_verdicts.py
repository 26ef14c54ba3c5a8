"""People give verdicts on a table of free-form answers. All data is synthetic."""

import pytest
from replies import ASKED, FLAGS, ODD, replies

from demur import label, read_table
from demur.errors import InputError


@pytest.mark.parametrize("words", [(True, False), ("Yes", "No")])
def test_only_a_person_calls_an_answer_wrong(words):
    """A model soon learns that the answers on one topic are all wrong."""
    X, is_right = replies(800, seed=0)
    truth = is_right.map(dict(zip((True, False), words, strict=True)))
    result = label(X, lambda rows: truth[rows.index], 0.9, **ASKED)
    assert result.certificate["certified"]
    assert set(result.labels[~result.checked]) == {words[0]}
    assert set(result.labelled_by[~result.checked]) == {"(given)"}
    assert result.labels[result.checked].tolist() == truth[result.checked].tolist()
    assert result.checked.mean() < 0.8


def test_an_empty_answer_is_read_even_where_the_promise_could_bear_it():
    X, _ = replies(1000, seed=0)
    result = label(X.drop(columns="topic"), lambda rows: rows["answer"] != "", 0.9, **ASKED)
    assert result.labels.tolist() == (X["answer"] != "").tolist()
    assert result.checked.mean() < 0.25


def test_a_third_verdict_and_a_class_are_refused(tmp_path):
    X, _ = replies(500, seed=0)
    with pytest.raises(InputError, match="'partly', which is neither"):
        label(X, lambda rows: ["partly"] * len(rows), ledger=tmp_path / "a.db", **ASKED)
    with pytest.raises(InputError, match="no other classes"):
        label(X, len, classes=["partly"], **ASKED)


def test_sheets_show_the_answer_and_the_labels_are_written_as_people_wrote_them(demur, tmp_path):
    X, is_right = replies(800, seed=0)
    X.drop(columns="topic").to_csv(table := tmp_path / "answers.csv", index_label="case")
    sheet = tmp_path / "sheet.xlsx"
    output = tmp_path / "checked.csv"
    flags = "--id", "case", "--accuracy", 0.85, "--review", sheet, "--output", output
    while (status := demur("label", table, *FLAGS, *flags)[0]) == 3:
        rows = read_table(sheet)
        assert list(rows) == ["correct", "case", "answer", "decision_id"]
        rows["correct"] = rows["case"].astype(int).map(is_right).map({True: "yes", False: "no"})
        rows.to_excel(sheet, index=False, engine="xlsxwriter")
    assert status == 0
    checked = read_table(output)
    assert (checked["correct"] == is_right.map({True: "yes", False: "no"})).mean() >= 0.85
    assert checked["demur_labelled_by"][ODD.index("")] != "(given)"

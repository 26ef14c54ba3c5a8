import numpy as np
import pandas as pd

from demur.methods.compare.evaluation import PooledAnswers, evaluate, settings_table
from demur.methods.select.paired import with_ties
from demur.reports.pages.analysis_sections import compare_section

ROWS = 1000


def compared(seed, majority=0.5, **accuracies):
    """Synthetic methods whose reliability is their chance of being right."""
    random = np.random.default_rng(seed)
    truth, answers = (random.random(ROWS) > majority).astype(int), {}
    for name, accuracy in accuracies.items():
        chances = random.uniform(accuracy - 0.1, accuracy + 0.1, ROWS)
        correct, p_values = random.random(ROWS) < chances, random.random((ROWS, 2))
        answers[name] = PooledAnswers(["a", "b"], truth, correct, chances, p_values, truth)
    tables = evaluate(answers, None)
    return compare_section(tables["summary"], tables["pairs"], settings_table({}), [])


def test_equal_methods_are_seldom_given_a_winner():
    winners = [compared(seed, nb=0.8, nn=0.8, c45=0.8).best for seed in range(40)]
    assert sum(map(bool, winners)) <= 2


def test_a_tie_names_those_in_it_and_a_clear_lead_wins():
    tie = compared(0, nb=0.85, nn=0.85, c45=0.6)
    assert " tie " in tie.answer
    assert {row[0]: row[3] for row in tie.rows[1:]} == {"nb": "tied", "nn": "tied", "c45": "behind"}
    win = compared(0, nb=0.85, nn=0.6)
    assert "on 1,000 tested rows, nb knows best" in win.answer
    assert "majority" not in win.answer


def test_a_method_that_does_not_beat_the_majority_rule_is_called_so():
    section = compared(0, majority=0.85, nb=0.85, nn=0.6)
    assert "None is clearly more accurate than the majority rule" in section.answer
    assert section.rows[1][3] == "best, as majority rule"


def test_more_runs_on_the_same_rows_do_not_break_a_tie_between_designs():
    errors = {"a": [20, 22, 18, 21, 19], "b": [22, 21, 21, 23, 18], "c": [45, 47, 44, 48, 46]}
    folds = pd.DataFrame(
        {"run": run, "design": design, "fold": fold, "errors": count}
        for run in range(100)
        for design, counts in errors.items()
        for fold, count in enumerate(counts)
    ).assign(rows=100, majority_errors=47)
    summary = pd.DataFrame({"design": list(errors), "outer_error": [0.2, 0.21, 0.46]})
    summary = with_ties(summary, folds)
    assert summary["tied"].tolist() == summary["beats_majority"].tolist() == [True, True, False]

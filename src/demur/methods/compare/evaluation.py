"""This stage turns the scores of all folds, pooled, into the tables behind every figure."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats, Ints
from demur.catalogue import Kind, Method
from demur.methods.compare.artefacts import SETTINGS_COLUMNS, Artefacts, joined, p_columns
from demur.methods.compare.pairs import pairs_table
from demur.rejection.metrics import augrc, augrc_influence, level_among, margin_of_error
from demur.rejection.risk_coverage import aurc, excess_aurc, failure_auroc, risk_at
from demur.rejection.sweeps import (
    all_thresholds,
    faultless_rejection,
    faultless_threshold,
    spaced_thresholds,
    sweep,
)
from demur.rejection.validity import SIGNIFICANCES, observed_error, p_of_truth
from demur.settings.lineup import baseline_of, methods_named
from demur.tables.dataset import Dataset

COVERAGES = (50, 80, 90, 95)
"""These are the percentages of accepted rows at which the summary gives the risk."""
_BINS = 10
_MOST_CELLS_OF_A_FULL_SWEEP = 100_000
_STEPS_OF_A_THINNED_SWEEP = 1000


@dataclass(frozen=True)
class PooledAnswers:
    """These are one method's answers on all tested rows."""

    classes: Sequence[str]
    truth: Ints
    correct: Bools
    reliability: Floats
    p_values: Floats
    """These are of the classes, or for MCT of the base's being correct and incorrect. A
    method without p-values has no column here."""
    true_hypothesis: Ints

    @classmethod
    def of(cls, method: Method, scores: pd.DataFrame, classes: Sequence[str]) -> "PooledAnswers":
        truth = pd.Index(classes).get_indexer(scores["truth"])
        correct = (scores["prediction"] == scores["truth"]).to_numpy()
        hypothesis = np.where(correct, 0, 1) if method.kind == Kind.MCT else truth
        reliability = scores["reliability"].to_numpy()
        p_values = p_columns(scores).to_numpy()
        return cls(classes, truth, correct, reliability, p_values, hypothesis)

    @property
    def p_true(self) -> Floats:
        return p_of_truth(self.p_values, self.true_hypothesis)

    @cached_property
    def rows_by_class(self) -> dict[str, Ints]:
        return {name: np.flatnonzero(self.truth == code) for code, name in enumerate(self.classes)}

    @cached_property
    def by_class(self) -> dict[str, tuple[Floats, Bools]]:
        rows = self.rows_by_class
        return {name: (self.reliability[rows[name]], self.correct[rows[name]]) for name in rows}


def evaluate(
    answers: Mapping[str, PooledAnswers],
    groups: Ints | None,
    bases: Collection[str] = (),
    pairs: Iterable[Sequence[str]] = (),
) -> Artefacts:
    """Give the result tables of methods that answered the same rows.

    A Mondrian method is there for its validity, and is not ranked.
    """
    methods = methods_named(answers, bases)
    bases = [method for method in answers if methods[method].kind == Kind.BASE]
    with_p_values = [m for m in answers if m not in bases and answers[m].p_values.size]
    ranked = {method: answers[method] for method in answers if not methods[method].mondrian_of}
    errors = [calibration_error(answers[base].reliability, answers[base].correct) for base in bases]
    intervals = _augrc_intervals(ranked, methods, groups)
    with_baselines = intervals[["method", "baseline"]].dropna().to_numpy().tolist()
    rows = {method: (each.reliability, each.correct) for method, each in answers.items()}
    return {
        "sweeps": _by_method({method: sweep_table(ranked[method]) for method in ranked}),
        "summary": _by_method({m: _summary(ranked[m]) for m in ranked}).join(_ties(ranked, groups)),
        "validity": _by_method({method: _validity(answers[method]) for method in with_p_values}),
        "augrc": intervals,
        "pairs": pairs_table([*with_baselines, *pairs], rows, groups),
        "calibration": pd.DataFrame({"method": bases, "calibration_error": errors}),
    }


def groups_of(scores: pd.DataFrame, cases: Dataset) -> Ints | None:
    groups = cases.labels.groups
    return None if groups is None else groups[pd.Index(cases.rows).get_indexer(scores["row"])]


def settings_table(settings: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return _by_method(settings).reindex(columns=["method", *SETTINGS_COLUMNS])


def cpu_table(methods: Mapping[str, Method], jobs: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Give the CPU seconds of each method's own jobs, and their total with those of its bases."""
    own = {name: jobs[name]["seconds"].sum(skipna=False) for name in methods}
    rows = [
        (name, own[name], own[name] + sum(own[base.name] for base in method.members))
        for name, method in methods.items()
    ]
    return pd.DataFrame(rows, columns=["method", "seconds", "total_seconds"]).round(3)


def best_possible(truth: pd.Series, probabilities: pd.DataFrame) -> pd.DataFrame:
    """Give the sweep of a classifier that knows the true class probabilities."""
    classes = sorted(probabilities)
    values = probabilities[sorted(probabilities)].to_numpy()
    y = pd.Index(classes).get_indexer(truth)
    correct = values.argmax(axis=1) == y
    return sweep_table(PooledAnswers(classes, y, correct, values.max(axis=1), values, y))


def calibration_error(top_probability: Floats, correct: Bools) -> float:
    """Give the mean gap between top probability and accuracy, in ten about equally full bins (ECE).

    >>> calibration_error(np.array([0.5, 0.5, 1.0, 1.0]), np.array([True, False, True, False]))
    0.25
    """
    edges = np.quantile(top_probability, np.arange(1, _BINS) / _BINS)
    gaps = np.bincount(np.searchsorted(edges, top_probability), top_probability - correct)
    return float(np.abs(gaps).sum() / len(correct))


def sweep_table(answers: PooledAnswers) -> pd.DataFrame:
    thresholds = _thresholds(answers)
    overall = sweep(answers.reliability, answers.correct, thresholds)
    by_class = {name: sweep(*rows, thresholds) for name, rows in answers.by_class.items()}
    return pd.DataFrame(
        {"threshold": thresholds, **overall._asdict()}
        | {f"rejection_{name}": rates.rejection for name, rates in by_class.items()}
        | {f"tpr_{name}": rates.accuracy for name, rates in by_class.items()}
    )


def _thresholds(answers: PooledAnswers) -> Floats:
    """Give all of them, or where that is too many, evenly spaced ones and those that Table 1
    reads."""
    every = all_thresholds(answers.reliability)
    if len(every) * (4 + 2 * len(answers.classes)) <= _MOST_CELLS_OF_A_FULL_SWEEP:
        return every
    faultless = [faultless_threshold(*rows) for rows in answers.by_class.values()]
    spaced = spaced_thresholds(answers.reliability, _STEPS_OF_A_THINNED_SWEEP)
    return np.union1d(spaced, np.intersect1d(faultless, every))


def _summary(answers: PooledAnswers) -> pd.DataFrame:
    ranked = answers.reliability, answers.correct
    risks = risk_at(*ranked, np.array(COVERAGES) / 100)
    overall = {
        "accuracy": answers.correct.mean(),
        "augrc": augrc(*ranked),
        "aurc": aurc(*ranked),
        "excess_aurc": excess_aurc(*ranked),
        "auroc": failure_auroc(*ranked),
        **{f"risk_at_{coverage}": risk for coverage, risk in zip(COVERAGES, risks, strict=True)},
        "R": faultless_rejection(*ranked),
    }
    by_class = {f"R_{name}": faultless_rejection(*rows) for name, rows in answers.by_class.items()}
    return pd.DataFrame([overall | by_class])


def _ties(answers: Mapping[str, PooledAnswers], groups: Ints | None) -> pd.DataFrame:
    """Tell whether paired intervals tell each method from the best one, and from the majority
    rule."""
    ranked = [(each.reliability, each.correct) for each in answers.values()]
    values = [augrc(*each) for each in ranked]
    level = level_among(len(answers))
    best = augrc_influence(*ranked[np.argmin(values)])
    truth = next(iter(answers.values())).truth
    is_majority = truth == np.bincount(truth).argmax()

    def row(value: float, reliability: Floats, correct: Bools) -> dict[str, object]:
        margin = margin_of_error(augrc_influence(reliability, correct) - best, groups, level)
        gains = correct - is_majority.astype(float)
        return {
            "tied": not value - min(values) > margin,
            "beats_majority": gains.mean() > margin_of_error(gains - gains.mean(), groups, level),
            "majority_accuracy": is_majority.mean(),
            "tested_rows": len(truth),
        }

    return pd.DataFrame(row(value, *each) for value, each in zip(values, ranked, strict=True))


def _validity(answers: PooledAnswers) -> pd.DataFrame:
    p_true = answers.p_true
    classes = answers.rows_by_class.items()
    set_size = answers.p_values.shape[1] * (1 - observed_error(answers.p_values.ravel()))
    return pd.DataFrame(
        {"significance": SIGNIFICANCES, "set_size": set_size, "error": observed_error(p_true)}
        | {f"error_{name}": observed_error(p_true[rows]) for name, rows in classes}
    )


def _augrc_intervals(
    answers: Mapping[str, PooledAnswers], methods: Mapping[str, Method], groups: Ints | None
) -> pd.DataFrame:
    value = {method: augrc(a.reliability, a.correct) for method, a in answers.items()}
    influence = {method: augrc_influence(a.reliability, a.correct) for method, a in answers.items()}

    def with_interval(name: str, estimate: float, influence: Floats) -> dict[str, float]:
        margin = margin_of_error(influence, groups)
        return {name: estimate, f"{name}_low": estimate - margin, f"{name}_high": estimate + margin}

    def row(method: str) -> dict[str, object]:
        baseline = baseline_of(methods[method], value)
        own = with_interval("augrc", value[method], influence[method])
        paired = with_interval(
            "difference",
            value[method] - value[baseline] if baseline else np.nan,
            influence[method] - influence[baseline or method],
        )
        return {"method": method, **own, "baseline": baseline, **paired}

    return pd.DataFrame(map(row, answers))


def _by_method(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return joined(
        pd.DataFrame({"method": method}, index=table.index).join(table)
        for method, table in tables.items()
    )

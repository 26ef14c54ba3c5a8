"""Slices of the evidence show where accepted rows fall short, and where most are deferred."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import floor, log10

import numpy as np

from demur._core.arrays import Bools, Floats, Ints
from demur.evidence.claims import Claim
from demur.evidence.evidence import Evidence
from demur.model.certificate import Row
from demur.model.tally import ClassName
from demur.rejection.certificate import p_value, passes
from demur.tables.encoding.encoded import Encoded
from demur.tables.encoding.encoder import Categories
from demur.tables.preprocessor import Preprocessor

FALSE_ALARM_RATE = 0.05  # for all slices together
_FEWEST_ROWS = 30
_LEAST_SHARE = 0.02  # of a large slice
_CLEARLY = 1.1  # times the allowed errors: on enough rows, any excess would be significant
_NOTABLY = 1.25  # times the usual share of deferrals
_CUTS = [0.1, 0.3, 0.5, 0.7, 0.9]
_MOST_VALUES = 30  # up to which numbers may be codes
_MOST_TRAITS = 6


@dataclass(frozen=True)
class Slicing:
    """This holds one column's slices, each a run of neighbouring bins. None depends on outcomes."""

    column: str | None
    """This is None for the model's answer."""
    bins: Ints
    """Each row has a bin. The last bin holds the rows that are in no slice."""
    runs: Ints
    """For each slice, this holds its first bin and the one after its last."""
    words: list[str]

    @classmethod
    def by_value(cls, column: str | None, bins: Ints, words: list[str]) -> "Slicing":
        return cls(column, bins, np.add.outer(np.arange(len(words)), [0, 1]), words)

    def count(self, rows: Bools) -> Ints:
        below = np.bincount(self.bins[rows] + 1, minlength=self.runs.max() + 1).cumsum()
        return below[self.runs[:, 1]] - below[self.runs[:, 0]]

    def large(self, rows: Bools) -> Bools:
        counts = self.count(rows)
        return (counts >= max(_FEWEST_ROWS, _LEAST_SHARE * rows.sum())) & (counts < rows.sum())

    def rows(self, place: int) -> Bools:
        return (self.runs[place, 0] <= self.bins) & (self.bins < self.runs[place, 1])

    def described(self, place: int) -> Row:
        is_range = self.words[place].startswith(("at most", "above"))
        return {"column": self.column, "value": self.words[place], "is_range": is_range}


def slicings_of(data: Encoded, preprocessor: Preprocessor) -> Iterator[Slicing]:
    """Slice by categories and numbers. Only categories that the model stores are named."""
    names = preprocessor.schema.features
    for column in np.flatnonzero(~data.prescaled):
        feature = data.source[column]
        name = names[feature]
        part = preprocessor.encoder.parts[feature]
        if isinstance(part, Categories):
            levels = [*map(repr, part.levels)] or [""]
            yield Slicing.by_value(name, data.slots(column), ["rare or new", *levels, "empty"])
        else:
            yield from _of_numbers(name, data.values[:, column].copy())


def _of_numbers(name: str, values: Floats) -> Iterator[Slicing]:
    is_empty = np.isnan(values)
    known = values[~is_empty]
    distinct = np.unique(known)
    named = distinct if len(distinct) <= _MOST_VALUES else distinct[:0]
    if len(named) or is_empty.any():
        bins = np.searchsorted(named, values) if len(named) else 1 - is_empty
        yield Slicing.by_value(name, bins, [*(f"{value:.12g}" for value in named), "empty"])
    if len(distinct) > 3:
        cuts = np.quantile(known, _CUTS, method="lower")
        spread = cuts[-1] - cuts[0] or distinct[-1] - distinct[0]
        cuts = np.unique(cuts.round(2 - floor(log10(spread)))) + 0.0  # without a negative zero
        above = ["", *(f"above {cut:.12g}" for cut in cuts)]
        at_most = ["", *(f"at most {cut:.12g}" for cut in cuts), ""]
        runs = [run for run in combinations(range(len(cuts) + 2), 2) if run != (0, len(cuts) + 1)]
        words = [" and ".join(filter(None, (above[low], at_most[high]))) for low, high in runs]
        yield Slicing(name, np.searchsorted(cuts, values) + is_empty, np.array(runs), words)


def weak_slices(
    slicings: Sequence[Slicing], evidence: Evidence, accepted: Bools, accuracies: dict[int, float]
) -> tuple[list[Row], int]:
    """Large slices whose accepted rows refute their target, clearest first; and the tests made.

    Answers that share a target are counted together. Bonferroni's correction covers all tests.
    """
    evidence, reading = (
        replace(evidence, segments=evidence.segments * 0),
        evidence.by_case(accepted),
    )
    suspects = []
    tests = 0
    for target in dict.fromkeys(accuracies.values()):
        claim = Claim(target, tuple(code for code, own in accuracies.items() if own == target))
        counted, wrong = (flags & reading.rows for flags in evidence.counted(claim, accepted))
        for slicing in slicings:
            large, sizes, errors = slicing.large(counted), *map(slicing.count, (counted, wrong))
            tests += int(large.sum())
            is_suspect = large & (errors > _CLEARLY * (1 - target) * sizes)
            for place in np.flatnonzero(is_suspect).tolist():
                counts = int(sizes[place]), int(sizes[place] - errors[place])
                chance = float(p_value(*counts, 1 - target))
                suspects.append((chance, claim, slicing, place, counts))
    level = FALSE_ALARM_RATE / max(tests, 1)
    found = dict[object, Row]()
    for chance, claim, slicing, place, (rows, right) in sorted(suspects, key=lambda s: s[0]):
        where = slicing.described(place)
        key = claim, slicing.column, where["is_range"] or place  # ranges overlap: keep the clearest
        if chance > level or key in found:
            continue
        if evidence.refutes(claim, accepted & slicing.rows(place), level):
            found[key] = where | {"accepted": rows, "right": right, "target": claim.accuracy}
    return list(found.values()), tests


def deferred_traits(
    slicings: Sequence[Slicing], evidence: Evidence, accepted: Bools, classes: Sequence[ClassName]
) -> list[Row]:
    """The large slices that are deferred most clearly more often than usual, one for a column."""
    reading = evidence.by_case(accepted)
    deferred = reading.rows & ~accepted
    total = int(reading.rows.sum())
    if deferred.sum() in (0, total):
        return []
    answers = Slicing.by_value(None, evidence.prediction, [repr(str(name)) for name in classes])
    usual = deferred.sum() / total
    suspects = []
    tests = 0
    least = min(_NOTABLY * usual, (1 + usual) / 2)
    for slicing in (answers, *slicings):
        large = slicing.large(reading.rows)
        rows = slicing.count(reading.rows)
        hits = slicing.count(deferred)
        tests += int(large.sum())
        if len(places := np.flatnonzero(large & (hits >= least * rows))):
            excess = (hits - usual * rows)[places] / np.sqrt((rows * (total - rows))[places])
            suspects.append((excess.max(), slicing, int(places[excess.argmax()])))
    found = dict[str | None, Row]()
    for _, slicing, place in sorted(suspects, key=lambda suspect: -suspect[0]):
        inside = slicing.rows(place)
        counts = reading.effective(inside, inside & accepted)
        if passes(*counts, usual, FALSE_ALARM_RATE / tests):
            size, sent = reading.count(inside, inside & deferred)
            elsewhere = float((deferred.sum() - sent) / (total - size))
            figures = {"rows": size, "deferred": sent, "elsewhere": elsewhere}
            found.setdefault(slicing.column, slicing.described(place) | figures)
    return list(found.values())[:_MOST_TRAITS]

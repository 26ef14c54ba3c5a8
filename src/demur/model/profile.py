"""A model remembers its evidence column by column, to tell when new rows differ."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats, Ints
from demur._core.serialization import stored
from demur.model.familiarity import are_years
from demur.tables.encoding.encoded import UNSEEN, Encoded
from demur.tables.encoding.encoder import Categories
from demur.tables.parsing.schema import Schema
from demur.tables.preprocessor import Preprocessor

_CUTS = np.array([0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98])
_MOST_LEVELS = 20


@stored("profile", columns="q", values="q", counts="q")
@dataclass(frozen=True)
class Profile:
    """Yes-or-no questions about a row, and how many hold-out rows answered each with yes.

    A question asks whether a number is at most a value, a category is a code, or either is empty.
    """

    columns: Ints
    values: Floats
    counts: Ints
    rows: int
    accepted: int | None
    """This is None where the file does not hold it."""
    usual: Floats | None = None
    """For each question and last for the rows accepted, this holds the least and the greatest
    share that are no news although the evidence had another, or NaN."""

    def __post_init__(self) -> None:
        if self.usual is not None and self.usual.shape != (2, len(self.counts) + 1):
            raise ValueError("The usual shares are not those of these questions.")

    @classmethod
    def asking(cls, training: Encoded, schema: Schema) -> "Profile":
        """The questions come from training rows alone. Dates and years move by nature: none ask."""
        kinds = {column.name: column.kind for column in schema.columns}
        is_date = np.array([kinds[name] == "date" for name in schema.features])[training.source]
        asked = np.flatnonzero(~is_date & ~are_years(training))
        each = [_values_to_ask(training, int(column)) for column in asked]
        columns = asked.repeat(list(map(len, each)))
        values = np.concatenate([[], *each])
        return cls(columns, values, np.zeros(len(columns), np.int64), rows=0, accepted=0)

    def counting(self, rows: Encoded, accepted: Bools) -> "Profile":
        return replace(self, counts=self.yeses(rows), rows=len(rows), accepted=int(accepted.sum()))

    def cross_fitted(self, training: Encoded, new_levels: Floats) -> "Profile":
        """Mend a count of training rows, none of whose categories is new. `new_levels` is the share
        of rows with a new category, per feature, as cross-validation found it.
        """
        counts = self.counts.copy()
        asks = self.asks_for_new(training)
        counts[asks] = np.ceil(new_levels[training.source[self.columns[asks]]] * self.rows)
        return replace(self, counts=counts)

    @property
    def shares(self) -> Floats:
        """Give the share for each question, and last that of the rows accepted."""
        return np.append(self.counts, self.accepted or 0) / max(self.rows, 1)

    def allowing(self, shares: Floats) -> "Profile":
        """Add these rows of shares to the `usual` ones."""
        ranges = np.vstack([shares, *([] if self.usual is None else self.usual)])
        return replace(self, usual=np.stack([np.fmin.reduce(ranges), np.fmax.reduce(ranges)]))

    def leeway(self) -> Floats:
        """Tell how far the usual shares reach below and above those of the evidence."""
        usual = np.stack([self.shares] * 2) if self.usual is None else self.usual
        return np.fmax([self.shares - usual[0], usual[1] - self.shares], 0)

    def yeses(self, data: Encoded) -> Ints:
        counts = np.zeros(len(self.columns), np.int64)
        for column, places in self._places.items():
            own = np.sort(data.values[:, column])
            asked = self.values[places]  # gaps go last
            is_range = (data.levels[column] == 0) & ~np.isnan(asked)
            first = np.where(is_range, 0, np.searchsorted(own, asked))
            counts[places] = np.searchsorted(own, asked, side="right") - first
        return counts

    @cached_property
    def _places(self) -> dict[int, Ints]:
        """Give each column's questions."""
        return pd.Series(self.columns).groupby(self.columns).indices

    def asks_for_new(self, data: Encoded) -> Bools:
        """Tell which questions ask for a new category. Fewer new categories than before are no
        cause for alarm.
        """
        return data.categorical[self.columns] & (self.values == UNSEEN)

    def changes(self, data: Encoded, accepted: int) -> pd.DataFrame:
        """For each question and last for the rows accepted, give the shares `before` and `now`, the
        `change` that counts, and the `chance` of as large a one, corrected for their number.
        """
        before = np.append(self.counts, self.accepted or 0)
        now = np.append(self.yeses(data), 0 if self.accepted is None else accepted)
        chances = chance_of_difference(now, len(data), before, self.rows) * len(now)
        shares = {"before": before / self.rows, "now": now / len(data)}
        change = shares["now"] - shares["before"]
        change = np.where(np.append(self.asks_for_new(data), False), change, np.abs(change))
        return pd.DataFrame({**shares, "change": change, "chance": chances})

    def questions(self, data: Encoded, preprocessor: Preprocessor) -> list[tuple[str, str]]:
        """The column and rows that each is about, in words. `data` tells the columns' kinds."""

        def worded(column: int, value: float) -> str:
            if np.isnan(value):
                return "empty"
            if data.source[column] == len(preprocessor.schema.features):
                return f"at most {value:.0%} sure"
            part = preprocessor.encoder.parts[data.source[column]]
            if not isinstance(part, Categories):
                return "worded in one way" if data.prescaled[column] else f"at most {value:.6g}"
            return "a new category" if value == UNSEEN else repr(part.levels[int(value)])

        features = [*preprocessor.schema.features, *preprocessor.columns[-1:]]  # then any score
        names = [features[source] for source in data.source[self.columns]]
        return list(zip(names, map(worded, self.columns, self.values), strict=True))


def chance_of_difference(counts: Ints, rows: int, other_counts: Ints, other_rows: int) -> Floats:
    """Fisher's exact test, as twice the smaller tail."""
    from scipy.stats import hypergeom

    drawn = hypergeom(rows + other_rows, counts + other_counts, rows)
    return np.minimum(1, 2 * np.minimum(drawn.cdf(counts), drawn.sf(counts - 1)))


def _values_to_ask(training: Encoded, column: int) -> Floats:
    known = training.values[~np.isnan(training.values[:, column]), column]
    if not training.categorical[column]:
        return np.append(np.unique(np.quantile(known, _CUTS)) if len(known) else [], np.nan)
    counts = np.bincount(known[known != UNSEEN].astype(np.int64))
    return np.append(np.argsort(-counts, kind="stable")[:_MOST_LEVELS], [UNSEEN, np.nan])

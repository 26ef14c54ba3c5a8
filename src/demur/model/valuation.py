"""A valuation reads what each case is worth, and knows up to what value the promise holds."""

from dataclasses import dataclass, replace

import numpy as np

from demur._core.arrays import Bools, Floats, Ints
from demur._core.serialization import stored
from demur.errors import InputError, counted
from demur.model.reasons import Reasons
from demur.settings.table import FileSettings
from demur.tables.dataset import Dataset
from demur.tables.parsing.case import Rows
from demur.tables.parsing.conventions import Conventions, conventions_of
from demur.tables.parsing.kinds import Inference
from demur.tables.parsing.schema import Schema
from demur.tables.parsing.spelling import find_column, spelled


@stored("valuation")
@dataclass(frozen=True)
class Valuation:
    schema: Schema
    """This has the one column, as a number."""
    limits: tuple[float, ...] = ()
    """In each segment, cases of a higher value go to a person. The plan fixes these."""

    @classmethod
    def of(cls, cases: Dataset, asked: str, settings: FileSettings) -> "Valuation":
        name = find_column(asked, cases.roles, "value")
        if (role := cases.roles[name]) not in ("feature", "value"):
            raise InputError(f"{name!r} is the value, so it cannot also be {role!r}.")
        cells = cases.arriving[name]
        conventions = conventions_of(cases.cells, cases.conventions)
        inference = Inference(cells, settings, conventions)
        if np.isnan(inference.numbers.values).all() and not inference.numbers.ambiguous.any():
            raise InputError(f"The value column {name!r} holds no amounts, such as 1200.50.")
        return cls(Schema((replace(inference.column("number"), levels=()),)))

    @property
    def column(self) -> str:
        return self.schema.features[0]

    def read(
        self, cells: Rows, settings: FileSettings | None, conventions: Conventions | None
    ) -> Floats:
        """Give each row's value, or NaN where it is empty, unreadable or negative."""
        values = self.schema.parse(cells, settings, conventions).columns[self.column]
        return np.where(values >= 0, values, np.nan)

    def check(self, cases: Dataset, settings: FileSettings) -> None:
        """Raise unless every past case has a value."""
        values = self.read(cases.arriving, settings, cases.conventions)
        (faulty,) = np.isnan(values).nonzero()
        if len(faulty):
            cell = spelled(cases.arriving[self.column].iloc[faulty[0]]).strip()
            found = f"holds {cell[:40]!r}" if cell else "is empty"
            raise InputError(
                f"The value column {self.column!r} needs an amount of 0 or more in every row, in "
                f"one currency. In {counted(len(faulty), 'row')} it has none: data row "
                f"{cases.rows[faulty[0]] + 1:,} {found}. Correct those rows, or remove them."
            )
        if not values.any():
            raise InputError(f"The value column {self.column!r} is 0 in every row.")

    def exceeds(self, values: Floats, segments: Ints) -> Bools:
        return (values > np.take(self.limits, segments)) & (segments >= 0)

    def objecting(self, objections: Reasons, values: Floats, segments: Ints) -> Reasons:
        """Add a reason for each row that cannot be vouched for by its value."""
        is_unknown = np.isnan(values)
        objections = objections.add("no_value", is_unknown, [repr(self.column)] * is_unknown.sum())
        is_dear = self.exceeds(values, segments)
        limits = np.take(self.limits, segments[is_dear])
        details = (f"{self.column!r} is above {amount(limit)}" for limit in limits)
        return objections.add("high_value", is_dear, details)


def amount(value: float) -> str:
    """Write a value in full.

    >>> amount(1200.0), amount(0.25)
    ('1,200', '0.25')
    """
    return f"{value:,.15g}"

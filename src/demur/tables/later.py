"""Later sources are asked in order, for the cases that the first stage leaves open."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats, Ints
from demur.errors import InputError, listed
from demur.tables.dataset import Dataset
from demur.tables.frames import Layout
from demur.tables.given import Given, is_off_scale
from demur.tables.parsing.columns import Column
from demur.tables.parsing.schema import Schema
from demur.tables.parsing.spelling import Distinct, find_column


@dataclass(frozen=True)
class LaterAnswers:
    """Each array is rows × sources."""

    prediction: Ints
    scores: Floats
    """These run from 0 to 1, and are minus infinity where there is no usable answer."""
    is_unasked: Bools
    is_off_scale: Bools

    @classmethod
    def read(cls, sources: Sequence[Given], cells: pd.DataFrame) -> "LaterAnswers":
        """A source whose cells are all empty or absent has not been asked."""
        by_source = [_read(source, cells) for source in sources]
        return cls(*map(np.column_stack, zip(*by_source, strict=True)))


def later_sources(
    cases: Dataset, then: Sequence[Sequence[str]], rows: Ints | slice = slice(None)
) -> tuple[Given, ...]:
    """Describe each source from these rows of the cases."""
    cells = cases.cells.iloc[rows]
    sources = []
    for asked in then:
        names = [find_column(name, cases.roles, "then") for name in asked]
        own = cells[names]
        own = own[~_are_empty(own)]
        if own.empty:
            raise InputError(
                f"The later source {listed(names)} has no answer in the rows with a class. Ask it "
                "about all of those, so that Demur can tell when it is needed."
            )
        columns = Schema(tuple(Column(name, "given", "") for name in names))
        source = Given.of(own, columns, list(map(str, cases.classes)))
        assert source is not None
        sources.append(source)
    return tuple(sources)


def _read(source: Given, cells: pd.DataFrame) -> tuple[Ints, Floats, Bools, Bools]:
    layout = Layout.named(source.schema.features)
    if max(layout.positions(cells)) < 0:
        cells = pd.DataFrame("", cells.index, list(layout.names))
    given = source.read(cells)
    has_none = np.isnan(given[:, 0])
    scores = np.where(has_none, -np.inf, given.max(axis=1))
    is_unasked = has_none & _are_empty(layout.arranged(cells))
    return given.argmax(axis=1), scores, is_unasked, is_off_scale(given)


def _are_empty(cells: pd.DataFrame) -> Bools:
    columns = (Distinct.of(column) for _, column in cells.items())
    return np.all([distinct.gaps[distinct.codes] for distinct in columns], axis=0)

"""A dataset holds past cases: their features, their classes, and what ties them together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats, Ints
from demur.errors import InputError, counted, listed
from demur.settings.sources import Source
from demur.settings.table import TableSettings
from demur.tables.decided import Decided
from demur.tables.folds import Labels
from demur.tables.frames import without_sparse_rows
from demur.tables.io.raw import RawTable
from demur.tables.io.reading import read_cells
from demur.tables.io.writing import added_columns
from demur.tables.parsing.classes import find_classes, match_classes
from demur.tables.parsing.conventions import (
    Conventions,
    conventions_of,
)
from demur.tables.parsing.kinds import Inference
from demur.tables.parsing.schema import KIND_SETTINGS, Schema
from demur.tables.parsing.spelling import MISSING, as_text, find_column
from demur.tables.parsing.verdicts import VERDICT_HINT, VERDICTS, read_verdicts
from demur.tables.records import Records, name_hashes

_MOST_UNLABELLED = 20_000
_TIES = ("group", "time", "id")


@dataclass(frozen=True)
class Dataset:
    cells: pd.DataFrame
    """These are the candidate feature columns, not yet typed, of the rows that have a class."""
    labels: Labels
    traits: pd.DataFrame
    """This holds each case's `row` among the table's data rows, and its `sampled_share` (see
    `Decided`). Where the table names them, it also holds hashes of its `group` and `id`, and
    the `date` that is its time, and the cells of a `value` column that is no feature.
    """
    classes: tuple[Any, ...]
    unlabelled: pd.DataFrame
    """These are the cells of the rows without a class, or an even sample of them."""
    unlabelled_rows: int
    notices: tuple[str, ...] = ()
    roles: dict[str, str] = field(default_factory=dict)
    """Every column of the table has one: feature, target, ignored, value, then, group, time, id or
    output."""
    named_by_answers: Bools | None = None
    """Where a source's answers add to the classes, this marks those that would stay known
    without any one row, whatever the outcomes.
    """
    conventions: Conventions | None = None
    """These are the conventions of the whole table, if it did not come through an estimator."""
    real_names: dict[str, str] = field(default_factory=dict)
    """This has the column behind each name in the settings, which may be a number that counts
    columns other than features."""

    @classmethod
    def of(
        cls,
        cells: pd.DataFrame,
        labels: Labels,
        classes: Sequence[Any],
        roles: dict[str, str],
        names: Mapping[str, pd.Series],
        notices: list[str],
        sampled_share: Floats | None = None,
        awaited: Bools | np.bool_ = np.False_,
        conventions: Conventions | None = None,
    ) -> "Dataset":
        """`labels.y` is negative where a row has no class. `names` holds any `group` and `id`.

        `sampled_share` is for rows whose cells do not show it. The `awaited` rows should have had
        an outcome, and stay even without one.
        """
        hashes = {role: name_hashes(column) for role, column in names.items()}
        traits = pd.DataFrame({"row": np.arange(len(cells)), "sampled_share": 1.0, **hashes})
        for name in (name for name, role in roles.items() if role == "value"):
            traits["value"] = as_text(cells[name]).array
        own = cells[[name for name, role in roles.items() if role == "output"]]
        if decided := Decided.of(own, conventions):
            traits["sampled_share"] = decided.sampled_share
        unchecked = decided.unchecked if decided else np.zeros(len(cells), bool)
        if sampled_share is not None:
            traits["sampled_share"] = sampled_share
        kept = _usable_rows(labels, unchecked, notices) | awaited
        features = cells[[name for name, role in roles.items() if role == "feature"]]
        lacking = np.flatnonzero((labels.y < 0) & ~unchecked & ~awaited)
        unlabelled = features.iloc[lacking[:: len(lacking) // _MOST_UNLABELLED + 1]]
        whole = cls(
            features.reset_index(drop=True),
            labels,
            traits,
            tuple(classes),
            unlabelled.reset_index(drop=True),
            len(lacking),
            tuple(notices),
            roles,
            conventions=conventions,
        )
        return whole if kept.all() else whole.take(kept)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def rows(self) -> Ints:
        return self.traits["row"].to_numpy(copy=True)

    @property
    def arriving(self) -> pd.DataFrame:
        """Give all the cells that a model needs: the features, and any value beside them."""
        name = self.column("value")
        return self.cells if name is None else self.cells.join(self.traits["value"].rename(name))

    def column(self, role: str) -> str | None:
        """Give the column with this role, as the table names it."""
        return next((name for name, own in self.roles.items() if own == role), None)

    def with_later(self, names: Sequence[str], given: Sequence[str]) -> "Dataset":
        """Mark the columns of later sources. They stay among the cells, but are in no schema."""
        first = {self.real_names.get(name, name) for name in given}
        real = [find_column(name, self.roles, "then") for name in names]
        for name in real:
            role = "given" if name in first else self.roles[name]
            if role not in ("feature", "then"):
                raise InputError(f"{name!r} is under 'then', so it cannot also be {role!r}.")
            if real.count(name) > 1:
                raise InputError(f"'then' names the column {name!r} twice.")
        return replace(self, roles=self.roles | dict.fromkeys(real, "then"))

    def schema(self, settings: TableSettings, cells: pd.DataFrame | None = None) -> Schema:
        """Infer it from all cases, or from the `cells` of some."""
        kinds = {
            key: [self.real_names.get(name, name) for name in getattr(settings, key)]
            for key in KIND_SETTINGS
        }
        cells = without_sparse_rows(self.cells if cells is None else cells)
        cells = cells.drop(columns=[name for name, role in self.roles.items() if role == "then"])
        return Schema.infer(cells, settings.model_copy(update=kinds), self.conventions)

    def records(
        self, settings: TableSettings, schema: Schema | None = None, near_copies: bool = False
    ) -> Records:
        """`schema` is that of all cases, where it is at hand.

        With `near_copies` those are twins too, and an oversampled table is refused.
        """
        schema = schema or self.schema(settings)
        if near_copies:
            return Records.searched(
                self.cells, schema, settings, self.labels, self.rows, self.conventions
            )
        return Records.of(self.cells, schema, settings, self.labels.ties, self.conventions)

    def dated(self, dates: Floats | None) -> "Dataset":
        """`dates` are in seconds from 1970, for each of the table's data rows."""
        return (
            self
            if dates is None
            else replace(self, traits=self.traits.assign(date=dates[self.rows]))
        )

    def period(self, rows: Ints) -> tuple[str, str] | None:
        """Give the first day and the last of these cases, if their time is a date."""
        if "date" not in self.traits or not len(rows):
            return None
        days = self.traits["date"].to_numpy()[rows].astype("datetime64[s]").astype("datetime64[D]")
        return str(days.min()), str(days.max())

    def take(self, rows: Ints | Bools | slice) -> "Dataset":
        cells, traits = (t.iloc[rows].reset_index(drop=True) for t in (self.cells, self.traits))
        return replace(self, cells=cells, labels=self.labels.take(rows), traits=traits)


def load_dataset(
    settings: TableSettings, value: str | None = None, sources: Sequence[Source] = ()
) -> Dataset:
    """Read the `sources`, or else the files of the settings."""
    expected = [name for _, name in _named_columns(settings)]
    table = read_cells(sources or settings.data, settings, expected)
    return dataset_of(table, settings, value=value)


def dataset_of(
    table: RawTable | pd.DataFrame,
    settings: TableSettings,
    sampled_share: Floats | None = None,
    awaited: Bools | np.bool_ = np.False_,
    value: str | None = None,
) -> Dataset:
    """Give the cases of a table that is already read.

    `Dataset.of` tells of `sampled_share` and `awaited`. The column `value` is kept even if ignored.
    """
    table = RawTable.of(table)
    cells = table.cells.rename(columns=str)
    conventions = dict(conventions_of(cells, table.conventions))
    real = {name: find_column(name, cells, role) for role, name in _named_columns(settings)}
    target = real[settings.target]
    notices = list(table.notices)
    is_declared = target in map(real.get, settings.categorical) or cells[target].dtype == "category"
    if settings.verdict:
        classes: tuple[str, ...] = VERDICTS
        y = read_verdicts(cells[target])
    else:
        classes = find_classes(cells[target], is_declared, notices)
        y = match_classes(cells[target], classes)
    roles = _roles(cells, settings, real, classes, notices)
    if value is not None and roles[column := find_column(value, cells, "value")] == "ignored":
        roles[column] = "value"
    ties = {key: cells[real[name]] for key, name in _named_columns(settings) if key in _TIES}
    groups = group_codes(ties["group"]) if settings.group else None
    needed = (y >= 0) | awaited
    times = dates = None
    if settings.time:
        times, dates = times_of(ties.pop("time"), needed, settings, conventions)
    labels = Labels(y, len(classes), groups, times)
    cases = Dataset.of(
        cells, labels, classes, roles, ties, notices, sampled_share, awaited, conventions
    )
    found = [classes[code] for code in np.unique(cases.labels.y) if code >= 0]
    if len(found) < (1 if settings.verdict else 2):
        raise _too_few_classes(target, found, notices, settings)
    return replace(cases.dated(dates), real_names=real)


def own_columns(
    names: Sequence[str], classes: Sequence[Any], wanted: Sequence[Any], notices: list[str]
) -> dict[str, str]:
    """Give the role `output` to each column that Demur wrote, unless it is `wanted` for another."""
    own = [name for name in added_columns(names, list(map(str, classes))) if name not in wanted]
    if own:
        notices.append(f"Columns that Demur wrote are left out: {listed(own)}.")
    return dict.fromkeys(own, "output")


def _named_columns(settings: TableSettings) -> list[tuple[str, str]]:
    single = [(key, getattr(settings, key)) for key in ("target", *_TIES)]
    several = [(key, name) for key in ("ignore", *KIND_SETTINGS) for name in getattr(settings, key)]
    return [(key, name) for key, name in single + several if name is not None]


def _roles(
    cells: pd.DataFrame,
    settings: TableSettings,
    real: dict[str, Any],
    classes: Sequence[str],
    notices: list[str],
) -> dict[str, str]:
    roles = dict.fromkeys(cells.columns, "feature")
    target = real[settings.target]
    wanted = [target, *map(real.get, settings.given)]
    roles |= own_columns(list(cells), classes, wanted, notices)
    roles |= {real[name]: "ignored" for name in settings.ignore}
    roles |= {real[name]: key for key, name in _named_columns(settings) if key in _TIES}
    if roles[target] != "feature":
        raise InputError(f"{target!r} is the target, so it cannot also be {roles[target]!r}.")
    roles[target] = "target"
    if others := [name for name in wanted[1:] if roles[name] != "feature"]:
        raise InputError(f"{others[0]!r} is given, so it cannot also be {roles[others[0]]!r}.")
    if "feature" not in roles.values():
        raise InputError(f"No column is left to predict {target!r} from. Check the separator.")
    kinds: dict[str, str] = {}
    for key, name in _named_columns(settings):
        if key in KIND_SETTINGS and kinds.setdefault(real[name], key) != key:
            raise InputError(f"{name!r} is under both {kinds[real[name]]} and {key}. Keep one.")
    return roles


def _too_few_classes(
    target: str, classes: list[str], notices: list[str], settings: TableSettings
) -> InputError:
    found = f"only the class {classes[0]!r}" if classes else "no row with a class"
    sentences = [f"The target {target!r} has {found}. Learning takes two classes or more."]
    if settings.verdict:
        sentences = [f"The target {target!r} has no row with a verdict."]
    sentences += [notice for notice in notices if "set aside" in notice]
    if classes and settings.given:
        sentences.append(VERDICT_HINT)
    return InputError(" ".join(sentences))


def group_codes(column: pd.Series) -> Ints:
    """Number the groups by first appearance. A row without a group is a group of its own."""
    hashes = name_hashes(column)
    codes = pd.factorize(hashes)[0]
    alone = hashes == 0
    return pd.factorize(np.where(alone, -1 - np.arange(len(codes)), codes))[0]


def times_of(
    column: pd.Series,
    needed: Bools,
    settings: TableSettings,
    conventions: Conventions | None = None,
) -> tuple[Ints, Floats | None]:
    """Give each row's rank in time or MISSING, and its seconds from 1970 if the times are dates."""
    cells = column[needed]
    conventions = conventions_of(cells.to_frame(), conventions)
    inferred = Inference(cells, settings, conventions, np.zeros(len(cells), bool))
    is_date = inferred.dates.unreadable.sum() < inferred.numbers.unreadable.sum()
    read = inferred.dates if is_date else inferred.numbers
    if read.unreadable.any():
        example = cells.iloc[int(read.unreadable.argmax())]
        raise InputError(
            f"The time column {column.name!r} holds {str(example)[:40]!r}, which is neither a "
            "number nor a date like 2024-01-31."
        )
    inferred.column("date" if is_date else "number")  # refuses what is ambiguous
    times = np.full(len(column), MISSING)
    times[needed] = pd.factorize(read.values, sort=True)[0]
    dates = np.full(len(column), np.nan)
    dates[needed] = read.values
    return times, dates if is_date else None


def _usable_rows(labels: Labels, unchecked: Bools, notices: list[str]) -> Bools:
    has_class = labels.y >= 0
    timeless = has_class & (False if labels.times is None else labels.times < 0)
    own = (
        "that Demur accepted without a spot check {} set aside, as the outcome may be its own "
        "decision. If a person gave those outcomes, drop or ignore Demur's columns."
    )
    reasons = {
        "without a class {} set aside.": ~has_class,
        "without a time {} set aside.": timeless,
        own: has_class & unchecked,
    }
    for words, rows in reasons.items():
        if count := rows.sum():
            notices.append(f"{counted(count, 'row')} {words.format('is' if count == 1 else 'are')}")
    return has_class & ~timeless & ~unchecked

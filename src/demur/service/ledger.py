"""The decided files are the ledger: what was decided, by which model, and what came of it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats, Hashes
from demur._core.hash_sets import Seen
from demur.errors import InputError, listed
from demur.model.predictor import CertifiedModel, Judgement
from demur.service.outcomes import (
    Outcomes,
    Reader,
    Source,
    column_named,
    columns_named,
    naming,
)
from demur.settings.table import FileSettings
from demur.tables.decided import Decided
from demur.tables.io.raw import RawTable
from demur.tables.io.writing import decision_columns, side_by_side
from demur.tables.parsing.classes import match_classes
from demur.tables.parsing.conventions import Conventions
from demur.tables.parsing.spelling import MISSING, UNKNOWN, as_text, find_column, fold
from demur.tables.records import Records, name_hashes, salted

DECIDED_AT = "decided_at"
_SECONDS_A_DAY = 86_400
_COUNTED = {
    "other_models": "decision(s) were made by other models",
    "repeated_decisions": "decision(s) are in the files more than once, and count once",
    "missing": "spot check(s) or deferred row(s) have no outcome yet",
    "late": "outcome(s) came later, in the outcome files",
    "repeated": "outcome(s) were given again, and count once",
    "corrected": "outcome(s) were corrected, and the last one counts",
    "unmatched": "outcome(s) belong to no decided case, and are left out",
    "unknown": "outcome(s) are of no class that the model knows, and count as errors",
}


@dataclass(frozen=True)
class Part:
    """Some rows of one decided file."""

    cells: pd.DataFrame
    conventions: Conventions | None
    entries: pd.DataFrame
    """For each row:

    - `place` in the ledger, `file`, `time` (minus infinity for none) and `day` (NaN for none);
    - hashes of its `contents`, `id` and `group` (0 for none), and of the decision, `key`;
    - `is_recorded`, unless Demur never decided it, and `is_own`, unless another model did;
    - `prediction`, `accepted`, `spot_check` and `spot_check_rate`, as recorded, or else as the
      model decides now;
    - `truth`, from the outcome files or else from its own row;
    - `is_first`, unless this decision was read before.
    """
    model_ids: np.ndarray
    """These are empty where another model left none."""
    judged: Judgement | None
    """This is set where the rows had to be decided again."""
    twins_by_chance: bool
    is_sheet: bool
    """A review sheet holds only the rows that needed a person, and is no sample of all cases."""


class Ledger:
    """Decided files, in any order and format, joined with outcome files by the column `id`.

    Rows are in the order of `decided_at`, else of the column `time` or the study's, else of
    the files. They stream through: what stays of a row with an id is its hash.
    """

    def __init__(
        self,
        model: CertifiedModel,
        decided: Sequence[Source],
        outcomes: Sequence[Source] = (),
        id: str | None = None,
        time: str | None = None,
        settings: FileSettings | None = None,
    ) -> None:
        self.model = model
        self.settings = settings or FileSettings()
        self.decided = _once_each(decided)
        self.outcomes = _once_each(outcomes)
        self.time = time
        self.id = id or model.certificate.provenance.id
        self._needs_id = bool(id or outcomes)
        if outcomes and not self.id:
            raise InputError("To join outcomes, name the column that identifies a case (--id).")
        self.counts: Counter[str] = Counter()
        """This counts the `rows`, and each irregularity. It is complete once the rows are
        `settled`."""
        self._reader = Reader(model.classes, self.settings)

    def parts(self) -> Iterator[Part]:
        """Make one pass over the files."""
        provenance = self.model.certificate.provenance
        schema = self.model.preprocessor.schema
        study = provenance.reading
        later = Outcomes.read(self.outcomes, self.id or "", provenance.target, self._reader, study)
        self.counts = Counter(repeated=later.repeated, corrected=later.corrected)
        seen: dict[bool, Seen] = defaultdict(Seen)  # in review sheets, and in other files
        answered = Seen()
        waiting = [np.empty(0, np.uint64)]
        for file, chunk in self._reader.chunks(self.decided, [c.name for c in schema.columns]):
            if len(chunk):
                with naming(self.decided[file]):
                    part = self._part(file, chunk, later, seen)
                yield part
                due = part.entries[met_a_person(part.entries)]
                keys = due["key"].to_numpy()
                is_open = (due["truth"] == MISSING).to_numpy()
                answered.add(keys[~is_open & (due["id"] != 0).to_numpy()])
                waiting.append(keys[is_open])
        self.counts["missing"] = int(answered.add(np.concatenate(waiting)).sum())
        self.counts["unmatched"] = later.unmatched

    def settled(self, entries: pd.DataFrame) -> pd.DataFrame:
        """Give each decision among these once, in order, with the last outcome of
        any of its rows.
        """
        entries = entries.sort_values(["time", "place"])
        given = entries[entries["truth"] != MISSING].sort_values("place")
        is_again = given.duplicated("key")
        before = given.groupby("key")["truth"].shift()
        self.counts["corrected"] += int((is_again & (given["truth"] != before)).sum())
        last = given.drop_duplicates("key", keep="last").set_index("key")["truth"]
        entries = entries.drop_duplicates("key")
        entries = entries.assign(truth=last.reindex(entries["key"], fill_value=MISSING).to_numpy())
        return entries

    def checked(self) -> RawTable:
        """The spot checks and deferred rows of every model, each decision once and in order.

        Beside the table's own columns they have the target, which is empty while a check is open,
        and `prediction`, `accepted`, `reason`, `reliability`, `model_id`, `spot_check` and
        `spot_check_rate`, under the names that `decision_columns` finds. The index is `place`.
        """
        tables = []
        entries = []
        for part in self.parts():
            rows = met_a_person(part.entries)
            entries.append(part.entries[rows])
            tables.append(self._uniform(part, rows))
        if not tables:
            raise InputError("The decided files have no rows.")
        kept = self.settled(pd.concat(entries, ignore_index=True))
        table = pd.concat(tables, ignore_index=True).iloc[kept.index].set_axis(kept["place"])
        names = np.array([*self._reader.classes, *self._reader.unknown[:1], ""])  # by their codes
        target = self.model.certificate.provenance.target
        table.insert(0, target, pd.array(names[kept["truth"].to_numpy()], dtype="str"))
        return RawTable(table, part.conventions)

    @property
    def tally(self) -> dict[str, int]:
        return {name: int(self.counts[name]) for name in ("rows", *_COUNTED)}

    @property
    def notices(self) -> list[str]:
        """The counts, in words."""
        words = dict(_COUNTED)
        words["unknown"] += f": {listed(self._reader.unknown, 5)}. Empty any that is no outcome"
        return [f"{self.counts[name]:,} {words[name]}." for name in words if self.counts[name]]

    def _part(self, file: int, chunk: RawTable, later: Outcomes, seen: dict[bool, Seen]) -> Part:
        cells = chunk.cells
        provenance = self.model.certificate.provenance
        counts = self.counts
        if self._needs_id:
            find_column(self.id or "", cells, "id")
        ids, groups = (_hashes(cells, name) for name in (self.id, provenance.group))
        schema = self.model.preprocessor.schema
        records = Records.of(cells, schema, self.settings, [ids, groups], chunk.conventions)
        decisions, model_ids, judged = self._decisions(chunk)
        places = np.arange(counts["rows"], counts["rows"] + len(cells))
        case = salted(ids, "id") + records.contents + pd.util.hash_array(model_ids)
        keys = np.where(ids != 0, case, places.astype(np.uint64))
        is_first = ids == 0
        is_sheet = column_named(cells, "likeliest_answers") is not None
        is_first[ids != 0] = seen[is_sheet].add(keys[ids != 0])
        if len(seen) > 1 and not self.id:
            raise InputError(
                "To join a review sheet with decided files, name the column that identifies a case "
                "(--id). Without one, give the sheets alone."
            )
        written = self._reader.truth(column_named(cells, outcome_column(self.model)), len(cells))
        late = later.of(ids)
        truth = np.where(late != MISSING, late, written)
        both = is_first & (late != MISSING) & (written != MISSING)
        tallied = {
            "rows": np.ones(len(cells), bool),
            "other_models": is_first & ~decisions["is_own"],
            "repeated_decisions": ~is_first,
            "late": is_first & (late != MISSING) & (written == MISSING),
            "repeated": both & (late == written),
            "corrected": both & (late != written),
            "unknown": is_first & (truth == UNKNOWN),
        }
        counts.update({name: int(rows.sum()) for name, rows in tallied.items()})
        entries = pd.DataFrame(
            {"place": places, "file": np.int32(file), **self._times(chunk), "key": keys}
            | {"contents": records.contents, "id": ids, "group": groups, **decisions}
            | {"truth": truth.astype(np.int16), "is_first": is_first}
        )
        return Part(
            cells, chunk.conventions, entries, model_ids, judged, records.twins_by_chance, is_sheet
        )

    def _times(self, chunk: RawTable) -> dict[str, Floats]:
        cells = chunk.cells
        column = column_named(cells, f"demur_{DECIDED_AT}", DECIDED_AT)
        times = self._reader.times(chunk, column)[0]
        is_date = np.isfinite(times)
        if not is_date.all():
            if self.time and column is None:
                find_column(self.time, cells, "time")
            column = column_named(cells, self.time, self.model.certificate.provenance.time)
            others, are_dates = self._reader.times(chunk, column, may_count=True)
            times = np.where(is_date, times, others)
            is_date |= are_dates & np.isfinite(others)
        return {"time": times, "day": np.where(is_date, np.floor(times / _SECONDS_A_DAY), np.nan)}

    def _decisions(
        self, chunk: RawTable
    ) -> tuple[dict[str, np.ndarray], np.ndarray, Judgement | None]:
        """Where no model is named, the decisions are this one's if it would make them all."""
        model = self.model
        cells = chunk.cells
        rows = len(cells)
        judged = None
        decided = Decided.of(cells, chunk.conventions) or Decided.none(rows)
        names = decision_columns(list(map(str, cells)))
        recorded = decided.accepted | decided.deferred
        ids = np.full(rows, "", object)
        accepted = decided.accepted
        prediction = np.full(rows, MISSING)
        if names:
            prediction = match_classes(cells[names["prediction"]], self._reader.classes)
        if "model_id" in names:
            ids[recorded] = as_text(cells[names["model_id"]]).str.strip().to_numpy(object)[recorded]
        if (unnamed := ids == "").any():
            judged = model.judge(cells, self.settings, chunk.conventions)
            accepts = model.accepts(judged)
            differs = (accepts != accepted) | (accepts & (judged.prediction != prediction))
            ids[~recorded if (differs & unnamed & recorded).any() else unnamed] = model.model_id
            accepted = np.where(recorded, accepted, accepts)
            prediction = np.where(recorded, prediction, judged.prediction)
        decisions = {
            "is_recorded": recorded,
            "is_own": ids == model.model_id,
            "prediction": prediction.astype(np.int16),
            "accepted": accepted,
            "spot_check": decided.spot_checks,
            "spot_check_rate": decided.rates,
        }
        return decisions, ids, judged

    def _uniform(self, part: Part, rows: Bools) -> pd.DataFrame:
        """Give the rows as text under the model's names, so that files of several formats can be
        joined.
        """
        provenance = self.model.certificate.provenance
        cells = part.cells[rows]
        columns = self.model.preprocessor.schema.columns
        names = [
            *(c.name for c in columns),
            *self.model.columns,
            self.id,
            provenance.group,
            provenance.time,
        ]
        named = columns_named(cells, filter(None, [*names, self.time]))
        own = {
            n: as_text(c).array
            for n, c in named.items()
            if c is not None and n != provenance.target
        }
        entries = part.entries[rows]
        added = {
            "prediction": np.array([*self._reader.classes, "", ""])[entries["prediction"]],
            "accepted": entries["accepted"].to_numpy(),
            "reason": "",
            "reliability": np.nan,
            "model_id": part.model_ids[rows],
            **{name: entries[name].to_numpy() for name in ("spot_check", "spot_check_rate")},
        }
        table = pd.DataFrame(own, index=range(len(cells)))
        return side_by_side(table, pd.DataFrame(added))


def outcome_column(model: CertifiedModel) -> str:
    """The target's name, unless that was only a default and a feature has it too."""
    target = model.certificate.provenance.target
    return "outcome" if fold(target) in map(fold, model.columns) else target


def met_a_person(entries: pd.DataFrame) -> Bools:
    """Only spot checks and deferred rows are known to have met a person."""
    return (entries["is_recorded"] & (entries["spot_check"] | ~entries["accepted"])).to_numpy()


def _hashes(cells: pd.DataFrame, name: str | None) -> Hashes:
    column = column_named(cells, name)
    return np.zeros(len(cells), np.uint64) if column is None else name_hashes(column)


def _once_each(sources: Sequence[Source]) -> list[Source]:
    named = {id(s) if isinstance(s, pd.DataFrame) else Path(s).resolve(): s for s in sources}
    return list(named.values())

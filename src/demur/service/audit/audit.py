"""Is a model still honest in service? Whether the data has moved, and its claims are kept."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from demur._core.arrays import Bools
from demur._core.hash_sets import Seen
from demur.classifiers.fitted.given import with_score
from demur.errors import InputError
from demur.evidence.sampling import NATURAL
from demur.model.certificate import Certificate, Row
from demur.service.audit import samples
from demur.service.audit.drift import DriftMonitor
from demur.service.audit.periods import Calendar, batch_numbers
from demur.service.audit.verdicts import BROKEN, Checks
from demur.service.ledger import Ledger, Part, met_a_person
from demur.service.outcomes import column_named, naming
from demur.tables.encoding.encoded import Encoded
from demur.tables.parsing.spelling import MISSING, fold


@dataclass(frozen=True)
class Audit:
    certificate: Certificate = field(repr=False, compare=False)
    model_id: str
    rows: int
    accepted_share: float | None
    """This is None where there are only review sheets."""
    sample: str | None
    """This tells which accepted rows judge the claims: "all", "spot checks", "bounds", or None
    for none."""
    claims: list[Row]
    """Each claim that was certified has its `status`, and the checks `right`, `wrong` and
    `open`."""
    answers: list[Row]
    """The same counts for each accepted `answer`. They come with no verdict."""
    moves: list[Row]
    """Each column that has moved has its `column`, `rows`, `before`, `now` and `since`."""
    new_categories: dict[str, float]
    by: str
    periods: list[Row]
    """Each `period` has its `rows`, those `accepted`, and their `share`."""
    counts: dict[str, int]
    """This counts the ledger's rows and irregularities."""
    notices: list[str]
    outdated_until: tuple[float, float] | None = field(repr=False)
    """After an alarm, the rows up to this `time` and `place` say nothing of now."""

    @property
    def alarm(self) -> bool:
        return bool(self.moves) or self.is_broken

    @property
    def is_broken(self) -> bool:
        return any(claim["status"] == BROKEN for claim in self.claims)


def audit(ledger: Ledger, by: str | None = None) -> Audit:
    """`by` is a period such as "month", or "file". It bears on no verdict."""
    model = ledger.model
    notices = list[str]()
    if not (read := _Pass(ledger, afresh=False)).volumes:
        if not ledger.counts["rows"]:
            raise InputError("The table has no rows to audit.")
        read = _Pass(ledger, afresh=True)
        notices.append(
            "Another model decided all these rows, so its spot checks are no fair sample for this "
            "one. They were decided again."
        )
    entries = ledger.settled(pd.concat(read.entries, ignore_index=True))
    provenance = model.certificate.provenance
    if provenance.unit == "groups" and not entries["group"].any():
        lacking = f"The table lacks the group column {provenance.group!r}"
        notices.append(f"{lacking}, so false alarms are more likely.")
    volumes = pd.concat(read.volumes).groupby(["batch", "file"]).sum().reset_index()
    calendar = Calendar.of(by, volumes["batch"], ledger.decided, notices)
    periods = volumes.groupby(calendar.names(volumes), sort=False)[["rows", "accepted"]].sum()
    periods["share"] = (periods["accepted"] / periods["rows"]).astype(object)
    rows = int(volumes["rows"].sum())
    has_accepted = entries["accepted"].any()
    sample = None
    claims = []
    answers = []
    is_outdated = np.zeros(len(entries), bool)
    if (entries["spot_check"] | (entries["truth"] != MISSING)).any() and has_accepted:
        sample, evidence = samples.sample_of(entries, model.certificate, read.are_natural, notices)
        order = samples.batches_of(entries), periods.index.get_indexer(calendar.names(entries))
        accepted = entries["accepted"].to_numpy()
        checks = Checks(model.certificate, evidence, accepted, *order, periods.index.tolist())
        claims = checks.verdicts()
        answers = checks.answers()
        if (last := checks.alarm_row()) is not None:
            is_outdated[: last + 1] = True
    timing = {fold(name) for name in (ledger.time, provenance.time) if name}  # it moves by nature
    moves = [move for move in read.moves.found() if fold(move["column"] or "") not in timing]
    is_outdated |= entries["batch"].to_numpy() < max((m["since"] for m in moves), default=-np.inf)
    return Audit(
        certificate=model.certificate,
        model_id=model.model_id,
        rows=rows,
        accepted_share=float(volumes["accepted"].sum() / rows) if rows else None,
        sample=sample,
        claims=claims,
        answers=answers,
        moves=[move | {"since": calendar.name(move["since"])} for move in moves],
        new_categories=read.moves.new_categories,
        by=calendar.by,
        periods=periods.replace({np.nan: None}).reset_index(names="period").to_dict("records"),
        counts=ledger.tally,
        notices=[*ledger.notices, *notices],
        outdated_until=_end_of(entries[is_outdated]),
    )


def _end_of(entries: pd.DataFrame) -> tuple[float, float] | None:
    """The last row's time and place. Rows of one time stay together, sampled or not."""
    if entries.empty:
        return None
    time, place = entries[["time", "place"]].iloc[-1]
    return time, place if np.isinf(time) else np.inf


class _Pass:
    """What an audit keeps of the model's own decisions, or else of all rows decided `afresh`."""

    def __init__(self, ledger: Ledger, afresh: bool) -> None:
        self.model = ledger.model
        self.settings = ledger.settings
        self.afresh = afresh
        self.entries: list[pd.DataFrame] = []
        self.volumes: list[pd.DataFrame] = []
        self.moves = DriftMonitor(self.model)
        self._seen = Seen()
        self._votes = 0
        for part in ledger.parts():
            if afresh or part.entries["is_own"].any():
                with naming(ledger.decided[part.entries["file"].iloc[0]]):
                    self._add(part)

    @property
    def are_natural(self) -> bool:
        """Tell whether chance explains the identical rows, in the parts that hold most rows."""
        return self._votes > 0

    def _add(self, part: Part) -> None:
        model = self.model
        cells = part.cells
        entries = part.entries
        judged = part.judged
        if judged is None and self.afresh:
            judged = model.judge(cells, self.settings, part.conventions)
        if judged:
            data = judged.data
        else:
            data, _ = model.preprocessor.transform(cells, self.settings, part.conventions)
        if judged and self.afresh:
            entries = entries.assign(
                truth=entries["truth"].where(met_a_person(entries), MISSING),
                prediction=judged.prediction,
                accepted=model.accepts(judged),
                **dict.fromkeys(("is_recorded", "spot_check"), False),
                spot_check_rate=0.0,
                is_own=True,
            )
        entries = entries.assign(
            segment=model.segments.codes(cells) if model.segments else 0,
            batch=batch_numbers(entries),
            is_sorted=np.isinf(entries["time"]).any() and self._is_sorted(part, with_score(data)),
        )
        is_sampled = samples.is_sampled(entries, model.certificate.provenance.seed)
        self.entries.append(entries[entries["is_own"] & is_sampled])
        self._votes += len(cells) if part.twins_by_chance else -len(cells)
        own = entries[rows := (entries["is_own"] & entries["is_first"]).to_numpy()]
        volumes = own.groupby(["batch", "file"])["accepted"].agg(rows="size", accepted="sum")
        self.volumes.append(volumes * (not part.is_sheet))
        if len(own) and not part.is_sheet:
            counted = self._counted(own, part.twins_by_chance)
            batches = own["batch"].to_numpy()
            accepted = own["accepted"].to_numpy()
            self.moves.add(with_score(data.take(rows)), accepted, batches, counted)

    def _counted(self, entries: pd.DataFrame, twins_by_chance: bool) -> tuple[Bools, Bools]:
        """The rows of the first reading and of the last, which earlier parts bear on too."""
        sampling = samples.sampling_of(entries, self.model.certificate, twins_by_chance)
        first, last = (sampling.readings()[n].rows.copy() for n in (0, -1))
        if sampling.has_groups:
            named = last & (entries["group"] != 0).to_numpy()
            last[named] = self._seen.add(sampling.units[named])
        elif sampling.repeats != NATURAL and not entries["id"].any():
            last[last] = self._seen.add(samples.twins(entries)[last])
        return first, last

    def _is_sorted(self, part: Part, data: Encoded) -> bool:
        """Tell whether the part is sorted by anything but time, so that its last rows are not its
        latest.
        """
        asked = {column for profile in self.model.profiles for column in profile.columns}
        columns = [data.values[:, column] for column in asked]
        columns += [part.entries[name].replace(MISSING, np.nan) for name in ("truth", "prediction")]
        if (scores := column_named(part.cells, "demur_reliability", "reliability")) is not None:
            columns.append(pd.to_numeric(scores, errors="coerce"))
        return any(
            samples.is_sorted(pd.Series(c).to_numpy(float, na_value=np.nan)) for c in columns
        )

"""A new model learns from the past table and the outcomes that people gave in service.

Its test sample stays unopened unless it is expected to accept a point more than was expected of the
model in force. Where that model accepts over five points less than was expected, the bar falls with
it, and a model that broke a claim sets no bar.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd
from sqlalchemy import Connection
from threadpoolctl import threadpool_limits

from demur._core.arrays import Bools, Hashes, Ints
from demur.certify.certification import Certification, Request
from demur.certify.divide import divide
from demur.certify.plan import planner_of
from demur.certify.provenance import settings_of
from demur.certify.race import Learnt, fit, giveaways_of, race
from demur.certify.test import certified_model
from demur.evidence.schemes import Service
from demur.ledger.importing.inputs import Table
from demur.ledger.renewals import UsedRows, read_samples
from demur.model.advice import Advice
from demur.model.predictor import CertifiedModel
from demur.model.provenance import Lineage
from demur.race.plan import Plan, Planner
from demur.rejection.certificate import least_rows
from demur.service.audit.audit import Audit, audit
from demur.service.renew.history import History, Past, clustering
from demur.settings.certify import CertifySettings
from demur.settings.table import FileSettings
from demur.tables.io.raw import RawTable
from demur.tables.io.reading import read_cells
from demur.tables.records import draws

_LEAST_GAIN = 0.01  # in the accepted share, that is worth a test sample
_LEAST_CHANCE = 2 / 3  # or a model that accepts nothing would spend each sample while it is small
_FAR_WORSE = 0.05  # in the accepted share, which luck seldom explains
_MOST_CLUSTERING = 3
_FEWEST_FOR_A_SHARE = 200


@dataclass(frozen=True)
class Forecast:
    """This can be said without opening the test sample."""

    training_rows: int
    sample_rows: int
    open_rows: int
    """So many rows of the sample have no known outcome. Each counts as an error."""
    waiting_rows: int
    share_now: float
    share_to_beat: float
    """This tells what was expected of the model in force before its test, unless it does far worse.

    Its own test may have been lucky. If each renewal had to beat that, lucky models would stay.
    """
    outdated_rows: int = 0
    expected_share: float = 0.0
    """A failure to certify counts as nothing."""
    chance: float = 0.0
    obstacle: str | None = None

    @property
    def is_likely(self) -> bool:
        gain = self.expected_share - self.share_to_beat
        return self.chance >= _LEAST_CHANCE and gain >= _LEAST_GAIN

    def goes_ahead(self, force: bool = False) -> bool:
        return self.is_likely or (force and not self.obstacle)


@dataclass(frozen=True)
class Attempt:
    """This is a new model, with the shares of its sample that it and the old one accept."""

    model: CertifiedModel
    tested: Ints
    """These are the numbers of the sample's decisions."""
    share: float
    share_before: float

    @property
    def is_kept(self) -> bool:
        """The shares play no part: choosing by the test sample would keep the lucky models."""
        return self.model.certificate.certified


class _Planned(NamedTuple):
    work: Certification
    learnt: Learnt
    planner: Planner
    plan: Plan
    advice: Advice


@dataclass(frozen=True)
class Renewal:
    model: CertifiedModel
    """This is the one in force."""
    history: History
    used_rows: UsedRows
    audit: Audit

    @classmethod
    def of(
        cls,
        connection: Connection,
        model: CertifiedModel,
        past: Sequence[Table],
        id: str | None,
        settings: FileSettings,
    ) -> "Renewal":
        """`settings` overrule those with which the model's own table was read."""
        provenance = model.certificate.provenance
        settings = provenance.reading.model_copy(update=settings.model_dump(exclude_none=True))
        if isinstance(past[0], pd.DataFrame):
            table = RawTable(model.preprocessor.layout.cells(pd.concat(past, ignore_index=True)))
        else:
            table = read_cells(past, settings, [provenance.target, *model.columns])
        used_rows = UsedRows(read_samples(connection), provenance)
        audited = audit(connection, model)
        history = History.of(connection, model, Past(table, settings, id), used_rows, audited)
        return cls(model, history, used_rows, audited)

    @cached_property
    def sample(self) -> tuple[str, Hashes]:
        """Give the name and the hashes by which the ledger is to know these rows as used."""
        return self.used_rows.sample_of(self.history.entries)

    @cached_property
    def work(self) -> Certification:
        model = self.model
        history = self.history
        settings = CertifySettings.parse(settings_of(model))
        seed = model.certificate.provenance.seed
        caller = model.preprocessor.caller
        request = Request(history.cases, history.table, settings, seed, caller)
        return divide(request, Service(history.is_fresh))

    @cached_property
    def forecast(self) -> Forecast:
        obstacle = self._obstacle()
        entries = self.history.entries
        work = self.work if obstacle else self._planned.work
        division = work.division
        is_open = work.cases.labels.y[division.tested] < 0
        own = entries[entries["is_own"] & entries["is_fresh"]]
        now = self.model.certificate.tally.accepted_share
        if (own["accepted"] & ~own["in_sample"]).sum() >= _FEWEST_FOR_A_SHARE:
            now = float(own["accepted"].mean())  # which a review sheet alone would not show
        counts = len(division.rest), len(division.tested), int(is_open.sum()), self.history.waiting
        to_beat = self._share_to_beat(now)
        outdated = int(entries["is_outdated"].sum())
        forecast = Forecast(*counts, now, to_beat, outdated, obstacle=obstacle)
        if obstacle:
            return forecast
        planner = self._planned.planner
        plan = self._planned.plan
        if is_open.any():
            asked = planner.targets.accuracies.items()
            needed = {code: min(a / max(1 - is_open.mean(), a), 0.9999) for code, a in asked}
            plan = planner.grown(plan, replace(planner.targets, accuracies=needed), 1)
        return replace(forecast, expected_share=float(plan.share), chance=plan.chance)

    def attempt(self) -> Attempt:
        """Open the test sample. It is spent once anyone may learn the result."""
        work, learnt, _, plan, advice = self._planned
        learnt = replace(learnt, giveaways=giveaways_of(work))
        provenance = self.model.certificate.provenance
        tested = work.division.tested
        decisions = self.history.decisions[
            np.searchsorted(self.history.cases.rows, work.cases.rows)
        ]
        is_past = decisions[work.division.rest] == 0
        with threadpool_limits(1, "blas"):
            classifier = fit(work, learnt.race, [plan.method])[plan.method]
            ancestors = provenance.lineage.ancestors if provenance.lineage else ()
            lineage = Lineage(
                ancestors=(*ancestors, self.model.model_id),
                past_rows=int(is_past.sum()),
                service_rows=int((~is_past).sum()),
                tested_rows=len(tested),
                without_outcome=self.forecast.open_rows,
                sample=self.sample[0],
            )
            new = certified_model(
                work, learnt, classifier, plan, advice, lineage=lineage, reading=provenance.reading
            )
        cells = work.cases.arriving.iloc[tested]
        own = work.cases.conventions
        earlier = self.model.preprocessor.conventions_in(work.cases.arriving, own)
        shares = (
            np.mean(model.accepts(model.judge(cells, work.table, conventions)))
            for model, conventions in ((new, own), (self.model, earlier))
        )
        return Attempt(new, decisions[tested], *map(float, shares))

    @cached_property
    def _planned(self) -> _Planned:
        """Plan with all deferred rows, unless their fair share alone cross-validates far better.

        A surplus of hard cases teaches most methods, but misleads one that models each class. Both
        forecasts are rough, so the fewer rows would often win by luck.
        """
        with threadpool_limits(1, "blas"):
            on_all = _plan(self.work)
            on_fair = _plan(_on_fair_rows(self.work, self.history.is_fresh))
        return on_fair if on_fair.plan.gain > on_all.plan.gain + _FAR_WORSE else on_all

    def _share_to_beat(self, share_now: float) -> float:
        certificate = self.model.certificate
        if self.audit.alarm or not certificate.certified:
            return 0.0
        advice = certificate.advice
        if_certified = advice.expected_share / advice.chance if advice.chance else share_now
        return min(if_certified, share_now + _FAR_WORSE)

    def _obstacle(self) -> str | None:
        division = self.work.division
        settings = self.work.settings
        if clustering(self.history.entries) > _MOST_CLUSTERING:
            return (
                "Many decided rows are identical and were marked together, so the spot checks are "
                "no fair sample. Decide with a ledger, or give each case a name (--id)."
            )
        needed = ceil(least_rows(settings.accuracies[0], settings.budget))
        if division.independent_rows >= needed:
            return None
        unit = "new groups" if division.sampling.has_groups else "rows"
        words = (
            f"Even a flawless model needs {needed:,} {unit} to be tested on, and there are "
            f"{division.independent_rows:,}. Only spot checks (predict --spot-check) and the same "
            "share of the deferred rows count, if they are later than any alarm, no renewal has "
            "used them, and the past table does not hold them. Observed outcomes count too."
        )
        if repeats := (~self.history.entries["is_first"]).sum():
            words += (
                f" Of the decisions, {repeats:,} have the id of an earlier case, and so are not "
                "new. If your ids are given out again, decide without --id."
            )
        return words


def _plan(work: Certification) -> _Planned:
    learnt = race(work)
    planner = planner_of(work, learnt)
    return _Planned(work, learnt, planner, *planner.plan())


def _on_fair_rows(work: Certification, is_fresh: Bools) -> Certification:
    """Keep the fair rows alone. As they may be few, at most half of them are tested, and the other
    fresh ones train.
    """
    sampling = work.division.sampling
    by_content = sampling.is_clustered and not sampling.has_groups
    drawn = draws(work.survey.contents if by_content else sampling.units, work.seed, "renewal")
    share = sampling.is_fair.sum() / (2 * len(work.division.tested))
    cases = replace(work.cases, traits=work.cases.traits.assign(sampled_share=1.0))
    scheme = Service((is_fresh & (drawn < share))[sampling.is_fair])
    request = Request(
        cases.take(sampling.is_fair), work.table, work.settings, work.seed, work.caller
    )
    return divide(request, scheme)

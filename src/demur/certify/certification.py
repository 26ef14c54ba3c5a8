"""Every stage starts from what is to be certified, and on which rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from demur.evidence.schemes import Division, Scheme
from demur.evidence.survey import Survey
from demur.model.valuation import Valuation
from demur.race.targets import Targets
from demur.race.training import Training
from demur.settings.certify import CertifySettings
from demur.settings.table import TableSettings
from demur.tables.dataset import Dataset
from demur.tables.encoding.encoded import Encoded
from demur.tables.encoding.text.sentences import SentenceEncoder
from demur.tables.frames import Layout
from demur.tables.given import Given
from demur.tables.later import later_sources
from demur.tables.preprocessor import Preprocessor


@dataclass(frozen=True)
class Request:
    """A request holds past cases and a promise, as the user gave them."""

    cases: Dataset
    table: TableSettings
    settings: CertifySettings
    seed: int
    caller: Layout | None = None
    """This is the table's layout, if it came through Python."""
    estimator: Any = None
    """The caller's own estimator takes the place of the settings' method."""

    @property
    def valuation(self) -> Valuation | None:
        column = self.settings.value
        return None if column is None else Valuation.of(self.cases, column, self.table)


@dataclass(frozen=True, kw_only=True)
class Certification(Request):
    """This is a request whose cases have been surveyed. Only `test` reads a hold-out's classes."""

    survey: Survey
    imposed: Scheme | None = None
    """This takes the place of the scheme that the table and the promise call for."""
    recalled: SentenceEncoder | None = None
    """This is the settings' encoder, as an earlier job left it."""

    @cached_property
    def targets(self) -> Targets:
        return Targets.of(self.settings, self.cases)

    @cached_property
    def scheme(self) -> Scheme:
        return self.imposed or self.survey.situation.scheme_for(self.settings)

    @cached_property
    def division(self) -> Division:
        return self.scheme.divide(self.survey.sampling, self.cases.labels)

    @cached_property
    def sentences(self) -> SentenceEncoder | None:
        source = self.settings.encoder
        return self.recalled or (None if source is None else SentenceEncoder.open(source))

    @cached_property
    def training(self) -> Training:
        division = self.division
        return Training.of(
            self.cases, division.rest, division.sampling, self.table, self.caller, self.sentences
        )

    @cached_property
    def later(self) -> tuple[Given, ...]:
        """These are the sources of a cascade's later stages."""
        return later_sources(self.cases, self.settings.then, self.division.rest)

    @cached_property
    def preprocessed(self) -> tuple[Preprocessor, Encoded]:
        """The preprocessor of the training rows, and those rows as it encodes them."""
        return self.training.fit()

    def check(self) -> str | None:
        """Raise for claims that do not fit the table, and say if it is too small for them."""
        _ = self.targets
        return self.scheme.shortfall(self.division, self.settings)

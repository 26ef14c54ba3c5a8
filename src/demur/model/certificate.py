"""A certificate holds the claims made, the evidence for each, and the assumptions."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, is_dataclass
from functools import cached_property
from typing import Any

import numpy as np

from demur._core.arrays import Floats
from demur._core.serialization import stored
from demur.evidence.claims import Claim
from demur.model.advice import Advice
from demur.model.cascade import StageCounts
from demur.model.provenance import Provenance
from demur.model.tally import ClassCounts, ClassName, ReadingCounts, Tally
from demur.settings.certify import CertifySettings, Costs
from demur.settings.table import FileSettings

Row = dict[str, Any]
"""This is an object of a JSON document."""

stored("certify-settings")(CertifySettings)
stored("costs")(Costs)


@stored("finding")
@dataclass(frozen=True)
class Finding:
    """A finding holds a claim, and how it fared on the evidence."""

    claim: Claim
    threshold: float | None
    """This is None where it could not be certified. For a cap on missed cases, the least for the
    other answers, and None where none of them is accepted."""
    rows: int
    errors: int
    rows_needed: int | None = None
    """For one that failed, this tells about how large a table would make it likely, if any
    would."""
    value: float | None = None
    """For a claim by value, this sums the value of its rows, and the next that of its errors."""
    value_of_errors: float | None = None


@stored("certificate")
@dataclass(frozen=True)
class Certificate:
    settings: CertifySettings
    """These are the settings of `certify`, as they were asked."""
    findings: tuple[Finding, ...]
    assumes: tuple[str, ...]
    tally: Tally
    advice: Advice
    provenance: Provenance
    stages: tuple[StageCounts, ...] = ()

    @property
    def certified(self) -> bool:
        return bool(np.isfinite(self.thresholds).any())

    @property
    def accuracy(self) -> float:
        """Give the lowest accuracy that is claimed."""
        return min(f.claim.accuracy for f in self.findings if f.claim.missed is None)

    @property
    def n_tests(self) -> int:
        """Count the ways in which it can be broken: each certified claim, by each measure."""
        return sum(len(f.claim.measures) for f in self.findings if f.threshold is not None)

    @cached_property
    def classes(self) -> list[ClassName]:
        return [counts.name for counts in self.tally.classes]

    @cached_property
    def thresholds(self) -> Floats:
        return thresholds_of(self.findings, len(self.classes))

    @property
    def never_found(self) -> list[ClassName]:
        if not self.certified:
            return []
        missed = (each for each in self.tally.classes if each.rows and not each.right)
        return [each.name for each in missed if each.name in self.answers]

    @cached_property
    def answers(self) -> list[ClassName]:
        """Give the classes that the promise allows to be accepted."""
        claims = [finding.claim for finding in self.findings if finding.claim.missed is None]
        codes = {code for claim in claims for code in claim.answers or range(len(self.classes))}
        return [self.classes[code] for code in sorted(codes)]

    def as_mapping(self) -> Row:
        """Give what `certificate.json` and `CertifiedClassifier.certificate_` hold.

        Beside the keys below, it has the fields of the tally, the advice and the provenance.

        Keys
        ----
        certified
            This tells whether any threshold passed the test.
        target_accuracy
            This is the accuracy that is promised, or the lowest of several.
        confidence_level
            This is one minus the greatest chance of a false certificate.
        per_class
            This tells whether the promise is made for each answer.
        mondrian
            This tells whether the p-values are valid within each class.
        threshold
            The reliability must exceed this. With several claims, the thresholds are in `claims`.
        claims
            Each claim has its `accuracy`, or its `class` and `most_missed`. It also has its
            `answers` and `segment` (null for all), whether it is `certified`, its `threshold`,
            `rows` and `errors`, and if it failed, the `rows_needed`. A claim by value also has
            its `value_limit`, the `value` of its rows, and the `value_of_errors`.
        never_found
            No row of these classes is both accepted and right.
        assumes
            The promise rests on these assumptions.
        stages
            Each stage of a cascade has its `source`, and counts the tested rows that it was
            `asked` about, those `accepted`, those `right`, and those left `unanswered`.
        settings
            These are the settings of `certify`, as they were asked.
        """
        settings = self.settings
        first, *others = self.findings
        parts = _plain(self.tally) | _plain(self.advice) | _plain(self.provenance)
        del parts["curve"]
        return _plain(
            {
                "certified": self.certified,
                "target_accuracy": self.accuracy,
                "confidence_level": settings.confidence_level,
                "per_class": settings.per_class,
                "mondrian": settings.mondrian,
                "threshold": first.threshold if not others else None,
                "claims": [self._described(finding) for finding in self.findings],
                "never_found": self.never_found,
                "assumes": self.assumes,
                **parts,
                "stages": self.stages,
                "settings": settings,
            }
        )

    def _described(self, finding: Finding) -> Row:
        claim = finding.claim
        segments = self.provenance.segments
        about: Row = {"accuracy": claim.accuracy}
        if claim.missed is not None:
            cap = round(1 - claim.accuracy, 12)
            about = {"class": self.classes[claim.missed], "most_missed": cap}
        return {
            **about,
            "answers": claim.answers and [self.classes[code] for code in claim.answers],
            "segment": segments[claim.segment] if segments else None,
            "value_limit": claim.value_limit,
            "certified": finding.threshold is not None,
            **{name: value for name, value in vars(finding).items() if name != "claim"},
        }


def thresholds_of(findings: Sequence[Finding], n_classes: int) -> Floats:
    """Give what reliability must exceed, by segment and answer. It is infinite if uncertified."""
    answers = np.arange(n_classes)
    thresholds = np.full((1 + max(f.claim.segment for f in findings), n_classes), np.inf)
    for finding in findings:  # those of accuracy come first
        claim = finding.claim
        own = np.inf if finding.threshold is None else finding.threshold
        cells = claim.segment, claim.covers(answers, claim.segment)
        thresholds[cells] = own if claim.missed is None else np.maximum(thresholds[cells], own)
    return thresholds


def short_id(checksum: str) -> str:
    """The letter keeps a spreadsheet from taking it for a number, as it would 12e345."""
    return f"m{checksum[:12]}"


def _plain(value: Any) -> Any:
    """Give the value as JSON would give it back, under the keys that the docs list."""
    if isinstance(value, CertifySettings):
        return value.for_certificate
    if isinstance(value, FileSettings):
        return value.model_dump(exclude_none=True) or None
    if isinstance(value, tuple | list):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if not is_dataclass(value):
        return value
    plain = {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, ClassCounts):
        return {"class": plain.pop("name"), **plain}
    if isinstance(value, ReadingCounts):
        return {"reading": plain.pop("reading"), **plain}
    return plain

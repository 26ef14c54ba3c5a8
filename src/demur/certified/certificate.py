"""The claims made, the evidence for each, and the assumptions."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from demur._core.arrays import Floats
from demur._core.serialization import stored
from demur.certified.claims import Claim

ClassName = str | int | float | bool
Row = dict[str, Any]


@stored("finding")
@dataclass(frozen=True)
class Finding:
    """A claim, and how it fared on the evidence."""

    claim: Claim
    threshold: float | None
    """None where it could not be certified."""
    rows: int
    errors: int


@stored("tally")
@dataclass(frozen=True)
class Tally:
    """What the model did with the rows of the evidence."""

    holdout_rows: int
    accepted: int
    errors: int
    accepted_share: float
    accepted_accuracy: float | None
    overall_accuracy: float | None
    majority_class: ClassName
    majority_accuracy: float | None
    unfamiliar: int
    classes: tuple[Row, ...]
    with_twin: Row
    without_twin: Row
    cost_per_case: Row | None
    accepted_share_interval: tuple[float, float] | None = None
    readings: tuple[Row, ...] = ()


@stored("advice")
@dataclass(frozen=True)
class Advice:
    """What cross-validation expected."""

    expected_share: float
    chance: float
    attainable_accuracy: float | None
    holdout_rows_needed: int | None
    menu: tuple[Row, ...]
    ranking: tuple[Row, ...]
    left_behind: dict[str, str]


@stored("provenance")
@dataclass(frozen=True)
class Provenance:
    """The table behind a model, and how the model was made from it."""

    method: str
    score: str
    target: str
    group: str | None
    given: tuple[str, ...]
    columns: tuple[Row, ...]
    giveaways: tuple[Row, ...]
    unit: str
    training_rows: int
    repeated_records: int
    holds_training_rows: bool
    shortfall: str | None
    seed: int
    demur_version: str
    earlier_attempts: int = 0
    id: str | None = None
    repeats: str = "auto"
    """`natural` or `copies`, as set or as the table showed; `auto` where both were tested."""
    unlabelled: Row | None = None
    """Where rows without a class differ from the others: their `rows`, and in which `columns`."""
    table: str | None = None
    """Its place in the folder's ledger of attempts."""


@stored("certificate")
@dataclass(frozen=True)
class Certificate:
    settings: Row
    """Those of `certify`, as they were asked."""
    findings: tuple[Finding, ...]
    assumes: tuple[str, ...]
    tally: Tally
    advice: Advice
    provenance: Provenance

    @property
    def certified(self) -> bool:
        return any(finding.threshold is not None for finding in self.findings)

    @property
    def accuracy(self) -> float:
        return self.settings["accuracy"]

    @property
    def classes(self) -> list[ClassName]:
        return [row["class"] for row in self.tally.classes]

    @property
    def thresholds(self) -> Floats:
        return thresholds_of(self.findings, len(self.classes))

    @property
    def never_found(self) -> list[ClassName]:
        missed = (row for row in self.tally.classes if row["rows"] and not row["right"])
        return [row["class"] for row in missed] if self.certified else []

    def as_mapping(self) -> Row:
        """As `certificate.json` and `CertifiedClassifier.certificate_` hold it."""
        settings, overall = self.settings, self.findings[0]
        terms = ("confidence_level", "per_class", "holdout", "mondrian")
        parts = (self.tally, self.advice, self.provenance)
        return _with_lists(
            {
                "certified": self.certified,
                "target_accuracy": self.accuracy,
                **{key: settings[key] for key in terms},
                "threshold": None if settings["per_class"] else overall.threshold,
                "claims": [self._described(finding) for finding in self.findings],
                "never_found": self.never_found,
                "assumes": self.assumes,
                **{key: value for part in parts for key, value in asdict(part).items()},
                "settings": settings,
            }
        )

    def _described(self, finding: Finding) -> Row:
        claim = finding.claim
        return {
            "answer": None if claim.answer is None else self.classes[claim.answer],
            "accuracy": claim.accuracy,
            "certified": finding.threshold is not None,
            **{name: getattr(finding, name) for name in ("threshold", "rows", "errors")},
        }


def thresholds_of(findings: tuple[Finding, ...], n_classes: int) -> Floats:
    """Per answer: what reliability must exceed. Infinite where nothing is certified."""
    thresholds = np.full(n_classes, np.inf)
    for finding in (finding for finding in findings if finding.threshold is not None):
        thresholds[finding.claim.covers(np.arange(n_classes))] = finding.threshold
    return thresholds


def _with_lists(value: Any) -> Any:
    """As JSON would give it back."""
    if isinstance(value, dict):
        return {key: _with_lists(item) for key, item in value.items()}
    return list(map(_with_lists, value)) if isinstance(value, tuple | list) else value

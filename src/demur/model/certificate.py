"""The claims made, the evidence for each, and the assumptions."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from demur._core.arrays import Floats
from demur._core.serialization import stored
from demur.evidence.claims import Claim

ClassName = str | int | float | bool
Row = dict[str, Any]


@stored("finding")
@dataclass(frozen=True)
class Finding:
    """A claim, and how it fared on the evidence."""

    claim: Claim
    threshold: float | None
    """This is None where it could not be certified. For a cap on missed cases, the least for the
    other answers, and None where none of them is accepted."""
    rows: int
    errors: int
    rows_needed: int | None = None
    """For one that failed, this tells about how large a table would make it likely, if any
    would."""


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
    curve: tuple[tuple[float, float], ...] = ()
    """The share deferred, rising, and the accuracy of the rest."""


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
    evidence: str = "holdout"
    holdout: float = 0.3
    """The share of the rows that the model did not learn from."""
    segments: tuple[str, ...] = ()
    id: str | None = None
    time: str | None = None
    is_time_found: bool = False
    """The date was not named as `time`, but its later rows are harder."""
    repeats: str = "auto"
    """`natural` or `copies`, as set or as the table showed; `auto` where both were tested."""
    unlabelled: Row | None = None
    """Where rows without a class differ from the others, this has their `rows` and `columns`."""
    table: str | None = None
    """This is the table's place in the folder of attempts."""
    telling_texts: tuple[str, ...] = ()
    """The columns of free text that tell much about the classes."""
    encoder: Row | None = None
    """The sentence encoder's `source`, `revision`, `checksum` and `usage`."""
    reading: Row | None = None
    """The settings for the table's file, such as its `sheet`, where any were given."""
    lineage: Row | None = None
    """A renewed model has its `ancestors`, counts of its rows, and its `sample`'s record."""


@stored("certificate")
@dataclass(frozen=True)
class Certificate:
    settings: Row
    """These are the settings of `certify`, as they were asked."""
    findings: tuple[Finding, ...]
    assumes: tuple[str, ...]
    tally: Tally
    advice: Advice
    provenance: Provenance

    @property
    def certified(self) -> bool:
        return bool(np.isfinite(self.thresholds).any())

    @property
    def accuracy(self) -> float:
        """The lowest that is claimed."""
        return min(f.claim.accuracy for f in self.findings if f.claim.missed is None)

    @cached_property
    def classes(self) -> list[ClassName]:
        return [row["class"] for row in self.tally.classes]

    @cached_property
    def thresholds(self) -> Floats:
        return thresholds_of(self.findings, len(self.classes))

    @property
    def never_found(self) -> list[ClassName]:
        if not self.certified:
            return []
        missed = (row for row in self.tally.classes if row["rows"] and not row["right"])
        return [row["class"] for row in missed if row["class"] in self.answers]

    @cached_property
    def answers(self) -> list[ClassName]:
        """Give the classes that the promise allows to be accepted."""
        claims = [finding.claim for finding in self.findings if finding.claim.missed is None]
        codes = {code for claim in claims for code in claim.answers or range(len(self.classes))}
        return [self.classes[code] for code in sorted(codes)]

    def as_mapping(self) -> Row:
        """Give what `certificate.json` and `CertifiedClassifier.certificate_` hold."""
        settings = self.settings
        first, *others = self.findings
        terms = ("confidence_level", "per_class", "mondrian")
        parts = asdict(self.tally) | asdict(self.advice) | asdict(self.provenance)
        return _with_lists(
            {
                "certified": self.certified,
                "target_accuracy": self.accuracy,
                **{key: settings[key] for key in terms},
                "threshold": first.threshold if not others else None,
                "claims": [self._described(finding) for finding in self.findings],
                "never_found": self.never_found,
                "assumes": self.assumes,
                **{key: value for key, value in parts.items() if key != "curve"},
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
            "certified": finding.threshold is not None,
            **{name: value for name, value in vars(finding).items() if name != "claim"},
        }


def thresholds_of(findings: Sequence[Finding], n_classes: int) -> Floats:
    """Segments × answers: what reliability must exceed. Infinite where nothing is certified."""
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


def _with_lists(value: Any) -> Any:
    """Give the value as JSON would give it back."""
    if isinstance(value, dict):
        return {key: _with_lists(item) for key, item in value.items()}
    return list(map(_with_lists, value)) if isinstance(value, tuple | list) else value

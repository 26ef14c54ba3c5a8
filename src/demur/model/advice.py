"""A certificate's advice records what cross-validation expected before the test."""

from dataclasses import dataclass

from demur._core.serialization import stored


@stored("menu-entry")
@dataclass(frozen=True)
class MenuEntry:
    """An entry tells what one accuracy can expect, and from which method."""

    accuracy: float
    expected_share: float
    chance: float
    method: str
    needs_evidence: str | None = None
    """This is the `evidence` to ask for, where `auto` would take the other kind."""


@stored("finalist")
@dataclass(frozen=True)
class Finalist:
    """A finalist ran all folds. This has its best score, and what the promise can expect of it."""

    method: str
    score: str
    share: float
    gain: float
    chance: float
    accuracy: float
    augrc: float


@stored("advice")
@dataclass(frozen=True)
class Advice:
    """The advice tells what cross-validation expected of this promise and of others."""

    expected_share: float
    chance: float
    attainable_accuracy: float | None
    holdout_rows_needed: int | None
    menu: tuple[MenuEntry, ...]
    ranking: tuple[Finalist, ...]
    left_behind: dict[str, str]
    curve: tuple[tuple[float, float], ...] = ()
    """Each point holds a share deferred, in rising order, and the accuracy of the rest."""

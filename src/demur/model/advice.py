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


@stored("trade")
@dataclass(frozen=True)
class Trade:
    """This tells what a cascade can expect if its first stage keeps some share of the cases."""

    kept: float
    expected_share: float
    is_chosen: bool


@stored("advice")
@dataclass(frozen=True)
class Advice:
    """The advice tells what cross-validation expected of this promise and of others."""

    expected_share: float
    """Cross-validation expected the model to accept this share."""
    chance: float
    """It gave the promise this chance of being certified."""
    attainable_accuracy: float | None
    """Where the target is unlikely, this is the highest accuracy that is likely."""
    holdout_rows_needed: int | None
    """Where the target is unlikely, so many tested rows would make it likely."""
    menu: tuple[MenuEntry, ...]
    """This tells what each accuracy can expect."""
    ranking: tuple[Finalist, ...]
    """These methods ran all folds of the race. The best comes first."""
    left_behind: dict[str, str]
    """This tells why each other candidate fell behind, failed or was not tried."""
    curve: tuple[tuple[float, float], ...] = ()
    """Each point holds a share deferred, in rising order, and the accuracy of the rest."""
    trade: tuple[Trade, ...] = ()
    """For a cascade, this has the `expected_share` for each share `kept` by the first stage."""

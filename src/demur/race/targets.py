"""Targets turn the promise as it was asked into claims, in sets that share a threshold."""

from dataclasses import dataclass, replace
from itertools import product

from demur.errors import InputError
from demur.evidence.claims import Claim
from demur.model.costs import CostMatrix
from demur.model.segments import Segments
from demur.settings.certify import Promise
from demur.tables.dataset import Dataset
from demur.tables.parsing.classes import class_code
from demur.tables.parsing.verdicts import VERDICTS, WRONG, caps_on_verdicts


@dataclass(frozen=True)
class Targets:
    """This is the promise in the codes of a table's classes. Making it finds all its faults."""

    accuracies: dict[int, float]
    """Only the answers that may be accepted have one."""
    n_classes: int
    is_by_answer: bool
    caps: dict[int, float]
    segments: Segments | None
    costs: CostMatrix | None
    value_limits: tuple[float, ...] = ()
    """Where the claims hold by value too, a plan fixes one for each segment."""

    @classmethod
    def of(cls, promise: Promise, cases: Dataset) -> "Targets":
        classes = cases.classes
        if promise.verdict:
            promise = _accepting_only_right(promise)
        asked = promise.accuracy

        def coded(by_name: dict[str, float], key: str) -> dict[int, float]:
            by_code = {class_code(n, classes, f"'{key}' names"): v for n, v in by_name.items()}
            if len(by_code) < len(by_name):
                raise InputError(f"'{key}' names a class twice.")
            return by_code

        never = {class_code(name, classes, "'never' names") for name in promise.never}
        if isinstance(asked, dict):
            accuracies = coded(asked, "accuracy")
        else:
            accuracies = {code: asked for code in range(len(classes)) if code not in never}
        if both := sorted(never & set(accuracies)):
            raise InputError(
                f"The answer {classes[both[0]]!r} has an accuracy, but is also under 'never'. "
                "Keep one of the two."
            )
        if not accuracies:
            raise InputError("'never' lists every answer, so nothing could be accepted.")
        return cls(
            dict(sorted(accuracies.items())),
            len(classes),
            promise.per_class or isinstance(asked, dict),
            coded(promise.most_missed, "most_missed"),
            Segments.of(cases, promise.segment) if promise.segment else None,
            CostMatrix.of(promise.costs, classes) if promise.costs else None,
        )

    @property
    def n_segments(self) -> int:
        return len(self.segments.names) if self.segments else 1

    @property
    def strictest(self) -> float:
        return max(self.accuracies.values())

    def at(self, accuracy: float) -> "Targets":
        return replace(self, accuracies=dict.fromkeys(self.accuracies, accuracy))

    def accuracy_claims(self) -> list[Claim]:
        """Each claim has a threshold of its own, so that one which fails defers only
        its own rows.
        """
        named = None if len(self.accuracies) == self.n_classes else tuple(self.accuracies)
        scopes = [(named, min(self.accuracies.values()))]
        if self.is_by_answer:
            scopes = [((answer,), accuracy) for answer, accuracy in self.accuracies.items()]
        pairs = product(range(self.n_segments), scopes)
        return [self._limited(Claim(accuracy, answers, n)) for n, (answers, accuracy) in pairs]

    def missed_claims(self) -> list[Claim]:
        pairs = product(range(self.n_segments), self.caps.items())
        return [self._limited(Claim(1 - cap, None, n, missed)) for n, (missed, cap) in pairs]

    def caps_on(self, claim: Claim, tested: list[Claim]) -> tuple[Claim, ...]:
        """Give the caps that must hold beside `claim`. Answers that are tested apart share each
        cap.
        """
        beside = [other for other in tested if other.segment == claim.segment]
        return tuple(
            replace(claim, accuracy=1 - cap / max(sharing, 1), missed=missed)
            for missed, cap in self.caps.items()
            if claim.answers != (missed,)
            for sharing in [sum(other.answers != (missed,) for other in beside)]
        )

    def _limited(self, claim: Claim) -> Claim:
        limits = self.value_limits
        return replace(claim, value_limit=limits[claim.segment]) if limits else claim


def _accepting_only_right(promise: Promise) -> Promise:
    """To know that an answer is wrong settles no case, so that guess is never accepted."""
    if isinstance(promise.accuracy, dict) or promise.never or promise.per_class:
        raise InputError(
            "Free-form answers have no classes, so 'verdict' takes one accuracy, and neither "
            "'never' nor 'per_class'."
        )
    changes = {"never": [VERDICTS[WRONG]], "most_missed": caps_on_verdicts(promise.most_missed)}
    return promise.model_copy(update=changes)

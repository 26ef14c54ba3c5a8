"""What a table and a method allow decides which scheme a promise is tested by."""

from dataclasses import dataclass

from demur._core.serialization import stored
from demur.evidence.schemes import USUAL_HOLDOUT, CrossFitted, Frozen, HoldOut, Scheme
from demur.settings.certify import Promise

MOST_CROSS_VALIDATED = 100_000
_FEW_ERRORS = 100


@stored("situation")
@dataclass(frozen=True)
class Situation:
    rows: int
    units: int
    """So many rows or groups could be tested."""
    has_groups: bool
    has_times: bool
    is_frozen: bool
    """The source is taken as it is, even where times or the settings ask for a hold-out."""
    gives_p_values: bool

    @property
    def can_cross_fit_p_values(self) -> bool:
        """Where a group's rows are near copies, a typicalness method's p-values change their scale
        from fit to fit, so a threshold from the folds does not suit the saved model.
        """
        return not self.has_groups

    def scheme_for(self, promise: Promise) -> Scheme:
        holdout = scheme_named(HoldOut.name, promise)
        needs_holdout = self.has_times or (self.gives_p_values and not self.can_cross_fit_p_values)
        if promise.holdout is not None or (needs_holdout and promise.evidence != "cross"):
            return holdout
        if self.is_frozen:
            return Frozen()
        if promise.evidence == "cross" or (promise.evidence == "auto" and self._is_small(promise)):
            return CrossFitted()
        return holdout

    def _is_small(self, promise: Promise) -> bool:
        """Tell whether a hold-out could carry too few errors to show a narrow margin."""
        errors = self.units * USUAL_HOLDOUT * (1 - promise.accuracies[-1])
        return round(errors) <= _FEW_ERRORS and self.rows <= MOST_CROSS_VALIDATED


def scheme_named(name: str, promise: Promise) -> Scheme:
    """Give one of the schemes that a table of past cases can have."""
    schemes = HoldOut(promise.holdout or USUAL_HOLDOUT), CrossFitted(), Frozen()
    return next(scheme for scheme in schemes if scheme.name == name)

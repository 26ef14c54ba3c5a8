"""Settings of the `certify` analysis."""

import re
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from demur.errors import check_known
from demur.methods.catalogue import CATALOGUE, names_for
from demur.settings.base import Section

_UNWRAPPED = ", ".join(f"`{n}`" for n in names_for("certify") if not CATALOGUE[n].is_ensemble)

Cost = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Costs(Section):
    """What a case costs, in any one unit. A right answer costs nothing."""

    defer: Cost = Field(gt=0)
    """Handing it to a person."""
    error: Cost
    """A wrong answer of a kind that `errors` does not list."""
    errors: dict[str, dict[str, Cost]] = {}
    """By true class, then by answer: `{Required tow: {Fixed: 200}}`."""


class Promise(Section):
    """What is to be certified."""

    accuracy: float = 0.95
    """The least share of accepted cases that must be right."""
    confidence_level: float = 0.9
    """One minus the greatest chance of issuing a false certificate."""
    per_class: bool = False
    """Make the promise for each predicted class, not only over all accepted cases."""
    holdout: float = 0.3
    """The share of rows (or of groups) that is set aside to test the promise."""
    repeats: Literal["auto", "natural", "copies"] = "auto"
    """Identical rows are `natural` (they will recur in service) or `copies` (they will not). Under
    `auto` the promise holds either way."""
    mondrian: bool = False
    """Make the p-values valid within each class. Those of MCT stay as they are."""
    costs: Costs | None = None
    """Give the answer with the least expected cost, and keep the cheapest certified threshold."""

    @property
    def budget(self) -> float:
        return 1 - self.confidence_level

    @field_validator("accuracy", "confidence_level", "holdout")
    @classmethod
    def _is_a_fraction(cls, value: float) -> float:
        if not 0 < value < 1:
            hint = f" For {value:g}%, write {value / 100:g}." if 1 < value < 100 else ""
            raise ValueError(f"it must be above 0 and below 1, but it is {value:g}.{hint}")
        return value


class CertifySettings(Promise):
    """The promise, and the method that is to keep it."""

    method: str = Field(
        "auto",
        description=f"`auto` measures and picks. Or name one of {_UNWRAPPED}, or the MCT or SST of "
        "a classifier among them, such as `sst-c45`.",
    )
    least_share: float | None = Field(None, ge=0, le=1)
    """Publish the model only if it accepts at least this share of the hold-out."""

    @property
    def for_race(self) -> dict[str, Any]:
        """Those that the fitted methods depend on."""
        return self.model_dump(include={"method", "holdout", "repeats", "mondrian"})

    @property
    def for_certificate(self) -> dict[str, Any]:
        return self.model_dump(exclude={"least_share"})

    @field_validator("method", mode="before")
    @classmethod
    def _is_built_in(cls, method: object) -> object:
        if not isinstance(method, str) or re.search(r"[.:]", method):
            raise ValueError(
                "a model file holds plain data, so certify takes a built-in method and no plug-in. "
                "Use the plug-in in 'compare', or with CertifiedClassifier in memory."
            )
        check_known(method, ("auto", *names_for("certify")), "method")
        return method

"""These are the settings of the `certify` analysis."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Discriminator,
    Field,
    Tag,
    WithJsonSchema,
    field_validator,
    model_validator,
)

from demur.catalogue import CATALOGUE, names_for
from demur.errors import check_known
from demur.settings.base import OneOrMore, Section, as_list

_UNWRAPPED = ", ".join(f"`{n}`" for n in names_for("certify") if not CATALOGUE[n].is_ensemble)

Cost = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Costs(Section):
    """These keys say what a case costs, in any one unit. A right answer costs nothing."""

    defer: Cost = Field(gt=0)
    """Handing it to a person."""
    error: Cost
    """A wrong answer of a kind that `errors` does not list."""
    errors: dict[str, dict[str, Cost]] = {}
    """By true class, then by answer: `{Required tow: {Fixed: 200}}`."""


def _by_class(given: Any) -> Any:
    """Read flags such as `approve=0.97`, or a mapping whose classes are not text."""
    if isinstance(given, list) and all(isinstance(flag, str) for flag in given):
        if not any("=" in flag for flag in given):
            return given[-1] if given else {}
        if plain := [flag for flag in given if "=" not in flag]:
            raise ValueError(f"{plain[0]!r} names no class. Write each as CLASS=SHARE.")
        given = dict(flag.rsplit("=", 1) for flag in given)
    return {str(k): v for k, v in given.items()} if isinstance(given, Mapping) else given


def _is_a_fraction(value: float) -> float:
    if not 0 < value < 1:
        hint = f" For {value:g}%, write {value / 100:g}." if 1 < value < 100 else ""
        raise ValueError(f"it must be above 0 and below 1, but it is {value:g}.{hint}")
    return value


_BETWEEN = WithJsonSchema({"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1})
Fraction = Annotated[float, AfterValidator(_is_a_fraction), _BETWEEN]
ByClass = BeforeValidator(_by_class)
OneOrByClass = Annotated[
    Annotated[Fraction, Tag("overall")] | Annotated[dict[str, Fraction], Tag("by answer")],
    Discriminator(lambda given: "by answer" if isinstance(given, dict) else "overall"),
    ByClass,
]
Names = Annotated[list[str], BeforeValidator(lambda given: list(map(str, as_list(given))))]


def _split_at_commas(source: Any) -> Any:
    return [name.strip() for name in source.split(",")] if isinstance(source, str) else source


Source = Annotated[Names, Field(min_length=1), BeforeValidator(_split_at_commas)]


class Promise(Section):
    """The promise says what is to be certified."""

    accuracy: OneOrByClass = 0.95
    """The least share of accepted cases that must be right. Or one for each answer, as in
    `{approve: 0.97, refer: 0.9}`: answers that are not listed are then never accepted."""
    confidence_level: Fraction = 0.9
    """One minus the greatest chance of issuing a false certificate."""
    verdict: bool = False
    """The target says whether the `given` answer was right. The answers may then be any text, and
    an accepted one is promised to be right."""
    per_class: bool = False
    """Make the promise for each predicted class, not only over all accepted cases."""
    never: Names = []
    """Answers that always go to a person."""
    most_missed: Annotated[dict[str, Fraction], ByClass] = {}
    """By class, the greatest share of its true cases that may be accepted under another answer."""
    segment: str | None = None
    """A column within each of whose values the promise must hold."""
    value: str | None = None
    """A column of amounts. Every claim then holds by its sum as well as by count, and cases that
    are too dear to vouch for go to a person."""
    evidence: Literal["auto", "holdout", "cross"] = "auto"
    """Test on a `holdout` (exact), or `cross`-fit so that every row trains and tests. `auto`
    cross-fits where a hold-out could carry at most 100 errors."""
    holdout: Fraction | None = None
    """The share of rows (or of groups) that is set aside to test the promise. Setting it asks for
    a hold-out. Where `evidence` chooses one, it is 0.3."""
    repeats: Literal["auto", "natural", "copies"] = "auto"
    """Identical rows are `natural` (they will recur in service) or `copies` (they will not). Under
    `auto` the promise holds either way."""
    known_in_advance: Names = []
    """Columns that all but settle the target, and that really are known when a case is decided.
    The commands stop at any other such column."""
    not_time: Names = []
    """Dates that do not tell when a case came, such as a date of birth. Any other date is taken
    as `time` if its later rows are clearly harder."""
    mondrian: bool = False
    """Make the p-values valid within each class. Those of MCT stay as they are."""
    costs: Costs | None = None
    """Give the answer with the least expected cost, and keep the cheapest certified threshold."""
    then: Annotated[list[Source], OneOrMore] = []
    """Further sources, asked in order for the cases that are still open. Each is a list of columns
    as under `given`: `[[large, large_logprob]]`."""

    @property
    def budget(self) -> float:
        return 1 - self.confidence_level

    @property
    def accuracies(self) -> list[float]:
        """List the accuracies from the lowest to the highest."""
        asked = self.accuracy
        return sorted(asked.values()) if isinstance(asked, dict) else [asked]

    @property
    def later_columns(self) -> list[str]:
        return [name for source in self.then for name in source]

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.accuracy == {}:
            raise ValueError("'accuracy' lists no answer, so nothing could be accepted.")
        if self.evidence == "cross" and self.holdout is not None:
            raise ValueError("'evidence: cross' sets no rows aside, so leave out 'holdout'.")
        if self.verdict and self.then:
            raise ValueError(
                "a verdict is about one source's answer, and a cascade would need one for each. "
                "Leave out 'then' or 'verdict'."
            )
        return self


class CertifySettings(Promise):
    """These keys give the promise, and the method that is to keep it."""

    method: str = Field(
        "auto",
        description=f"`auto` measures and picks. Or name one of {_UNWRAPPED}, or the MCT or SST of "
        "a classifier among them, such as `sst-c45`.",
    )
    effort: Literal["quick", "normal", "thorough"] = "normal"
    """How much the race tries: `quick`, `normal` or `thorough`. It counts work, never the clock."""
    encoder: Annotated[str, Field(min_length=1)] | None = None
    """A pretrained sentence encoder for free text: a name on the Hugging Face Hub, such as
    `Xenova/all-MiniLM-L6-v2`, or a folder. It needs the extra `text`."""
    least_share: float | None = Field(None, ge=0, le=1)
    """Publish the model only if it accepts at least this share of the tested rows."""

    @property
    def for_race(self) -> dict[str, Any]:
        """Give the settings that the fitted methods depend on."""
        keys = {"method", "effort", "encoder", "holdout", "repeats", "mondrian"}
        return self.model_dump(include=keys | {"not_time", "known_in_advance", "then"})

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

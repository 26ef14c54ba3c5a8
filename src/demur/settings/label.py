"""These are the settings for labelling a whole table."""

from typing import Annotated, Any, Literal

from pydantic import model_validator

from demur.settings.base import Section
from demur.settings.certify import ByClass, Fraction


class LabelSettings(Section):
    """These keys say what is promised of the final labels."""

    accuracy: Fraction | None = None
    """The least share of all labels that must be right. Without any other claim it is 0.95."""
    most_missed: Annotated[dict[str, Fraction], ByClass] = {}
    """By class, the greatest share of its true rows that may end with another label."""
    confidence_level: Fraction = 0.9
    """One minus the greatest chance of issuing a false certificate."""
    repeats: Literal["auto", "natural"] = "auto"
    """Identical rows are asked once, unless the columns are so coarse that different cases look
    alike. Under `natural`, each row is a case of its own."""
    seed: int = 0
    """This fixes every random choice."""

    @model_validator(mode="before")
    @classmethod
    def _makes_a_claim(cls, given: Any) -> Any:
        has_claim = given.get("accuracy") is not None or given.get("most_missed")
        return given if has_claim else given | {"accuracy": 0.95}

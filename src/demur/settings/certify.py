"""Settings of the `certify` analysis."""

from pydantic import Field

from demur.settings.base import Section


class CertifySettings(Section):
    """The promise to be certified."""

    accuracy: float = Field(0.95, gt=0, lt=1)
    """The least share of accepted cases that must be right."""

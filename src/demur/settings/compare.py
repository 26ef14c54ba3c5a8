"""Settings of the `compare` analysis."""

from demur.settings.base import Section


class CompareSettings(Section):
    """The defaults are the paper's protocol."""

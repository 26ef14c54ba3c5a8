"""Settings of the `select` analysis."""

from demur.settings.base import Section


class SelectSettings(Section):
    """The defaults are the paper's protocol."""

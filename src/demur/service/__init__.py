"""A model in service decides cases, and is audited and renewed."""

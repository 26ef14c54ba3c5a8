"""A new model from the outcomes that came back in service."""

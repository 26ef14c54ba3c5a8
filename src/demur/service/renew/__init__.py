"""A renewal makes a new model from the outcomes that came back in service."""

"""A whole table is labelled, at a stated accuracy, for the least reading."""

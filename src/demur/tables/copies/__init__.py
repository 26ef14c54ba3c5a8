"""Rows that were made from other rows of their table, and so are no independent evidence."""

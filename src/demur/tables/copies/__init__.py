"""Rows that were made from other rows of their table are no independent evidence."""

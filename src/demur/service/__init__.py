"""A model at work: its decisions and their outcomes."""

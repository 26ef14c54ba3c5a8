"""These are the stages of `select`."""

"""A model in service: recording its decisions, serving it, and renewing it."""

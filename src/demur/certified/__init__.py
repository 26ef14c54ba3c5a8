"""Choosing, saving and applying a certified model."""

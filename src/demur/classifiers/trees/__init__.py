"""Forests and gradient boosting."""

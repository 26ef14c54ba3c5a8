"""This package chooses a method and the thresholds to try, by cross-validation."""

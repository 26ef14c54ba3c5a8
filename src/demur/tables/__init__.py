"""This package turns files into typed columns and arrays, and splits their rows into folds."""

"""This package says how a system is written as genes, and how genes change."""

"""This package builds methods by name, and has a function for each stage of the workflow."""

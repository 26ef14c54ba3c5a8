"""This package holds what the classifiers learn.

These models are saved, opened and run without scikit-learn.
"""

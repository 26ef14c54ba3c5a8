"""Classifiers that give class probabilities, and the neighbour search."""

"""This package holds the classifiers that give class probabilities, and the neighbour search."""

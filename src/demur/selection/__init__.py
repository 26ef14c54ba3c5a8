"""Genetic selection of features, classifiers and combiners (Ruta)."""

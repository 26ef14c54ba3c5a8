"""This is Ruta's genetic selection of features, classifiers and combiners."""

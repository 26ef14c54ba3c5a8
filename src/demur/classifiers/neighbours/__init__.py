"""This package holds nearest neighbours, and the exact search that TCMNN shares with them."""

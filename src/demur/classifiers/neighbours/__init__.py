"""Nearest neighbours, and the exact search that TCMNN shares with them."""

"""Figures, tables and the page over many studies."""

"""This package reads files as cells, and writes them back."""

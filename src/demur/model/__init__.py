"""This package holds a certified model: how it decides, its certificate, and its file."""

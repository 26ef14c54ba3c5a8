"""Demur generates these tables."""

"""Confidence scores: ways to rank a base's answers, apart from the base itself."""

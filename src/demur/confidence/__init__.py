"""Confidence scores rank a base's answers, apart from the base itself."""

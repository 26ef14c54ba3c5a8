"""This package holds claims, the schemes that give evidence for them, and their tests."""

"""This package turns cells into typed columns."""

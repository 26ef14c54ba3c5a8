"""Deciding over HTTP."""

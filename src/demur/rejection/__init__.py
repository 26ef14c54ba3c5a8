"""Sweeps, metrics and the certificate tell what deferring the least reliable cases buys."""

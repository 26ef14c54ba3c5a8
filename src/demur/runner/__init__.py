"""This package runs the workflow: it launches Snakemake, and holds locks and fingerprints."""

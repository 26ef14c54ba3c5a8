"""Running the workflow: launching Snakemake, locks, fingerprints and jobs."""

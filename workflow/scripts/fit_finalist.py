from demur.certify.scattering import fit_finalist
from demur.runner.jobs import job

with job(snakemake):
    given, method = snakemake.input, snakemake.wildcards.method
    fit_finalist(given.course, given.rows, given.first, method, snakemake.output.model)

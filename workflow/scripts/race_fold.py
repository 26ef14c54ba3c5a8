from demur.certify.scattering import fit_fold
from demur.runner.jobs import job

with job(snakemake):
    given, method, fold = snakemake.input, snakemake.wildcards.method, snakemake.wildcards.fold
    fit_fold(given.course, given.first, method, int(fold), snakemake.output.outcomes)

from demur.certify.jobs import read_request, run_race
from demur.runner.jobs import job

with job(snakemake):
    files = dict(snakemake.input.items())
    request = read_request(files, snakemake.params.settings, snakemake.params.seed)
    output = snakemake.output
    run_race(request, files, snakemake.wildcards.scheme, output.race, output.finalists)

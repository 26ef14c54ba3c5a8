from demur.certify.jobs import read_request, run_divide
from demur.runner.jobs import job

with job(snakemake):
    files = dict(snakemake.input.items())
    request = read_request(files, snakemake.params.settings, snakemake.params.seed)
    output = snakemake.output
    run_divide(request, output.survey, output.situation)

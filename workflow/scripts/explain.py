from demur.certify.jobs import read_request, run_explain
from demur.runner.jobs import job

with job(snakemake):
    files = dict(snakemake.input.items())
    request = read_request(files, snakemake.params.settings, snakemake.params.seed)
    output = snakemake.output
    run_explain(request, files, output.explanation, output.validity)

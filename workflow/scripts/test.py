from demur.certify.jobs import read_request, run_test
from demur.runner.jobs import job

with job(snakemake):
    files = dict(snakemake.input.items())
    request = read_request(files, snakemake.params.settings, snakemake.params.seed)
    output = snakemake.output
    params = snakemake.params
    run_test(request, files, params.attempt, params.menu, output.model, output.certificate)

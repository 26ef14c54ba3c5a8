from demur._core.files import read_json
from demur.certify.attempts import place_of
from demur.certify.jobs import read_request, run_test
from demur.runner.jobs import job

with job(snakemake):
    files = dict(snakemake.input.items())
    request = read_request(files, snakemake.params.settings, snakemake.params.seed)
    output = snakemake.output
    checksums = read_json(snakemake.input.checksums)
    attempt = place_of(snakemake.params.attempt, checksums)
    menu = place_of(snakemake.params.menu, checksums)
    run_test(request, files, attempt, menu, output.model, output.certificate)

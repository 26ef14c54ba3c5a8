from demur._core.checksums import file_checksum
from demur._core.files import write_json
from demur.methods.prepare import prepare
from demur.runner.jobs import job
from demur.settings.table import TableSettings

with job(snakemake):
    params = snakemake.params
    settings = TableSettings(data=params.files, **params.settings)
    output = snakemake.output
    prepare(settings, output.cases, output.table, params.value, params.later)
    # A generated table is no file of the user's, and has no entry among `params.checksums`.
    pairs = zip(params.files, params.checksums, strict=False)
    write_json(output.checksums, [known or file_checksum(file) for file, known in pairs])

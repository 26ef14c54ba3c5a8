from demur._core.files import write_json
from demur.methods.prepare import load_prepared
from demur.methods.select.runs import select_runs
from demur.runner.jobs import job
from demur.settings.select import SelectSettings

with job(snakemake):
    prepared = load_prepared(snakemake.input.cases, snakemake.input.table)
    settings = SelectSettings(**snakemake.params.settings)
    runs = range(int(snakemake.wildcards.first), int(snakemake.wildcards.last) + 1)
    write_json(snakemake.output.part, select_runs(prepared, settings, snakemake.params.seed, runs))

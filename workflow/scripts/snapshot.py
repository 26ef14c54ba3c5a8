from demur.runner.jobs import job
from demur.settings.sources import Query
from demur.tables.io.snapshots import take_snapshot

with job(snakemake):
    take_snapshot(Query(**snakemake.params.query), snakemake.output.table)

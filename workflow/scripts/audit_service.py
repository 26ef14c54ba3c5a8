from demur._core.files import write_json, write_text
from demur.progress import log
from demur.runner.jobs import job
from demur.service.scheduled import files_of

with job(snakemake):
    service = snakemake.params.service | snakemake.params.paths
    found = files_of(snakemake.params.model, service).audit(service["ledger"])
    write_text(snakemake.output.page, found.page())
    write_json(snakemake.output.audit, found.as_mapping())
    log.info("%s See %s", found.headline, snakemake.output.page)

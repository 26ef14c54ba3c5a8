from pathlib import Path

from demur._core.files import read_json, write_json
from demur.progress import log
from demur.runner.jobs import job
from demur.service.scheduled import files_of

with job(snakemake):
    params = snakemake.params
    (folder := Path(params.folder, "service")).mkdir(parents=True, exist_ok=True)
    is_forced = read_json(snakemake.input.audit)["alarm"]
    files = files_of(params.model, params.service | params.paths)
    with files.for_renewal(params.service["ledger"]) as (ledger, model):
        renewed = ledger.renew(params.past, model, output=folder, force=is_forced)
    write_json(snakemake.output.renewal, renewed.as_mapping())
    log.info("%s", renewed.summary[-1])

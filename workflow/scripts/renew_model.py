from pathlib import Path

from demur._core.files import read_json, write_json
from demur.commands.renew import renew
from demur.progress import log
from demur.runner.jobs import job
from demur.service.renew.renewal import Renewal

with job(snakemake):
    params = snakemake.params
    files = params.files
    renewal = Renewal.of(
        params.model, files["decided"], params.past, files["outcomes"], files["id"]
    )
    folder = Path(params.folder, "service")
    alarm = read_json(snakemake.input.audit)["alarm"]
    done = renew(renewal, lambda model_id: folder / f"{model_id}.demur", force=alarm)
    write_json(snakemake.output.renewal, done)
    log.info("%s", done["summary"][-1])

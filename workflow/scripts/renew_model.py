from pathlib import Path

from demur._core.files import read_json, write_json
from demur.commands.renew import renew
from demur.progress import log
from demur.runner.jobs import job
from demur.service.renew.renewal import Renewal

with job(snakemake):
    files, past = snakemake.params.files, snakemake.params.past
    renewal = Renewal.of(files["model"], files["decided"], past, files["outcomes"], files["id"])
    folder, alarm = Path(snakemake.output.renewal).parent, read_json(snakemake.input.audit)["alarm"]
    done = renew(renewal, lambda model_id: folder / f"{model_id}.demur", force=alarm)
    write_json(snakemake.output.renewal, done)
    log.info("%s", done["summary"][-1])

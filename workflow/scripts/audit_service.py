from demur._core.files import write_json, write_text
from demur.model.archive import read_model
from demur.progress import log
from demur.runner.jobs import job
from demur.service.audit.audit import audit
from demur.service.audit.page import AuditReport
from demur.service.audit.words import findings
from demur.service.ledger import Ledger

with job(snakemake):
    files = snakemake.params.files
    model = read_model(snakemake.params.model)
    settings = model.certificate.provenance.reading.for_cells
    ledger = Ledger(model, files["decided"], files["outcomes"], files["id"], settings=settings)
    found = AuditReport.of(audit(ledger))
    write_text(snakemake.output.page, found.page())
    write_json(snakemake.output.audit, found.as_mapping())
    log.info("%s See %s", findings(found)[0], snakemake.output.page)

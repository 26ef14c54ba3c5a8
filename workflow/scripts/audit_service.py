from demur._core.files import write_json, write_text
from demur.certified.monitoring.audit import audit
from demur.certified.monitoring.ledger import Ledger
from demur.certified.service.renewal import cell_settings
from demur.certified.storage.archive import read_model
from demur.progress import log
from demur.reports.audit_words import findings
from demur.reports.pages.audit_page import AuditReport
from demur.runner.jobs import job

with job(snakemake):
    files = snakemake.params.files
    model = read_model(files["model"])
    settings = cell_settings(model.certificate.provenance.reading)
    ledger = Ledger(model, files["decided"], files["outcomes"], files["id"], settings=settings)
    found = AuditReport.of(audit(ledger))
    write_text(snakemake.output.page, found.page())
    write_json(snakemake.output.audit, found.as_mapping())
    log.info("%s See %s", findings(found)[0], snakemake.output.page)

from demur._core.files import write_json, write_text
from demur.config import Study
from demur.reports.pages.study_page import study_page
from demur.runner.fingerprint import versions
from demur.runner.jobs import job

with job(snakemake):
    params, output = snakemake.params, snakemake.output
    provenance = {name: params[name] for name in ("checksums", "seed", "study")}
    provenance["versions"] = versions()
    page, answer = study_page(Study(**params.study), snakemake.input, provenance)
    write_json(output.provenance, provenance)
    write_json(output.answer, answer)
    write_text(output.page, page)

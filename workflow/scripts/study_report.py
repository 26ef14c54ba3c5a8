from demur._core.files import read_json, write_json, write_text
from demur.config import Study
from demur.reports.pages.study_page import study_page
from demur.runner.fingerprint import versions
from demur.runner.jobs import job

with job(snakemake):
    params = snakemake.params
    output = snakemake.output
    checksums = dict(zip(params.study["data"], read_json(snakemake.input.checksums), strict=True))
    provenance = {"checksums": checksums, "seed": params.seed, "study": params.study}
    provenance["versions"] = versions()
    page, answer = study_page(Study(**params.study), snakemake.input, provenance)
    write_json(output.provenance, provenance)
    write_json(output.answer, answer)
    write_text(output.page, page)

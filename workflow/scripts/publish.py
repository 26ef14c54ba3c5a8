from demur._core.files import write_json
from demur.certify.publishing import publish
from demur.runner.jobs import job

with job(snakemake):
    files = snakemake.input
    params = snakemake.params
    done = publish(files.model, params.folder, params.least_share)
    if done["earlier"] and not done["published"]:
        from demur.service.in_force import check_on_unseen_rows

        done["check"] = check_on_unseen_rows(done["earlier"]["model"], files.cases, files.table)
    write_json(snakemake.output.publication, done | {"restorations": params.restorations})

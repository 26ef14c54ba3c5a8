# From a study's ledger or decided files to an audit, and a renewal.

from demur.runner.graph.service import AUDIT, Service

service = Service(project)


rule audit_service:
    input:
        unpack(service.inputs),
        model=in_force.inputs,
    output:
        page="results/{study}/service/audit.html",
        audit="results/{study}/service/audit.json",
    log:
        "results/{study}/logs/service/audit.log",
    localrule: IN_STORAGE
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(AUDIT, service.megabytes),
        runtime=request.minutes(AUDIT, service.megabytes),
    params:
        model=in_force.path,
        in_force=in_force.checksums,
        service=service.parameters,
        paths=service.paths,
        code=code("audit_service"),
    script:
        "../scripts/audit_service.py"


# A renewed model is not declared, since Snakemake would delete it before the next renewal.
rule renew_model:
    input:
        unpack(service.inputs),
        model=in_force.inputs,
        tables=tables.inputs,
        audit=rules.audit_service.output.audit,
    output:
        renewal="results/{study}/service/renewal.json",
    log:
        "results/{study}/logs/service/renew.log",
    localrule: IN_STORAGE
    conda:
        ENVIRONMENT
    threads: request.threads(100)
    resources:
        mem_mb=request.memory(RACE, service.renewal_megabytes, finalists_at_once),
        runtime=certify.minutes(RACE, service.renewal_megabytes),
    params:
        model=in_force.path,
        in_force=in_force.checksums,
        service=service.parameters,
        paths=service.paths,
        past=tables.paths,
        checksums=tables.checksums,
        folder=study_folder,
        code=code("renew_model"),
    script:
        "../scripts/renew_model.py"


rule service:
    input:
        service.results(),

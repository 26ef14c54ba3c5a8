# From a study's decided files and outcomes to an audit, and a renewal.


include: "service_functions.smk"


rule audit_service:
    input:
        publication=rules.publish.output.publication,
    output:
        page="results/{study}/service/audit.html",
        audit="results/{study}/service/audit.json",
    log:
        "results/{study}/logs/service/audit.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("audit_service", service_megabytes),
        runtime=minutes("audit_service", service_megabytes),
    params:
        files=from_study(lambda study: SERVICE[study.name]),
        code=code("audit_service"),
    script:
        "../scripts/audit_service.py"


# A renewed model is not declared, since Snakemake would delete it before the next renewal.
rule renew_model:
    input:
        audit=rules.audit_service.output.audit,
        generated=from_study(generated_table),
    output:
        renewal="results/{study}/service/renewal.json",
    log:
        "results/{study}/logs/service/renew.log",
    conda:
        ENVIRONMENT
    threads: threads_for(100)
    resources:
        mem_mb=memory("race_candidates", renewal_megabytes, finalists_at_once),
        runtime=race_minutes("race_candidates", renewal_megabytes),
    params:
        files=from_study(lambda study: SERVICE[study.name]),
        past=table_files,
        code=code("renew_model"),
    script:
        "../scripts/renew_model.py"


rule service:
    input:
        service_results(),

# From the finalists to a published model with its certificate.


rule certify:
    input:
        cases=rules.prepare.output.cases,
        table=rules.prepare.output.table,
        finalists=rules.race_candidates.output.finalists,
    output:
        model="results/{study}/certify/candidate.demur",
        certificate="results/{study}/certify/certificate.json",
        validity="results/{study}/certify/validity.csv",
        explanation="results/{study}/certify/explanation.json",
    log:
        "results/{study}/logs/certify/certify.log",
    group:
        "certify"
    conda:
        ENVIRONMENT
    threads: threads_for(1)
    resources:
        mem_mb=memory("certify"),
        runtime=race_minutes("certify"),
    params:
        settings=from_study(lambda study: study.certify.for_certificate),
        attempt=from_study(lambda study: attempt_of(study, CONFIG.seed)),
        menu=from_study(lambda study: menu_of(study, CONFIG.seed)),
        race=from_study(race_key),
        seed=CONFIG.seed,
        code=code("certify"),
    script:
        "../scripts/certify.py"


# Snakemake deletes a rule's outputs before it reruns. So model.demur and certificate.json are
# not declared: they are replaced by a rename, and a failed rerun leaves the last good ones.
rule publish:
    input:
        model=rules.certify.output.model,
        cases=rules.prepare.output.cases,
        table=rules.prepare.output.table,
    output:
        publication="results/{study}/certify/publication.json",
    log:
        "results/{study}/logs/certify/publish.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("certify"),
        runtime=minutes("certify"),
    params:
        folder=subpath(output.publication, ancestor=2),
        least_share=from_study(lambda study: study.certify.least_share),
        restorations=from_study(lambda study: RESTORATIONS[study.name]),
        code=code("publish"),
    script:
        "../scripts/publish.py"


rule models:
    input:
        expand(rules.publish.output.publication, study=studies_with("certify")),

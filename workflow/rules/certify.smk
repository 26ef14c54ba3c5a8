# From cases to a published model with its certificate.

from demur.methods.catalogue import CATALOGUE
from demur.methods.fingerprint import method_checksum
from demur.tables.encoding.text.files import folder_checksum


rule race_candidates:
    input:
        cases=rules.prepare.output.cases,
        table=rules.prepare.output.table,
    output:
        finalists="results/{study}/certify/finalists.zip",
    log:
        "results/{study}/logs/certify/race_candidates.log",
    group:
        "certify"
    conda:
        ENVIRONMENT
    threads: threads_for(100)
    resources:
        mem_mb=memory(30),
        runtime=minutes(0.5),
    params:
        settings=from_study(lambda study: study.certify.for_race),
        encoder=from_study(lambda study: folder_checksum(study.certify.encoder)),
        # Made from `input`, so not tracked: it only tells which evidence to prepare first.
        evidence=lambda wildcards, input: STUDIES[wildcards.study].certify.for_evidence,
        seed=CONFIG.seed,
        code=code("race_candidates"),
        methods=method_checksum(CATALOGUE.values()),
    script:
        "../scripts/race_candidates.py"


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
        mem_mb=memory(30),
        runtime=minutes(0.1),
    params:
        settings=from_study(lambda study: study.certify.for_certificate),
        attempt=from_study(lambda study: attempt_of(study, CONFIG.seed)),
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
        mem_mb=memory(20),
        runtime=minutes(0.05),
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

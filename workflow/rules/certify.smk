# From the prepared cases to a published model: divide, race, plan, test, explain, publish.

from demur.runner.graph.certify import RACE, STAGE, Certify, finalists_at_once, study_folder
from demur.runner.graph.service import InForce

certify = Certify(project, request, checkpoints)
in_force = InForce(project)


# The scheme depends on the table as well as the promise, so the race is chosen after this.
checkpoint divide:
    input:
        cases=rules.prepare.output.cases,
        table=rules.prepare.output.table,
    output:
        survey="results/{study}/certify/survey.zip",
        situation="results/{study}/certify/situation.json",
    log:
        "results/{study}/logs/certify/divide.log",
    conda:
        ENVIRONMENT
    threads: request.threads(1)
    resources:
        mem_mb=request.memory(STAGE),
        runtime=certify.minutes(STAGE),
    params:
        **certify.race_parameters,
        code=code("divide"),
    script:
        "../scripts/divide.py"


# No promise bears on this, and each scheme's race is kept, so a new accuracy refits nothing twice.
rule race:
    input:
        cases=rules.prepare.output.cases,
        table=rules.prepare.output.table,
        survey=rules.divide.output.survey,
        encoder=certify.encoder,
    output:
        race="results/{study}/certify/{scheme}/race.zip",
        finalists="results/{study}/certify/{scheme}/finalists.zip",
    log:
        "results/{study}/logs/certify/race-{scheme}.log",
    wildcard_constraints:
        scheme="holdout|cross|frozen",
    group:
        project.group("certify")
    conda:
        ENVIRONMENT
    threads: request.threads(100)
    resources:
        mem_mb=request.memory(RACE, times=finalists_at_once),
        runtime=certify.minutes(RACE),
    params:
        **certify.race_parameters,
        code=code("race"),
    script:
        "../scripts/race.py"


rule plan:
    input:
        cases=rules.prepare.output.cases,
        table=rules.prepare.output.table,
        survey=rules.divide.output.survey,
        encoder=certify.encoder,
        race=certify.race,
    output:
        plan="results/{study}/certify/plan.zip",
    log:
        "results/{study}/logs/certify/plan.log",
    group:
        project.group("certify")
    conda:
        ENVIRONMENT
    threads: request.threads(1)
    resources:
        mem_mb=request.memory(STAGE),
        runtime=certify.minutes(STAGE),
    params:
        **certify.promise_parameters,
        code=code("plan"),
    script:
        "../scripts/plan.py"


# Attempts are counted in this folder, so without a shared disk this runs here.
rule test:
    input:
        cases=rules.prepare.output.cases,
        table=rules.prepare.output.table,
        survey=rules.divide.output.survey,
        encoder=certify.encoder,
        race=certify.race,
        finalists=certify.finalists,
        plan=rules.plan.output.plan,
        checksums=rules.prepare.output.checksums,
    output:
        model="results/{study}/certify/candidate.demur",
        certificate="results/{study}/certify/certificate.json",
    log:
        "results/{study}/logs/certify/test.log",
    group:
        project.group("certify")
    localrule: IN_STORAGE
    conda:
        ENVIRONMENT
    threads: request.threads(1)
    resources:
        mem_mb=request.memory(STAGE),
        runtime=certify.minutes(STAGE),
    params:
        **certify.promise_parameters,
        attempt=certify.attempt,
        menu=certify.menu,
        checksums=tables.checksums,
        code=code("test"),
    script:
        "../scripts/test.py"


rule explain:
    input:
        cases=rules.prepare.output.cases,
        table=rules.prepare.output.table,
        survey=rules.divide.output.survey,
        encoder=certify.encoder,
        race=certify.race,
        plan=rules.plan.output.plan,
        model=rules.test.output.model,
    output:
        explanation="results/{study}/certify/explanation.json",
        validity="results/{study}/certify/validity.csv",
    log:
        "results/{study}/logs/certify/explain.log",
    group:
        project.group("certify")
    conda:
        ENVIRONMENT
    threads: request.threads(1)
    resources:
        mem_mb=request.memory(STAGE),
        runtime=certify.minutes(STAGE),
    params:
        **certify.promise_parameters,
        code=code("explain"),
    script:
        "../scripts/explain.py"


# Snakemake deletes a rule's outputs before it reruns. So model.demur and certificate.json are
# not declared: they are replaced by a rename, and a failed rerun leaves the last good ones.
rule publish:
    input:
        model=rules.test.output.model,
        explanation=rules.explain.output.explanation,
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
        mem_mb=request.memory(STAGE),
        runtime=request.minutes(STAGE),
    params:
        folder=study_folder,
        least_share=from_study(lambda study: study.certify.least_share),
        restorations=certify.restorations,
        code=code("publish"),
    script:
        "../scripts/publish.py"


rule copy_model:
    input:
        publication=rules.publish.output.publication,
    output:
        model=in_force.copy,
        certificate=["results/{study}/certificate.json"] if IN_STORAGE else [],
    log:
        "results/{study}/logs/certify/copy_model.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(),
    params:
        folder=study_folder,
        checksum=certify.published_checksum,
        code=code("copy_model"),
    script:
        "../scripts/copy_model.py"


rule models:
    input:
        expand("results/{study}/certify/publication.json", study=project.studies_with("certify")),
        expand(in_force.copy, study=project.studies_with("certify")) if IN_STORAGE else [],

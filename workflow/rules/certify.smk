# From the prepared cases to a published model: divide, race, plan, test, explain, publish.


include: "certify_functions.smk"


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
    threads: threads_for(1)
    resources:
        mem_mb=memory("certify"),
        runtime=race_minutes("certify"),
    params:
        **RACE_PARAMETERS,
        code=code("divide"),
    script:
        "../scripts/divide.py"


# No promise bears on this, and each scheme's race is kept, so a new accuracy refits nothing twice.
rule race:
    input:
        cases=rules.prepare.output.cases,
        table=rules.prepare.output.table,
        survey=rules.divide.output.survey,
    output:
        race="results/{study}/certify/{scheme}/race.zip",
        finalists="results/{study}/certify/{scheme}/finalists.zip",
    log:
        "results/{study}/logs/certify/race-{scheme}.log",
    wildcard_constraints:
        scheme="holdout|cross|frozen",
    group:
        "certify"
    conda:
        ENVIRONMENT
    threads: threads_for(100)
    resources:
        mem_mb=memory("race_candidates", times=finalists_at_once),
        runtime=race_minutes("race_candidates"),
    params:
        **RACE_PARAMETERS,
        code=code("race"),
    script:
        "../scripts/race.py"


rule plan:
    input:
        cases=rules.prepare.output.cases,
        table=rules.prepare.output.table,
        survey=rules.divide.output.survey,
        race=raced("race"),
    output:
        plan="results/{study}/certify/plan.zip",
    log:
        "results/{study}/logs/certify/plan.log",
    group:
        "certify"
    conda:
        ENVIRONMENT
    threads: threads_for(1)
    resources:
        mem_mb=memory("certify"),
        runtime=race_minutes("certify"),
    params:
        **PROMISE_PARAMETERS,
        code=code("plan"),
    script:
        "../scripts/plan.py"


rule test:
    input:
        cases=rules.prepare.output.cases,
        table=rules.prepare.output.table,
        survey=rules.divide.output.survey,
        race=raced("race"),
        finalists=raced("finalists"),
        plan=rules.plan.output.plan,
    output:
        model="results/{study}/certify/candidate.demur",
        certificate="results/{study}/certify/certificate.json",
    log:
        "results/{study}/logs/certify/test.log",
    group:
        "certify"
    conda:
        ENVIRONMENT
    threads: threads_for(1)
    resources:
        mem_mb=memory("certify"),
        runtime=race_minutes("certify"),
    params:
        **PROMISE_PARAMETERS,
        attempt=from_study(lambda study: attempt_of(study, CONFIG.seed)),
        menu=from_study(lambda study: menu_of(study, CONFIG.seed)),
        code=code("test"),
    script:
        "../scripts/test.py"


rule explain:
    input:
        cases=rules.prepare.output.cases,
        table=rules.prepare.output.table,
        survey=rules.divide.output.survey,
        race=raced("race"),
        plan=rules.plan.output.plan,
        model=rules.test.output.model,
    output:
        explanation="results/{study}/certify/explanation.json",
        validity="results/{study}/certify/validity.csv",
    log:
        "results/{study}/logs/certify/explain.log",
    group:
        "certify"
    conda:
        ENVIRONMENT
    threads: threads_for(1)
    resources:
        mem_mb=memory("certify"),
        runtime=race_minutes("certify"),
    params:
        **PROMISE_PARAMETERS,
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

# The menu for a study's claims. It tests nothing, and `certify` starts from the same finalists.


rule plan:
    input:
        cases=rules.prepare.output.cases,
        table=rules.prepare.output.table,
        finalists=rules.race_candidates.output.finalists,
    output:
        text="results/{study}/plan.txt",
    log:
        "results/{study}/logs/certify/plan.log",
    group:
        "certify"
    conda:
        ENVIRONMENT
    threads: threads_for(1)
    resources:
        mem_mb=memory("plan"),
        runtime=race_minutes("plan"),
    params:
        settings=from_study(lambda study: study.certify.for_certificate),
        menu=from_study(lambda study: menu_of(study, CONFIG.seed)),
        race=from_study(race_key),
        seed=CONFIG.seed,
        code=code("plan"),
    script:
        "../scripts/plan.py"


rule plans:
    input:
        expand(rules.plan.output.text, study=studies_with("certify")),

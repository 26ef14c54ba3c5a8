# What `demur plan` prints: the menu for a study's claims, from the race that `certify` will use.


rule menu:
    input:
        unpack(race_for_menu),
        cases=rules.prepare.output.cases,
        table=rules.prepare.output.table,
        survey=rules.divide.output.survey,
    output:
        text="results/{study}/plan.txt",
    log:
        "results/{study}/logs/certify/menu.log",
    group:
        "certify"
    conda:
        ENVIRONMENT
    threads: threads_for(1)
    resources:
        mem_mb=memory("plan"),
        runtime=race_minutes("plan"),
    params:
        **PROMISE_PARAMETERS,
        menu=from_study(lambda study: menu_of(study, CONFIG.seed)),
        code=code("menu"),
    script:
        "../scripts/menu.py"


rule plans:
    input:
        expand(rules.menu.output.text, study=studies_with("certify")),

# What `demur plan` prints: the menu for a study's claims, from the race that `certify` will use.


rule menu:
    input:
        unpack(certify.race_for_menu),
        cases=rules.prepare.output.cases,
        table=rules.prepare.output.table,
        survey=rules.divide.output.survey,
        encoder=certify.encoder,
        checksums=rules.prepare.output.checksums,
    output:
        text="results/{study}/plan.txt",
    log:
        "results/{study}/logs/certify/menu.log",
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
        menu=certify.menu,
        code=code("menu"),
    script:
        "../scripts/menu.py"


rule plans:
    input:
        expand("results/{study}/plan.txt", study=project.studies_with("certify")),

# Choosing among the methods. On a large table each method and fold is a job of its own.


include: "race_functions.smk"


rule start_race:
    input:
        cases=rules.prepare.output.cases,
        table=rules.prepare.output.table,
    output:
        course=temp("results/{study}/certify/.race/course.pickle"),
        rows=temp("results/{study}/certify/.race/rows.pickle"),
    log:
        "results/{study}/logs/certify/start_race.log",
    conda:
        ENVIRONMENT
    threads: threads_for(1)
    resources:
        mem_mb=memory("start_race"),
        runtime=race_minutes("start_race"),
    params:
        **RACE_PARAMETERS,
        scattered=from_study(scattered_methods),
        code=code("start_race"),
    script:
        "../scripts/start_race.py"


rule race_fold:
    input:
        course=rules.start_race.output.course,
        first=lambda wildcards: first_fold(wildcards) if int(wildcards.fold) else [],
    output:
        outcomes=temp(RACE_FOLD),
    log:
        "results/{study}/logs/certify/race_fold/{method}/{fold}.log",
    wildcard_constraints:
        fold=r"\d+",
    conda:
        ENVIRONMENT
    threads: race_threads
    resources:
        mem_mb=memory("race_fold"),
        runtime=race_minutes("race_fold"),
    params:
        code=code("race_fold"),
    script:
        "../scripts/race_fold.py"


rule fit_finalist:
    input:
        course=rules.start_race.output.course,
        rows=rules.start_race.output.rows,
        first=first_fold,
    output:
        model=temp("results/{study}/certify/.race/{method}-fitted.pickle"),
    log:
        "results/{study}/logs/certify/fit_finalist/{method}.log",
    conda:
        ENVIRONMENT
    threads: race_threads
    resources:
        mem_mb=memory("fit_finalist"),
        runtime=race_minutes("fit_finalist"),
    params:
        code=code("fit_finalist"),
    script:
        "../scripts/fit_finalist.py"


rule race_candidates:
    input:
        unpack(race_pieces),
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
        mem_mb=memory("race_candidates", times=fits_at_once),
        runtime=race_minutes("race_candidates"),
    params:
        **RACE_PARAMETERS,
        code=code("race_candidates"),
    script:
        "../scripts/race_candidates.py"

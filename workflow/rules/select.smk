# Ruta's selection of features, classifiers and combiners: independent runs, then their summary.


include: "select_functions.smk"


rule select_runs:
    input:
        cases=rules.prepare.output.cases,
        table=rules.prepare.output.table,
    output:
        part="results/{study}/select/parts/runs-{first}-{last}.json",
    log:
        "results/{study}/logs/select/runs-{first}-{last}.log",
    wildcard_constraints:
        first=r"\d+",
        last=r"\d+",
    conda:
        ENVIRONMENT
    threads: from_study(lambda study: usable(select_threads(study)))
    resources:
        mem_mb=memory("select_runs"),
        runtime=select_minutes,
    params:
        settings=from_study(select_settings),
        plugins=from_study(lambda study: list(map(plugin_parameter, study.select.plugins))),
        seed=CONFIG.seed,
        pool_code=from_study(pool_code),
        code=code("select_runs"),
    script:
        "../scripts/select_runs.py"


rule select_summary:
    input:
        parts=from_study(select_parts),
    output:
        summary=select_output("summary.csv", "summary"),
        differences=select_output("differences.csv", "differences"),
        runs="results/{study}/select/runs.csv",
        folds="results/{study}/select/folds.csv",
        history="results/{study}/select/history.csv",
        population="results/{study}/select/population.csv",
        space="results/{study}/select/space.json",
        systems="results/{study}/select/systems.json",
    log:
        "results/{study}/logs/select/summary.log",
    group:
        "select_results"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(),
        runtime=minutes(),
    params:
        code=code("select_summary"),
    script:
        "../scripts/select_summary.py"


rule select_model:
    input:
        cases=rules.prepare.output.cases,
        table=rules.prepare.output.table,
        summary=rules.select_summary.output.summary,
    output:
        model="results/{study}/select/model.demur",
    log:
        "results/{study}/logs/select/model.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("select_runs"),
        runtime=lambda wildcards, attempt: search_minutes(wildcards.study, 1, attempt),
    params:
        settings=from_study(select_settings),
        seed=CONFIG.seed,
        pool_code=from_study(pool_code),
        code=code("select_model"),
    script:
        "../scripts/select_model.py"


rule select_figures:
    input:
        **rules.select_summary.output,
    output:
        **{
            name: [select_output(f"figures/{name}.{kind}", name) for kind in ("png", "pdf")]
            for name in SELECT_FIGURES
        },
    log:
        "results/{study}/logs/select/figures.log",
    group:
        "select_results"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(),
        runtime=minutes(),
    params:
        title=from_study(lambda study: study.title),
        code=code("select_figures"),
    script:
        "../scripts/select_figures.py"


rule ruta_tables_and_figures:
    input:
        results=select_results(studies_of("ruta")),
    output:
        **{
            name: [ruta_output(f"figure{number}.{kind}", name) for kind in ("png", "pdf")]
            for number, name in enumerate(("cube", "operators", *SELECT_FIGURES), start=1)
        },
        table1=[ruta_output(f"table1.{kind}", "space") for kind in ("csv", "tex")],
        table2=[ruta_output(f"table2.{kind}", "summary") for kind in ("csv", "tex")],
        differences=ruta_output("table2-differences.csv", "differences"),
    log:
        "results/papers/logs/ruta.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(),
        runtime=minutes(),
    params:
        studies=ruta_studies(),
        seed=CONFIG.seed,
        code=code("select_paper"),
    script:
        "../scripts/select_paper.py"


rule select_all:
    input:
        select_results(studies_with("select")),
        expand(rules.select_figures.output, study=studies_with("select")),
        [model for name in studies_with("select") for model in selected_model(STUDIES[name])],


rule ruta_paper:
    input:
        rules.ruta_tables_and_figures.output if studies_of("ruta") else [],

# Ruta's selection of features, classifiers and combiners: independent runs, then their summary.

from demur.runner.graph.select import (
    SEARCH,
    SELECT_FIGURES,
    Select,
    ruta_output,
    select_figures,
    select_output,
    select_results,
    selected_model,
)

select = Select(project, request)


rule select_runs:
    input:
        cases=rules.prepare.output.cases,
        table=rules.prepare.output.table,
        plugins=select.plugin_files,
    output:
        part="results/{study}/select/parts/runs-{first}-{last}.json",
    log:
        "results/{study}/logs/select/runs-{first}-{last}.log",
    wildcard_constraints:
        first=r"\d+",
        last=r"\d+",
    conda:
        ENVIRONMENT
    threads: select.threads
    resources:
        mem_mb=request.memory(SEARCH),
        runtime=select.minutes_of_runs,
    params:
        settings=select.settings,
        plugins=select.plugins,
        seed=SEED,
        pool_code=select.pool_code,
        code=code("select_runs"),
    script:
        "../scripts/select_runs.py"


rule select_summary:
    input:
        parts=select.parts,
    output:
        summary=select_output("results/{study}/select/summary.csv", "summary"),
        differences=select_output("results/{study}/select/differences.csv", "differences"),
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
        mem_mb=request.memory(),
        runtime=request.minutes(),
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
        mem_mb=request.memory(SEARCH),
        runtime=select.minutes_of_search,
    params:
        settings=select.settings,
        seed=SEED,
        pool_code=select.pool_code,
        code=code("select_model"),
    script:
        "../scripts/select_model.py"


rule select_figures:
    input:
        **rules.select_summary.output,
    output:
        **{name: select_output(select_figures("{study}", name), name) for name in SELECT_FIGURES},
    log:
        "results/{study}/logs/select/figures.log",
    group:
        "select_results"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(),
    params:
        title=from_study(lambda study: study.title),
        code=code("select_figures"),
    script:
        "../scripts/select_figures.py"


rule ruta_tables_and_figures:
    input:
        results=select_results(project.studies_of("ruta")),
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
        mem_mb=request.memory(),
        runtime=request.minutes(),
    params:
        studies=select.ruta_studies,
        seed=SEED,
        code=code("select_paper"),
    script:
        "../scripts/select_paper.py"


rule select_all:
    input:
        select_results(project.studies_with("select")),
        [select_figures(s, name) for s in project.studies_with("select") for name in SELECT_FIGURES],
        [
            model
            for name in project.studies_with("select")
            for model in selected_model(project.studies[name])
        ],
        rules.across_designs.input,


rule ruta_paper:
    input:
        rules.ruta_tables_and_figures.output if project.studies_of("ruta") else [],

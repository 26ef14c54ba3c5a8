# The figures of each study that compares, and the table and figures of Smirnov et al.

# A rule's outputs are fixed, so there is one for each set of curves. One job draws a whole study.
for curves, names in figures.studies_by_curves().items():

    rule:
        name:
            drawing_rule(curves)
        input:
            sweeps="results/{study}/compare/sweeps.csv",
            summary="results/{study}/compare/summary.csv",
            validity="results/{study}/compare/validity.csv",
            augrc="results/{study}/compare/augrc.csv",
            classes="results/{study}/compare/classes.json",
            best_possible=from_study(best_possible_sweep),
        output:
            curves=reported(curve_files("{study}", curves), "compare_curves"),
            validity=reported(figure_files("{study}", "validity"), "compare_validity"),
            augrc=reported(figure_files("{study}", "augrc"), "compare_augrc"),
        log:
            "results/{study}/logs/compare/draw_comparison.log",
        wildcard_constraints:
            study=one_of(names),
        group:
            "compare_results"
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=request.memory(),
            runtime=request.minutes(),
        params:
            title=from_study(lambda study: study.title),
            bases=compare.setting("base_names"),
            curves=figures.curves_by_name,
            code=code("draw_comparison"),
        script:
            "../scripts/draw_comparison.py"


rule smirnov_paper:
    input:
        figures.of_smirnov(project.studies_of("smirnov")),


rule smirnov_table:
    input:
        summaries=[
            f"results/{study}/compare/summary.csv" for study in project.studies_of("smirnov")
        ],
    output:
        csv=report(
            "results/papers/smirnov/table1.csv",
            caption="../report/smirnov_table1.rst",
            category="Smirnov et al.",
        ),
        tex="results/papers/smirnov/table1.tex",
    log:
        "results/papers/logs/smirnov/table1.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(),
    params:
        titles=[project.studies[study].title for study in project.studies_of("smirnov")],
        code=code("smirnov_table"),
    script:
        "../scripts/smirnov_table.py"


rule smirnov_diagram:
    output:
        figure=report(
            in_each_format("results/papers/smirnov/figure1"),
            caption="../report/smirnov_figure1.rst",
            category="Smirnov et al.",
        ),
    log:
        "results/papers/logs/smirnov/figure1.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(),
    params:
        code=code("smirnov_diagram"),
    script:
        "../scripts/smirnov_diagram.py"


rule smirnov_curves:
    input:
        figure=smirnov_original,
    output:
        figure=reported(
            in_each_format("results/papers/smirnov/{study}/figure{number}"),
            "compare_curves",
            category="Smirnov et al.",
        ),
    log:
        "results/papers/logs/smirnov/{study}/figure{number}.log",
    wildcard_constraints:
        number=r"[234]|-\w+",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(),
    params:
        title=from_study(lambda study: study.title),
        code=code("copy_figure"),
    script:
        "../scripts/copy_figure.py"

# Many studies together. When does SST work, and does the cube's gain survive held-out rows?

from demur.runner.graph.across import asked_pairs, named_studies


rule gather_studies:
    input:
        summaries=compare.of_each_repeat("summary.csv"),
        calibrations=compare.of_each_repeat("calibration.csv"),
        times=compare.of_each_repeat("cpu.csv"),
    output:
        results=report(
            "results/across-studies/results.csv",
            caption="../report/across_results.rst",
            category="Across studies",
        ),
        gains="results/across-studies/gains.csv",
        cpu="results/across-studies/cpu.csv",
        duels=["results/across-studies/duels.csv", "results/across-studies/duels-aurc.csv"],
        ranks=["results/across-studies/ranks.json", "results/across-studies/ranks-aurc.json"],
    log:
        "results/across-studies/logs/gather_studies.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(),
    params:
        repeats=compare.named_repeats(),
        pairs=asked_pairs(project),
        code=code("gather_studies"),
    script:
        "../scripts/gather_studies.py"


rule report_across:
    input:
        **rules.gather_studies.output,
    output:
        ranks=report(
            in_each_format("results/across-studies/ranks"),
            caption="../report/across_ranks.rst",
            category="Across studies",
        ),
        gain=report(
            in_each_format("results/across-studies/gain"),
            caption="../report/across_gain.rst",
            category="Across studies",
        ),
        table="results/across-studies/table.tex",
        page="results/across-studies/report.html",
    log:
        "results/across-studies/logs/report_across.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(),
    params:
        code=code("report_across"),
    script:
        "../scripts/report_across.py"


rule across_studies:
    input:
        [rules.report_across.output.page] if len(compare.studies) >= FEWEST_TO_GATHER else [],


rule gather_designs:
    input:
        expand("results/{study}/select/summary.csv", study=project.studies_with("select")),
    output:
        results=report(
            "results/across-studies/select/results.csv",
            caption="../report/across_results.rst",
            category="Across studies",
            subcategory="select",
        ),
        duels="results/across-studies/select/duels.csv",
        search_duels="results/across-studies/select/duels-search_error.csv",
        ranks="results/across-studies/select/ranks.json",
        search_ranks="results/across-studies/select/ranks-search_error.json",
    log:
        "results/across-studies/logs/gather_designs.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(),
    params:
        studies=named_studies(project, "select"),
        code=code("gather_designs"),
    script:
        "../scripts/gather_designs.py"


rule report_designs:
    input:
        **rules.gather_designs.output,
    output:
        ranks=report(
            in_each_format("results/across-studies/select/ranks"),
            caption="../report/across_ranks.rst",
            category="Across studies",
            subcategory="select",
        ),
        table="results/across-studies/select/table.tex",
        page="results/across-studies/select/report.html",
    log:
        "results/across-studies/logs/report_designs.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(),
    params:
        code=code("report_designs"),
    script:
        "../scripts/report_designs.py"


rule across_designs:
    input:
        (
            [rules.report_designs.output.page]
            if len(project.studies_with("select")) >= FEWEST_TO_GATHER
            else []
        ),

# When does SST work? All studies that compare, gathered over their seeds.


rule gather_studies:
    input:
        summaries=compare.of_each_repeat("summary.csv"),
        calibrations=compare.of_each_repeat("calibration.csv"),
    output:
        results=report(
            "results/across-studies/results.csv",
            caption="../report/across_results.rst",
            category="Across studies",
        ),
        gains="results/across-studies/gains.csv",
        duels="results/across-studies/duels.csv",
        ranks="results/across-studies/ranks.json",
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
        code=code("gather_studies"),
    script:
        "../scripts/gather_studies.py"


rule report_across:
    input:
        results=rules.gather_studies.output.results,
        gains=rules.gather_studies.output.gains,
        duels=rules.gather_studies.output.duels,
        ranks=rules.gather_studies.output.ranks,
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

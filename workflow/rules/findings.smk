# A run's main tables as Markdown, without its figures and pages.

from demur.runner.graph.papers import paper_results, raced


rule findings:
    input:
        **paper_results(project),
        methods=rules.gather_studies.output if rules.across_studies.input else [],
        designs=rules.gather_designs.output if rules.across_designs.input else [],
        races=expand("results/{study}/certify/certificate.json", study=raced(project)),
    output:
        tables="results/findings.md",
    log:
        "results/.logs/findings.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(),
    params:
        smirnov_titles=titles_of(project, "smirnov"),
        ruta_studies=select.ruta_studies,
        code=code("findings"),
    script:
        "../scripts/findings.py"

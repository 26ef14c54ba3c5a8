# Each paper's claims, judged by the studies that feed it.

from demur.runner.graph.papers import claims, smirnov_results, titles_of


rule smirnov_claims:
    input:
        **smirnov_results(project),
    output:
        claims=report(
            "results/papers/smirnov/claims.csv",
            caption="../report/claims.rst",
            category="Smirnov et al.",
        ),
    log:
        "results/papers/logs/smirnov/claims.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(),
    params:
        titles=titles_of(project, "smirnov"),
        code=code("smirnov_claims"),
    script:
        "../scripts/smirnov_claims.py"


rule ruta_claims:
    input:
        results=select_results(project.studies_of("ruta")),
    output:
        claims=report(
            "results/papers/ruta/claims.csv",
            caption="../report/claims.rst",
            category="Ruta's paper",
        ),
    log:
        "results/papers/logs/ruta_claims.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(),
    params:
        studies=select.ruta_studies,
        code=code("ruta_claims"),
    script:
        "../scripts/ruta_claims.py"


rule paper_figures:
    input:
        rules.smirnov_paper.input,
        rules.ruta_paper.input,
        claims(project, "smirnov"),
        claims(project, "ruta"),

# The synthetic stand-in for the paper's private table.


rule generate_roadside:
    output:
        table="results/{study}/synthetic/table.csv",
        probabilities="results/{study}/synthetic/probabilities.csv",
    log:
        "results/{study}/logs/generate_roadside.log",
    group:
        project.group("prepare")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(),
    params:
        code=code("roadside"),
    script:
        "../scripts/roadside.py"


rule sweep_best_possible:
    input:
        table="results/{study}/synthetic/table.csv",
        probabilities="results/{study}/synthetic/probabilities.csv",
    output:
        sweep="results/{study}/compare/best_possible.csv",
    log:
        "results/{study}/logs/compare/sweep_best_possible.log",
    group:
        "compare_results"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(),
    params:
        code=code("best_possible"),
    script:
        "../scripts/best_possible.py"

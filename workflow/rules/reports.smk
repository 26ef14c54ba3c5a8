# The pages: one for each study, and an index.

from demur.runner.graph.pages import Pages

pages = Pages(project, figures, service)


rule study_report:
    input:
        unpack(pages.study_results),
    output:
        page=report(
            "results/{study}/report.html", caption="../report/study_report.rst", category="{study}"
        ),
        answer="results/{study}/answer.json",
        provenance="results/{study}/provenance.json",
    log:
        "results/{study}/logs/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(),
    params:
        study=from_study(lambda study: study.on_record),
        checksums=tables.checksums,
        seed=SEED,
        code=code("study_report"),
    script:
        "../scripts/study_report.py"


rule index:
    input:
        answers=expand("results/{study}/answer.json", study=project.studies),
        others=pages.other_answers(),
        across=[*rules.across_studies.input, *rules.across_designs.input],
        papers=rules.paper_figures.input,
    output:
        page="results/index.html",
    log:
        "results/.logs/index.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(),
    params:
        code=code("index"),
    script:
        "../scripts/index.py"

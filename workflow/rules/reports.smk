# The pages: one for each study, and an index.


include: "reports_functions.smk"


rule study_report:
    input:
        unpack(from_study(study_results)),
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
        mem_mb=memory(),
        runtime=minutes(),
    params:
        study=from_study(lambda study: study.on_record),
        checksums=from_study(lambda study: {file: file_checksum(file) for file in study.data}),
        seed=CONFIG.seed,
        code=code("study_report"),
    script:
        "../scripts/study_report.py"


rule index:
    input:
        answers=expand(rules.study_report.output.answer, study=STUDIES),
        others=other_answers(),
        across=rules.across_studies.input,
        papers=[*rules.smirnov_paper.input, *rules.ruta_paper.input],
    output:
        page="results/index.html",
    log:
        "results/.logs/index.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(),
        runtime=minutes(),
    params:
        code=code("index"),
    script:
        "../scripts/index.py"

# Which method knows best when it is right? From a study's cases to its sweeps.
#
# A `place` is `compare`, or a folder within it for each job where `folds_per_job` splits the folds.


include: "compare_functions.smk"
include: "roadside.smk"
include: "compare_figures.smk"


wildcard_constraints:
    place=one_of(place for study in COMPARED for place in fold_jobs(study)),
    base=one_of(name for settings in COMPARED.values() for name in settings.base_names),
    machine=one_of(name for settings in COMPARED.values() for name in settings.transductive_names),


ruleorder: join_folds > fit_base > score_transductive > score_ensembles


rule compare_all:
    input:
        [f"results/{study}/compare/summary.csv" for study in COMPARED],
        [file for study in COMPARED for file in compare_figures(study)],


rule plan_folds:
    input:
        cases="results/{study}/prepared/cases.parquet",
        table="results/{study}/prepared/table.json",
    output:
        folds="results/{study}/compare/folds.parquet",
    log:
        "results/{study}/logs/compare/plan_folds.log",
    group:
        "prepare"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(20),
        runtime=minutes(0.05),
    params:
        folds=compare_setting("folds"),
        inner_folds=compare_setting("inner_folds"),
        seed=CONFIG.seed,
        code=code("plan_folds"),
    script:
        "../scripts/plan_folds.py"


rule fit_base:
    input:
        unpack(fold_inputs("base_names")),
    output:
        scores="results/{study}/{place}/scores/{base}.parquet",
        out_of_fold="results/{study}/{place}/out_of_fold/{base}.parquet",
        settings="results/{study}/{place}/settings/{base}.parquet",
    log:
        "results/{study}/logs/{place}/fit_base/{base}.log",
    group:
        "base"
    conda:
        ENVIRONMENT
    threads: plugin_threads
    resources:
        mem_mb=memory(150),
        runtime=minutes(20),
    params:
        own=own_plugin,
        folds=job_folds,
        seed=CONFIG.seed,
        code=code("fit_base"),
    script:
        "../scripts/fit_base.py"


rule stack_meta_data:
    input:
        scores="results/{study}/{place}/scores/{base}.parquet",
        out_of_fold="results/{study}/{place}/out_of_fold/{base}.parquet",
    output:
        meta_data="results/{study}/{place}/meta_data/{base}.parquet",
    log:
        "results/{study}/logs/{place}/stack_meta_data/{base}.log",
    group:
        "base"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(150),
        runtime=minutes(0.1),
    params:
        code=code("stack_meta_data"),
    script:
        "../scripts/stack_meta_data.py"


rule score_ensembles:
    input:
        unpack(fold_inputs("base_names")),
        meta_data="results/{study}/{place}/meta_data/{base}.parquet",
    output:
        mct_scores="results/{study}/{place}/scores/mct-{base}.parquet",
        mct_settings="results/{study}/{place}/settings/mct-{base}.parquet",
        sst_scores="results/{study}/{place}/scores/sst-{base}.parquet",
        sst_settings="results/{study}/{place}/settings/sst-{base}.parquet",
    log:
        "results/{study}/logs/{place}/score_ensembles/{base}.log",
    group:
        "base"
    conda:
        ENVIRONMENT
    threads: fold_threads
    resources:
        mem_mb=memory(200),
        runtime=minutes(20),
    params:
        n_neighbors=compare_setting("n_neighbors"),
        weight=compare_setting("weight"),
        reliability=compare_setting("reliability"),
        folds=job_folds,
        code=code("score_ensembles"),
    script:
        "../scripts/score_ensembles.py"


rule score_transductive:
    input:
        unpack(fold_inputs("transductive_names")),
    output:
        scores="results/{study}/{place}/scores/{machine}.parquet",
        settings="results/{study}/{place}/settings/{machine}.parquet",
    log:
        "results/{study}/logs/{place}/score_transductive/{machine}.log",
    conda:
        ENVIRONMENT
    threads: plugin_threads
    resources:
        mem_mb=memory(150),
        runtime=minutes(20),
    params:
        own=own_plugin,
        n_neighbors=own_neighbours,
        reliability=compare_setting("reliability"),
        folds=job_folds,
        seed=CONFIG.seed,
        code=code("score_transductive"),
    script:
        "../scripts/score_transductive.py"


rule join_folds:
    input:
        scores=parts_to_join("scores"),
        settings=parts_to_join("settings"),
    output:
        scores="results/{study}/compare/scores/{method}.parquet",
        settings="results/{study}/compare/settings/{method}.parquet",
    log:
        "results/{study}/logs/compare/join_folds/{method}.log",
    wildcard_constraints:
        study=one_of(study for study in COMPARED if len(fold_jobs(study)) > 1),
        method=r"[\w-]+",
    group:
        "compare_results"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(20),
        runtime=minutes(0.05),
    params:
        code=code("join_folds"),
    script:
        "../scripts/join_folds.py"


rule sweep_thresholds:
    input:
        cases="results/{study}/prepared/cases.parquet",
        table="results/{study}/prepared/table.json",
        scores=of_each_method("scores"),
        settings=of_each_method("settings"),
    output:
        sweeps="results/{study}/compare/sweeps.csv",
        summary=report(
            "results/{study}/compare/summary.csv",
            caption="../report/compare_summary.rst",
            category="Compare",
            subcategory="{study}",
        ),
        augrc="results/{study}/compare/augrc.csv",
        validity="results/{study}/compare/validity.csv",
        settings="results/{study}/compare/settings.csv",
        classes="results/{study}/compare/classes.json",
    log:
        "results/{study}/logs/compare/sweep_thresholds.log",
    group:
        "compare_results"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(40),
        runtime=minutes(0.1),
    params:
        methods=compare_setting("methods"),
        title=from_study(lambda study: study.title),
        code=code("sweep_thresholds"),
    script:
        "../scripts/sweep_thresholds.py"

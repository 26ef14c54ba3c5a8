# Which method knows best when it is right? From a study's cases to its sweeps.
#
# A `repeat` is `compare`, or a folder within it for each further seed. A `place` is a repeat, or a
# folder within it for each job where `folds_per_job` splits the folds.


include: "compare_functions.smk"
include: "roadside.smk"
include: "compare_figures.smk"
include: "across.smk"


wildcard_constraints:
    repeat=r"compare(?:/seed-\d+)?",
    place=r"compare(?:/seed-\d+)?(?:/folds-\d+-\d+)?",
    stacked=methods_as("stacked"),
    base=methods_as("base"),
    machine=methods_as("machine"),


ruleorder: join_folds > fit_base > score_transductive > score_ensembles > score_stacked


rule compare_all:
    input:
        of_each_repeat("summary.csv"),
        [file for study in COMPARED for file in compare_figures(study)],
        rules.across_studies.input,


rule plan_folds:
    input:
        cases="results/{study}/prepared/cases.parquet",
        table="results/{study}/prepared/table.json",
    output:
        folds="results/{study}/{repeat}/folds.parquet",
    log:
        "results/{study}/logs/{repeat}/plan_folds.log",
    group:
        "prepare"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("plan_folds"),
        runtime=minutes("plan_folds"),
    params:
        folds=compare_setting("folds"),
        inner_folds=compare_setting("inner_folds"),
        seed=job_seed,
        code=code("plan_folds"),
    script:
        "../scripts/plan_folds.py"


rule fit_base:
    input:
        unpack(fold_inputs),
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
        mem_mb=base_memory,
        runtime=base_minutes,
    params:
        own=own_plugin,
        folds=job_folds,
        seed=job_seed,
        base_code=base_code,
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
        mem_mb=memory("stack_meta_data", times=fold_count),
        runtime=minutes("stack_meta_data", times=fold_count),
    params:
        code=code("stack_meta_data"),
    script:
        "../scripts/stack_meta_data.py"


rule score_ensembles:
    input:
        unpack(fold_inputs),
        meta_data=["results/{study}/{place}/meta_data/{base}.parquet"],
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
    threads: threads_for(1)
    resources:
        mem_mb=memory("score_ensembles", times=folds_at_once),
        runtime=minutes("score_ensembles", times=folds_in_turn, power=2),
    params:
        n_neighbors=compare_setting("n_neighbors"),
        weight=compare_setting("weight"),
        reliability=compare_setting("reliability"),
        folds=job_folds,
        mondrian=False,
        code=code("score_ensembles"),
    script:
        "../scripts/score_ensembles.py"


rule score_stacked:
    input:
        unpack(fold_inputs),
        meta_data=stacked_meta_data,
    output:
        sst_scores="results/{study}/{place}/scores/{stacked}.parquet",
        sst_settings="results/{study}/{place}/settings/{stacked}.parquet",
    log:
        "results/{study}/logs/{place}/score_stacked/{stacked}.log",
    conda:
        ENVIRONMENT
    threads: threads_for(1)
    resources:
        mem_mb=memory("score_ensembles", times=folds_at_once),
        runtime=minutes("score_ensembles", times=folds_in_turn, power=2),
    params:
        n_neighbors=compare_setting("n_neighbors"),
        weight=compare_setting("weight"),
        reliability=compare_setting("reliability"),
        folds=job_folds,
        mondrian=is_mondrian,
        code=code("score_ensembles"),
    script:
        "../scripts/score_ensembles.py"


rule score_transductive:
    input:
        unpack(fold_inputs),
    output:
        scores="results/{study}/{place}/scores/{machine}.parquet",
        settings="results/{study}/{place}/settings/{machine}.parquet",
    log:
        "results/{study}/logs/{place}/score_transductive/{machine}.log",
    conda:
        ENVIRONMENT
    threads: plugin_threads
    resources:
        mem_mb=memory("score_transductive", times=folds_at_once),
        runtime=minutes("score_transductive", times=folds_in_turn, power=2),
    params:
        own=own_plugin,
        n_neighbors=own_neighbours,
        reliability=compare_setting("reliability"),
        folds=job_folds,
        seed=job_seed,
        mondrian=is_mondrian,
        code=code("score_transductive"),
    script:
        "../scripts/score_transductive.py"


rule join_folds:
    input:
        scores=parts_to_join("scores"),
        settings=parts_to_join("settings"),
    output:
        scores="results/{study}/{repeat}/scores/{method}.parquet",
        settings="results/{study}/{repeat}/settings/{method}.parquet",
    log:
        "results/{study}/logs/{repeat}/join_folds/{method}.log",
    wildcard_constraints:
        study=one_of(study for study in COMPARED if len(fold_jobs(study)) > 1),
        method=r"[\w-]+",
    group:
        "compare_results"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("join_folds"),
        runtime=minutes("join_folds"),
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
        sweeps="results/{study}/{repeat}/sweeps.csv",
        summary=report(
            "results/{study}/{repeat}/summary.csv",
            caption="../report/compare_summary.rst",
            category="Compare",
            subcategory="{study}",
            labels={"table": "{repeat}/summary.csv"},
        ),
        augrc="results/{study}/{repeat}/augrc.csv",
        validity="results/{study}/{repeat}/validity.csv",
        settings="results/{study}/{repeat}/settings.csv",
        calibration="results/{study}/{repeat}/calibration.csv",
        classes="results/{study}/{repeat}/classes.json",
    log:
        "results/{study}/logs/{repeat}/sweep_thresholds.log",
    group:
        "compare_results"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("sweep_thresholds", times=method_share),
        runtime=minutes("sweep_thresholds", times=method_share),
    params:
        methods=compare_setting("methods"),
        title=from_study(lambda study: study.title),
        code=code("sweep_thresholds"),
    script:
        "../scripts/sweep_thresholds.py"

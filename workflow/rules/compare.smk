# Which method knows best when it is right? From a study's cases to its sweeps.
# demur.runner.graph.compare explains the wildcards `repeat` and `place`.

from demur.runner.graph.compare import FEWEST_TO_GATHER, JOIN, Compare
from demur.runner.graph.figures import (
    Figures,
    best_possible_sweep,
    curve_files,
    drawing_rule,
    figure_files,
    in_each_format,
    reported,
    smirnov_original,
)

compare = Compare(project, request)
figures = Figures(compare.studies)


include: "roadside.smk"
include: "compare_scores.smk"
include: "compare_figures.smk"
include: "across.smk"


ruleorder: import_scores > join_folds > fit_base > score_transductive
ruleorder: join_folds > score_ensembles > score_stacked > score_confidence


rule compare_all:
    input:
        compare.of_each_repeat("summary.csv"),
        [file for study in compare.studies for file in figures.of(study)],
        rules.across_studies.input,


rule plan_folds:
    input:
        cases="results/{study}/prepared/cases.parquet",
        table="results/{study}/prepared/table.json",
    output:
        folds="results/{study}/{repeat}/folds.parquet",
        exported="results/{study}/{repeat}/folds.csv",
    log:
        "results/{study}/logs/{repeat}/plan_folds.log",
    wildcard_constraints:
        **compare.patterns,
    group:
        project.group("prepare")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(ONE_PASS),
        runtime=request.minutes(ONE_PASS),
    params:
        folds=compare.setting("folds"),
        inner_folds=compare.setting("inner_folds"),
        seed=compare.seed,
        code=code("plan_folds"),
    script:
        "../scripts/plan_folds.py"


rule fit_base:
    input:
        unpack(compare.fold_inputs),
    output:
        scores="results/{study}/{place}/scores/{base}.parquet",
        out_of_fold="results/{study}/{place}/out_of_fold/{base}.parquet",
        inner_scores="results/{study}/{place}/inner_scores/{base}.parquet",
        settings="results/{study}/{place}/settings/{base}.parquet",
        cpu="results/{study}/{place}/cpu/{base}.parquet",
    log:
        "results/{study}/logs/{place}/fit_base/{base}.log",
    wildcard_constraints:
        **compare.patterns,
    group:
        project.group("base")
    conda:
        ENVIRONMENT
    threads: compare.threads
    resources:
        mem_mb=compare.base_memory,
        runtime=compare.base_minutes,
    params:
        own=compare.plugin,
        folds=compare.folds,
        seed=compare.seed,
        base_code=compare.method_code,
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
    wildcard_constraints:
        **compare.patterns,
    group:
        project.group("base")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(ONE_PASS, times=compare.fold_count),
        runtime=request.minutes(ONE_PASS, times=compare.fold_count),
    params:
        code=code("stack_meta_data"),
    script:
        "../scripts/stack_meta_data.py"


rule score_ensembles:
    input:
        unpack(compare.fold_inputs),
        meta_data=compare.of_its_bases("meta_data"),
    output:
        scores="results/{study}/{place}/scores/{ensemble}.parquet",
        settings="results/{study}/{place}/settings/{ensemble}.parquet",
        cpu="results/{study}/{place}/cpu/{ensemble}.parquet",
    log:
        "results/{study}/logs/{place}/score_ensembles/{ensemble}.log",
    wildcard_constraints:
        **compare.patterns,
    group:
        project.group("base")
    conda:
        ENVIRONMENT
    threads: request.threads(1)
    resources:
        mem_mb=request.memory(NEIGHBOURS, times=compare.folds_at_once),
        runtime=request.minutes(NEIGHBOURS, times=compare.folds_in_turn),
    params:
        n_neighbors=compare.setting("n_neighbors"),
        weight=compare.weights,
        reliability=compare.setting("reliability"),
        folds=compare.folds,
        mondrian=False,
        code=code("score_ensembles"),
    script:
        "../scripts/score_ensembles.py"


rule score_stacked:
    input:
        unpack(compare.fold_inputs),
        meta_data=compare.of_its_bases("meta_data"),
    output:
        scores="results/{study}/{place}/scores/{stacked}.parquet",
        settings="results/{study}/{place}/settings/{stacked}.parquet",
        cpu="results/{study}/{place}/cpu/{stacked}.parquet",
    log:
        "results/{study}/logs/{place}/score_stacked/{stacked}.log",
    wildcard_constraints:
        **compare.patterns,
    conda:
        ENVIRONMENT
    threads: request.threads(1)
    resources:
        mem_mb=request.memory(NEIGHBOURS, times=compare.folds_at_once),
        runtime=request.minutes(NEIGHBOURS, times=compare.folds_in_turn),
    params:
        n_neighbors=compare.setting("n_neighbors"),
        weight=compare.weights,
        reliability=compare.setting("reliability"),
        folds=compare.folds,
        mondrian=compare.is_mondrian,
        code=code("score_ensembles"),
    script:
        "../scripts/score_ensembles.py"


rule score_transductive:
    input:
        unpack(compare.fold_inputs),
    output:
        scores="results/{study}/{place}/scores/{machine}.parquet",
        settings="results/{study}/{place}/settings/{machine}.parquet",
        cpu="results/{study}/{place}/cpu/{machine}.parquet",
    log:
        "results/{study}/logs/{place}/score_transductive/{machine}.log",
    wildcard_constraints:
        **compare.patterns,
    conda:
        ENVIRONMENT
    threads: compare.threads
    resources:
        mem_mb=request.memory(NEIGHBOURS, times=compare.folds_at_once),
        runtime=request.minutes(NEIGHBOURS, times=compare.folds_in_turn),
    params:
        own=compare.plugin,
        n_neighbors=compare.neighbours,
        reliability=compare.setting("reliability"),
        folds=compare.folds,
        seed=compare.seed,
        mondrian=compare.is_mondrian,
        code=code("score_transductive"),
    script:
        "../scripts/score_transductive.py"


rule join_folds:
    input:
        scores=compare.parts_to_join("scores"),
        settings=compare.parts_to_join("settings"),
        cpu=compare.parts_to_join("cpu"),
    output:
        scores="results/{study}/{repeat}/scores/{method}.parquet",
        settings="results/{study}/{repeat}/settings/{method}.parquet",
        cpu="results/{study}/{repeat}/cpu/{method}.parquet",
    log:
        "results/{study}/logs/{repeat}/join_folds/{method}.log",
    wildcard_constraints:
        **compare.patterns,
        study=compare.may_be_split(),
        method=r"[\w-]+",
    group:
        "compare_results"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(JOIN),
        runtime=request.minutes(JOIN),
    params:
        code=code("join_folds"),
    script:
        "../scripts/join_folds.py"


rule sweep_thresholds:
    input:
        cases="results/{study}/prepared/cases.parquet",
        table="results/{study}/prepared/table.json",
        scores=compare.of_each_method("scores"),
        settings=compare.of_each_method("settings"),
        cpu=compare.of_each_method("cpu"),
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
        pairs="results/{study}/{repeat}/pairs.csv",
        cpu="results/{study}/{repeat}/cpu.csv",
        validity="results/{study}/{repeat}/validity.csv",
        settings="results/{study}/{repeat}/settings.csv",
        calibration="results/{study}/{repeat}/calibration.csv",
        classes="results/{study}/{repeat}/classes.json",
    log:
        "results/{study}/logs/{repeat}/sweep_thresholds.log",
    wildcard_constraints:
        **compare.patterns,
    group:
        "compare_results"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(ONE_PASS, times=compare.method_share),
        runtime=request.minutes(ONE_PASS, times=compare.method_share),
    params:
        methods=compare.setting("methods"),
        bases=compare.setting("base_names"),
        pairs=compare.setting("pairs"),
        title=from_study(lambda study: study.title),
        code=code("sweep_thresholds"),
    script:
        "../scripts/sweep_thresholds.py"

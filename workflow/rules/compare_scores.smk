# Confidence scores on a base's outputs, and scores that were computed elsewhere.


rule score_confidence:
    input:
        unpack(compare.fold_inputs),
        meta_data=compare.of_its_bases("meta_data"),
        inner_scores=compare.of_its_bases("inner_scores"),
    output:
        scores="results/{study}/{place}/scores/{scored}.parquet",
        settings="results/{study}/{place}/settings/{scored}.parquet",
        cpu="results/{study}/{place}/cpu/{scored}.parquet",
    log:
        "results/{study}/logs/{place}/score_confidence/{scored}.log",
    wildcard_constraints:
        **compare.patterns,
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(ONE_PASS, times=compare.fold_count),
        runtime=request.minutes(NEIGHBOURS, times=compare.fold_count),
    params:
        own=compare.plugin,
        folds=compare.folds,
        seed=compare.seed,
        score_code=compare.method_code,
        code=code("score_confidence"),
    script:
        "../scripts/score_confidence.py"


rule import_scores:
    input:
        cases="results/{study}/prepared/cases.parquet",
        table="results/{study}/prepared/table.json",
        folds="results/{study}/{repeat}/folds.parquet",
        scores=compare.imported_file,
    output:
        scores="results/{study}/{repeat}/scores/{imported}.parquet",
        settings="results/{study}/{repeat}/settings/{imported}.parquet",
        cpu="results/{study}/{repeat}/cpu/{imported}.parquet",
    log:
        "results/{study}/logs/{repeat}/import_scores/{imported}.log",
    wildcard_constraints:
        **compare.patterns,
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(ONE_PASS),
        runtime=request.minutes(ONE_PASS),
    params:
        file=compare.imported_path,
        checksum=compare.imported_checksum,
        folds=compare.setting("folds"),
        seed=compare.seed,
        code=code("import_scores"),
    script:
        "../scripts/import_scores.py"

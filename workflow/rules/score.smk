# The tables that a study lists under `score`, decided in parts by its published model.


include: "score_functions.smk"


wildcard_constraints:
    table=STUDY_NAME,
    part=r"\d+",


rule split_table:
    input:
        publication=rules.publish.output.publication,
    output:
        chunks=temp(directory("results/{study}/scored/.{table}.chunks")),
    log:
        "results/{study}/logs/score/{table}/split.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(),
        runtime=minutes("split_table", scoring_megabytes),
    params:
        model=from_study(model_in_force),
        file=table_to_score,
        checksum=lambda wildcards: file_checksum(table_to_score(wildcards)),
        parts=scoring_parts,
        reading=from_study(file_settings),
        checks=from_study(spot_checking),
        in_force=from_study(named_model_checksum),
        code=code("split_table"),
    script:
        "../scripts/split_table.py"


rule score_part:
    input:
        chunks=rules.split_table.output.chunks,
    output:
        decided=temp(directory("results/{study}/scored/.{table}.part-{part}")),
    log:
        "results/{study}/logs/score/{table}/part-{part}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("score_part", part_megabytes),
        runtime=minutes("score_part", part_megabytes),
    params:
        model=from_study(model_in_force),
        reading=from_study(file_settings),
        code=code("score_part"),
    script:
        "../scripts/score_part.py"


rule join_parts:
    input:
        publication=rules.publish.output.publication,
        parts=decided_parts,
    output:
        decisions="results/{study}/scored/{table}.csv",
    log:
        "results/{study}/logs/score/{table}/join.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(),
        runtime=minutes("join_parts", scoring_megabytes),
    params:
        checksum=lambda wildcards: file_checksum(table_to_score(wildcards)),
        reading=from_study(file_settings),
        checks=from_study(spot_checking),
        in_force=from_study(named_model_checksum),
        # The parts are deleted once joined, and with them the record of the code that made them.
        code=[code(script) for script in ("split_table", "score_part", "join_parts")],
    script:
        "../scripts/join_parts.py"


rule scored:
    input:
        [f"results/{s.name}/scored/{table}.csv" for s in CONFIG.studies for table in s.scored],

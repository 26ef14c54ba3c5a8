# The tables that a study lists under `score`, decided in parts by its published model.

from demur.runner.graph.service import SCORE_PATTERNS, Score, file_settings, spot_checking

score = Score(project)


rule split_table:
    input:
        model=in_force.inputs,
        table=score.inputs,
    output:
        chunks=temp("results/{study}/scored/.{table}.chunks.zip"),
    log:
        "results/{study}/logs/score/{table}/split.log",
    wildcard_constraints:
        **SCORE_PATTERNS,
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(ONE_PASS, score.megabytes),
    params:
        model=in_force.path,
        file=score.path,
        checksum=score.checksum,
        reading=from_study(file_settings),
        checks=from_study(spot_checking),
        in_force=in_force.checksums,
        code=code("split_table"),
    script:
        "../scripts/split_table.py"


rule score_part:
    input:
        model=in_force.inputs,
        chunks=rules.split_table.output.chunks,
    output:
        decided=temp("results/{study}/scored/.{table}.part-{part}.zip"),
    log:
        "results/{study}/logs/score/{table}/part-{part}.log",
    wildcard_constraints:
        **SCORE_PATTERNS,
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(ONE_PASS, score.part_megabytes),
        runtime=request.minutes(ONE_PASS, score.part_megabytes),
    params:
        model=in_force.path,
        parts=score.part_count,
        reading=from_study(file_settings),
        code=code("score_part"),
    script:
        "../scripts/score_part.py"


rule join_parts:
    input:
        model=in_force.inputs,
        parts=score.parts,
    output:
        decisions="results/{study}/scored/{table}.csv",
    log:
        "results/{study}/logs/score/{table}/join.log",
    wildcard_constraints:
        **SCORE_PATTERNS,
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(ONE_PASS, score.megabytes),
    params:
        checksum=score.checksum,
        reading=from_study(file_settings),
        checks=from_study(spot_checking),
        in_force=in_force.checksums,
        # The parts are deleted once joined, and with them the record of the code that made them.
        code=code("split_table", "score_part", "join_parts"),
    script:
        "../scripts/join_parts.py"


rule scored:
    input:
        score.results(),

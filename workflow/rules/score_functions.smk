# What the rules of `score` know of a table.

from demur.settings.table import FileSettings


def table_to_score(wildcards):
    return STUDIES[wildcards.study].scored[wildcards.table]


def model_in_force(study):
    return (study.service and study.service.in_force) or f"results/{study.name}/model.demur"


def named_model_checksum(study):
    """The study's own model is an input, by its publication."""
    return study.service and study.service.in_force and file_checksum(study.service.in_force)


def file_settings(study):
    return study.model_dump(include=set(FileSettings.model_fields))


def spot_checking(study):
    return {"rate": study.spot_check, "volume": study.volume}


def scoring_megabytes(wildcards):
    return megabytes_of([table_to_score(wildcards)])


def scoring_parts(wildcards):
    return STUDIES[wildcards.study].score_parts or 1 + int(scoring_megabytes(wildcards) / 50)


def decided_parts(wildcards):
    return expand(rules.score_part.output, **wildcards, part=range(scoring_parts(wildcards)))


def part_megabytes(wildcards):
    return scoring_megabytes(wildcards) / scoring_parts(wildcards)

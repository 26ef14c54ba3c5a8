import json

from demur.evidence.situation import Situation
from demur._core.serialization import digest
from demur.catalogue import CATALOGUE, Kind
from demur.methods.fingerprint import method_checksum
from demur.settings.effort import EFFORTS
from demur.tables.encoding.text.files import folder_checksum


def race_key(study):
    """All that a race depends on but its scheme, since copies and restores level file times."""
    table = [sorted(map(file_checksum, study.data)), study.generate, table_settings(study)]
    methods = [study.certify.for_race, folder_checksum(study.certify.encoder), CONFIG.seed]
    source = [code("prepare"), code("divide"), code("race"), method_checksum(CATALOGUE.values())]
    return digest([table, methods, source])[:16]


RACE_PARAMETERS = {
    "settings": from_study(lambda study: study.certify.for_race),
    "key": from_study(race_key),
    "seed": CONFIG.seed,
}
PROMISE_PARAMETERS = RACE_PARAMETERS | {
    "settings": from_study(lambda study: study.certify.for_certificate),
}


def scheme_of(wildcards):
    with checkpoints.divide.get(study=wildcards.study).output.situation.open() as file:
        return Situation(**json.load(file)).scheme_for(STUDIES[wildcards.study].certify)


def raced(output):
    return lambda wildcards: expand(
        rules.race.output[output], study=wildcards.study, scheme=scheme_of(wildcards).name
    )[0]


def race_for_menu(wildcards):
    """Where every row is tested as it is, a race would open the test."""
    return {"race": raced("race")(wildcards)} if scheme_of(wildcards).learns else {}


def searches_neighbours(wildcards):
    """In all rows, as a method does that the study names. `auto` tries those on samples."""
    method = CATALOGUE.get(STUDIES[wildcards.study].certify.method)
    return method and (
        method.name == "nn" or method.is_ensemble or method.kind == Kind.TRANSDUCTIVE
    )


def finalists_at_once(wildcards, threads):
    return min(threads, 3)


def race_minutes(job, size=study_megabytes):
    def amount(wildcards, threads, attempt):
        effort = EFFORTS[STUDIES[wildcards.study].certify.effort]
        seconds = expected_seconds(job, size(wildcards))
        seconds *= effort.least_folds / EFFORTS["normal"].least_folds
        if searches_neighbours(wildcards):
            seconds += expected_seconds("score_ensembles", size(wildcards), 2) / speed_up(threads)
        return time_request(seconds, attempt)

    return amount

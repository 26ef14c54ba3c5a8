from demur._core.serialization import digest
from demur.catalogue import CATALOGUE, Kind
from demur.methods.fingerprint import method_checksum
from demur.settings.effort import EFFORTS
from demur.tables.encoding.text.files import folder_checksum



def race_key(study):
    """All that a race depends on but its scheme, since copies and restores level file times."""
    table = [sorted(map(file_checksum, study.data)), study.generate, table_settings(study)]
    methods = [study.certify.for_race, folder_checksum(study.certify.encoder), CONFIG.seed]
    source = [code("prepare"), code("race_candidates"), method_checksum(CATALOGUE.values())]
    return digest([table, methods, source])[:16]


RACE_FOLD = "results/{study}/certify/.race/{method}-{fold}.pickle"
RACE_PARAMETERS = {
    "settings": from_study(lambda study: study.certify.for_race),
    "key": from_study(race_key),
    # Made from `input`, so not tracked: it only tells which evidence to prepare first.
    "evidence": lambda wildcards, input: STUDIES[wildcards.study].certify.for_evidence,
    "seed": CONFIG.seed,
}


def scattered_methods(study):
    """Those that no screening round can stop, and so are known before the race starts."""
    if study.certify.method != "auto":
        methods = [CATALOGUE[study.certify.method]]
    elif study.given:
        methods = [each for each in CATALOGUE.values() if each.in_auto and each.needs_given]
    else:
        methods = [each for each in CATALOGUE.values() if each.in_auto == "finalist"]
    return sorted({part.name for method in methods for part in method.parts})


def race_folds(study, folds):
    return expand(RACE_FOLD, study=study.name, method=scattered_methods(study), fold=range(folds))


def first_fold(wildcards):
    """What a later fit must know, to skip a method that is already behind."""
    study = STUDIES[wildcards.study]
    may_drop = EFFORTS[study.certify.effort].drops and len(scattered_methods(study)) > 1
    return race_folds(study, 1) if may_drop else []


def race_pieces(wildcards):
    study = STUDIES[wildcards.study]
    if table_megabytes(study) < CONFIG.scatter_megabytes:
        return {}
    fitted, methods = rules.fit_finalist.output.model, scattered_methods(study)
    return {
        "course": rules.start_race.output.course,
        "rows": rules.start_race.output.rows,
        "folds": race_folds(study, EFFORTS[study.certify.effort].least_folds),
        "fits": expand(fitted, study=study.name, method=methods),
    }


def searches_neighbours(wildcards):
    """In all rows, as a method does that the study names. `auto` tries those on samples."""
    method = CATALOGUE.get(STUDIES[wildcards.study].certify.method)
    return method and (
        method.name == "nn" or method.is_ensemble or method.kind == Kind.TRANSDUCTIVE
    )


def race_threads(wildcards):
    """The forest and the search for neighbours alone spread one fit over threads."""
    is_threaded = "forest" in wildcards.method or searches_neighbours(wildcards)
    return threads_for(1)(wildcards) if is_threaded else 1


def finalists_at_once(wildcards, threads):
    return min(threads, 3)


def fits_at_once(wildcards, threads):
    return 1 if race_pieces(wildcards) else finalists_at_once(wildcards, threads)


def race_minutes(job, size=study_megabytes):
    def amount(wildcards, threads, attempt):
        effort = EFFORTS[STUDIES[wildcards.study].certify.effort]
        seconds = expected_seconds(job, size(wildcards))
        seconds *= effort.least_folds / EFFORTS["normal"].least_folds
        if searches_neighbours(wildcards):
            seconds += expected_seconds("score_ensembles", size(wildcards), 2) / speed_up(threads)
        return time_request(seconds, attempt)

    return amount

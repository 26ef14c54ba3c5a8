# What the rules of `service` know of a study's files.

from demur.settings.service import matching


def service_files(study):
    """The files as they are when the run starts. Their content tells what is out of date."""
    service = study.service
    decided, outcomes = matching(service.decided), matching(service.outcomes)
    return {
        "model": model_in_force(study),
        "decided": decided,
        "outcomes": outcomes,
        "id": study.id if outcomes else None,
        "checksums": [*map(file_checksum, decided + outcomes), named_model_checksum(study)],
    }


SERVICE = {name: service_files(STUDIES[name]) for name in studies_with("service")}


def service_megabytes(wildcards):
    files = SERVICE[wildcards.study]
    return megabytes_of(files["decided"] + files["outcomes"])


def renewal_megabytes(wildcards):
    return study_megabytes(wildcards) + service_megabytes(wildcards)


def service_results():
    started = [name for name, files in SERVICE.items() if files["decided"]]
    renewed = [name for name in started if STUDIES[name].service.renew]
    return [
        *expand(rules.audit_service.output.page, study=started),
        *expand(rules.renew_model.output.renewal, study=renewed),
    ]

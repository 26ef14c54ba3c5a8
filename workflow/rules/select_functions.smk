# What the rules of the `select` analysis need to know of a study.

from demur.catalogue import CATALOGUE
from demur.methods.fingerprint import method_checksum

SELECT_FILES = {
    **{name: f"{name}.csv" for name in ("summary", "differences", "runs", "folds")},
    **{name: f"{name}.csv" for name in ("history", "population")},
    **{name: f"{name}.json" for name in ("space", "systems")},
}
SELECT_FIGURES = ("evolution", "population", "system")


def select_settings(study):
    """All but the number and split of runs, so that more runs leave the finished jobs alone."""
    return study.select.model_dump(exclude={"runs", "runs_per_job"})


def pool_code(study):
    return method_checksum(m for m in CATALOGUE.values() if m.name in study.select.classifiers)


def select_parts(study):
    runs, size = study.select.runs, study.select.runs_per_job
    return [
        f"results/{study.name}/select/parts/runs-{first}-{min(first + size, runs) - 1}.json"
        for first in range(0, runs, size)
    ]


def select_results(names):
    return expand("results/{study}/select/{file}", study=names, file=SELECT_FILES.values())


def selected_model(study):
    """A model file holds plain data, and so no plug-in."""
    return [] if study.select.plugins else [f"results/{study.name}/select/model.demur"]


def select_threads(study):
    """Whole runs use the cores best. Threads are for a few runs whose members are slow to train."""
    is_slow = study.synthetic or table_megabytes(study) > 0.05
    return 4 if is_slow and len(select_parts(study)) < 4 else 1


def select_minutes(wildcards, attempt):
    runs = int(wildcards.last) - int(wildcards.first) + 1
    searches = runs * (1 + STUDIES[wildcards.study].select.outer_folds)
    return search_minutes(wildcards.study, searches, attempt)


def search_minutes(name, searches, attempt):
    """The measured job makes three searches, each of 1,000 cubes."""
    study = STUDIES[name]
    length = max(1, study.select.population * study.select.generations / 1000)
    seconds = expected_seconds("select_runs", table_megabytes(study)) / 3
    return time_request(seconds * searches * length, attempt)


def published_by_ruta(study):
    """Which of the paper's tables a study is: by its contents, whatever its name."""
    checksums = [file_checksum(file) for file in study.data]
    for name, target in (("iris", "species"), ("liver", "selector")):
        if (checksums, study.target) == ([file_checksum(HOME / "data" / f"{name}.csv")], target):
            return name
    return None


def ruta_studies():
    return [
        {
            "folder": f"results/{name}/select",
            "title": STUDIES[name].title,
            "published_as": published_by_ruta(STUDIES[name]),
        }
        for name in studies_of("ruta")
    ]


def select_output(file, caption):
    return report(
        f"results/{{study}}/select/{file}",
        caption=f"../report/select_{caption}.rst",
        category="{study}",
        subcategory="select",
    )


def ruta_output(file, caption):
    return report(
        f"results/papers/ruta/{file}",
        caption=f"../report/select_{caption}.rst",
        category="Ruta's paper",
    )

"""The rules that judge the papers' claims and write the findings get their inputs here."""

from demur.runner.graph.compare import FEWEST_TO_GATHER
from demur.runner.graph.project import Project
from demur.runner.graph.select import select_results
from demur.settings.compare import CompareSettings

_JUDGED_METHODS = set(CompareSettings().methods)


def smirnov_results(project: Project) -> dict[str, list[str]]:
    """List each study's files in the order that `Compared.read` takes them."""
    files = {}
    for place, name in enumerate(project.studies_of("smirnov")):
        settings = project.studies[name].compare
        assert settings is not None
        own = ["prepared/cases.parquet", "prepared/table.json", "compare/summary.csv"]
        own += [f"compare/scores/{m}.parquet" for m in settings.methods if m in _JUDGED_METHODS]
        files[f"study_{place}"] = [f"results/{name}/{file}" for file in own]
    return files


def titles_of(project: Project, paper: str) -> list[str]:
    return [project.studies[name].title for name in project.studies_of(paper)]


def claims(project: Project, paper: str) -> list[str]:
    return [f"results/papers/{paper}/claims.csv"] if project.studies_of(paper) else []


def paper_results(project: Project) -> dict[str, list[str]]:
    compared = [f"results/{name}/compare" for name in project.studies_of("smirnov")]
    return {
        "smirnov_claims": claims(project, "smirnov"),
        "summaries": [f"{folder}/summary.csv" for folder in compared],
        "validities": [f"{folder}/validity.csv" for folder in compared],
        "ruta_claims": claims(project, "ruta"),
        "selections": select_results(project.studies_of("ruta")),
    }


def raced(project: Project) -> list[str]:
    """Name the studies in which `auto` chooses, if they are enough to gather."""
    names = [s.name for s in project.config.studies if s.certify and s.certify.method == "auto"]
    return names if len(names) >= FEWEST_TO_GATHER else []

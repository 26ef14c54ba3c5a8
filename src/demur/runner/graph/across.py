"""The rules that span studies get their parameters here."""

from typing import Any

from demur.runner.graph.project import Project


def named_studies(project: Project, analysis: str) -> list[dict[str, Any]]:
    names = project.studies_with(analysis)
    return [{"study": name, "synthetic": project.studies[name].is_synthetic} for name in names]


def asked_pairs(project: Project) -> list[list[str]]:
    """List the pairs of methods that any study asks to test."""
    settings = (study.compare for study in project.config.studies if study.compare)
    return [pair for each in settings for pair in each.pairs]

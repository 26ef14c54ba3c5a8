"""What the pages are made from."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from demur.config import STUDY_NAME
from demur.runner.graph.figures import Figures
from demur.runner.graph.project import Project, Wildcards
from demur.runner.graph.select import SELECT_FIGURES, select_figures, selected_model
from demur.runner.graph.service import Service


@dataclass(frozen=True)
class Pages:
    project: Project
    figures: Figures
    service: Service

    def study_results(self, wildcards: Wildcards) -> dict[str, Any]:
        study = self.project.study(wildcards)
        folder = f"results/{study.name}"
        files: dict[str, Any] = {
            "table": f"{folder}/prepared/table.json",
            "checksums": f"{folder}/prepared/checksums.json",
        }
        if study.compare:
            files["compare"] = f"{folder}/compare/summary.csv"
            files["compare_pairs"] = f"{folder}/compare/pairs.csv"
            files["compare_settings"] = f"{folder}/compare/settings.csv"
            files["compare_figures"] = self.figures.of(study.name)
        if study.select:
            files["select"] = f"{folder}/select/summary.csv"
            files["select_differences"] = f"{folder}/select/differences.csv"
            files["select_figures"] = [
                file for figure in SELECT_FIGURES for file in select_figures(study.name, figure)
            ]
            files["select_model"] = selected_model(study)
        if study.certify:
            files["model"] = f"{folder}/certify/candidate.demur"
            files["validity"] = f"{folder}/certify/validity.csv"
            files["explanation"] = f"{folder}/certify/explanation.json"
            files["publication"] = f"{folder}/certify/publication.json"
        if self.service.has_begun(study.name):
            files["audit"] = f"{folder}/service/audit.json"
        return files

    def other_answers(self) -> list[str]:
        """Studies that other configs left in this folder stay in the index. No rule makes them."""
        if self.project.files.in_storage:
            return []
        found = {file.parent.name for file in Path("results").glob("*/answer.json")}
        names = sorted(found - set(self.project.studies))
        return [f"results/{name}/answer.json" for name in names if re.fullmatch(STUDY_NAME, name)]

"""The files of the figures of `compare`, and of the tables and figures of Smirnov et al."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from snakemake.io import report

from demur.config import Study
from demur.runner.graph.project import Wildcards
from demur.settings.compare import PAPER_BASES, CompareSettings

FIGURE_FORMATS = (".png", ".pdf")
_SMIRNOV_FIGURES = dict(zip("234", PAPER_BASES, strict=True))


def in_each_format(figure: str) -> list[str]:
    return [figure + suffix for suffix in FIGURE_FORMATS]


def figure_files(study: str, figure: str) -> list[str]:
    return in_each_format(f"results/{study}/compare/figures/{figure}")


def curve_files(study: str, bases: Iterable[str]) -> list[str]:
    return [file for base in bases for file in figure_files(study, f"curves-{base}")]


def reported(files: list[str], caption: str, category: str = "Compare") -> Any:
    return report(files, f"../report/{caption}.rst", category=category, subcategory="{study}")


def best_possible_sweep(study: Study) -> list[str]:
    from_generator = study.synthetic and study.target.casefold() == "status"
    return [f"results/{study.name}/compare/best_possible.csv"] if from_generator else []


def smirnov_original(wildcards: Wildcards) -> list[str]:
    """Name the study's own curves that are `figure2` to `figure4`, or a further `figure-<base>`."""
    base = _SMIRNOV_FIGURES.get(wildcards.number, wildcards.number.removeprefix("-"))
    return curve_files(wildcards.study, [base])


@dataclass(frozen=True)
class Figures:
    studies: dict[str, CompareSettings]

    def of(self, study: str) -> list[str]:
        """List a study's figures in every format, in the order in which to show them."""
        curves = curve_files(study, self.studies[study].base_names)
        return [*curves, *figure_files(study, "augrc"), *figure_files(study, "validity")]

    def curves_by_base(self, wildcards: Wildcards, output: Any) -> dict[str, list[str]]:
        return {
            base: [file for file in output.curves if f"/curves-{base}." in file]
            for base in self.studies[wildcards.study].base_names
        }

    def studies_by_bases(self) -> dict[tuple[str, ...], list[str]]:
        studies: dict[tuple[str, ...], list[str]] = {}
        for name, settings in self.studies.items():
            studies.setdefault(tuple(sorted(settings.base_names)), []).append(name)
        return studies

    def of_smirnov(self, studies: list[str]) -> list[str]:
        numbers = {base: number for number, base in _SMIRNOV_FIGURES.items()}
        files = ["table1.csv", "table1.tex", *in_each_format("figure1")]
        for study in studies:
            for base in self.studies[study].base_names:
                files += in_each_format(f"{study}/figure{numbers.get(base, f'-{base}')}")
        return [f"results/papers/smirnov/{file}" for file in files] if studies else []

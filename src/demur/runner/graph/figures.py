"""This names the files of the figures of `compare`, and of the results of Smirnov et al."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from snakemake.io import report

from demur.catalogue import Kind
from demur.config import Study
from demur.runner.graph.project import Wildcards
from demur.settings.compare import PAPER_BASES, CompareSettings

FIGURE_FORMATS = (".png", ".pdf")
_SMIRNOV_FIGURES = dict(zip("234", PAPER_BASES, strict=True))


def in_each_format(figure: str) -> list[str]:
    return [figure + suffix for suffix in FIGURE_FORMATS]


def figure_files(study: str, figure: str) -> list[str]:
    return in_each_format(f"results/{study}/compare/figures/{figure}")


def curve_files(study: str, curves: Iterable[str]) -> list[str]:
    return [file for figure in curves for file in figure_files(study, figure)]


def drawing_rule(curves: Iterable[str]) -> str:
    """Name the rule that draws these curves.

    >>> drawing_rule(["curves-c45", "curves-nb", "scores-nb"])
    'draw_comparison_c45__nb__scores_nb'
    """
    parts = (name.removeprefix("curves-").replace("-", "_") for name in curves)
    return f"draw_comparison_{'__'.join(parts)}"


def reported(files: list[str], caption: str, category: str = "Compare") -> Any:
    return report(files, f"../report/{caption}.rst", category=category, subcategory="{study}")


def best_possible_sweep(study: Study) -> list[str]:
    from_generator = study.generate and study.target.casefold() == "status"
    return [f"results/{study.name}/compare/best_possible.csv"] if from_generator else []


def smirnov_original(wildcards: Wildcards) -> list[str]:
    """Name the study's own curves that are `figure2` to `figure4`, or a further `figure-<base>`."""
    base = _SMIRNOV_FIGURES.get(wildcards.number, wildcards.number.removeprefix("-"))
    return figure_files(wildcards.study, f"curves-{base}")


@dataclass(frozen=True)
class Figures:
    studies: dict[str, CompareSettings]

    def of(self, study: str) -> list[str]:
        """List a study's figures in every format, in the order in which to show them."""
        curves = curve_files(study, self._curves(study))
        return [*curves, *figure_files(study, "augrc"), *figure_files(study, "validity")]

    def curves_by_name(self, wildcards: Wildcards, output: Any) -> dict[str, list[str]]:
        return {
            name: [file for file in output.curves if f"/{name}." in file]
            for name in self._curves(wildcards.study)
        }

    def studies_by_curves(self) -> dict[tuple[str, ...], list[str]]:
        studies: dict[tuple[str, ...], list[str]] = {}
        for name in self.studies:
            studies.setdefault(tuple(sorted(self._curves(name))), []).append(name)
        return studies

    def of_smirnov(self, studies: list[str]) -> list[str]:
        numbers = {base: number for number, base in _SMIRNOV_FIGURES.items()}
        files = ["table1.csv", "table1.tex", *in_each_format("figure1")]
        for study in studies:
            for base in self.studies[study].base_names:
                files += in_each_format(f"{study}/figure{numbers.get(base, f'-{base}')}")
        return [f"results/papers/smirnov/{file}" for file in files] if studies else []

    def _curves(self, study: str) -> list[str]:
        """Name a figure for each base, and one more for each base that has scores."""
        settings = self.studies[study]
        scored = (m.members[0].name for m in settings.lineup if m.kind == Kind.SCORE)
        curves = [f"curves-{base}" for base in settings.base_names]
        return [*curves, *(f"scores-{base}" for base in dict.fromkeys(scored))]

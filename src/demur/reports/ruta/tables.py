"""Tables 1 and 2: what was searched, and the errors of each design."""

from collections.abc import Sequence

import pandas as pd

from demur.catalogue import CATALOGUE, names_for
from demur.errors import counted
from demur.reports.latex import Block, latex_pages
from demur.reports.ruta.differences import LEGEND, difference_rows
from demur.reports.ruta.study import StudyResults

DESCRIPTIONS = {
    "klclc": "Linear, on the leading Karhunen-Loeve directions",
    "loglc": "Logistic regression",
    "ldc": "Normal densities, one covariance",
    "qdc": "Normal densities, a covariance per class",
    "pfsvc": "Pseudo-Fisher discriminant on distances",
    "lmnc": "Neural network, trained by Levenberg-Marquardt",
    "c45": "C4.5 decision tree",
    "nb": "Naive Bayes",
    "nn": "Nearest neighbours",
}
RULES = {
    "mean": "Mean of the posteriors",
    "min": "Least posterior",
    "max": "Greatest posterior",
    "product": "Product of the posteriors",
    "majority": "Most votes",
}
# From Tables 1 and 2 of Ruta's paper.
PUBLISHED_SIZES = {"iris": (3, 150, 4), "liver": (2, 345, 6)}
PUBLISHED_ERRORS = {
    "iris": {"SB": (0.0247, "klclc"), "MCSS-1D": (0.0213, None), "MCSS-3D": (0.0133, "min")},
    "liver": {"SB": (0.3235, "loglc"), "MCSS-1D": (0.2906, None), "MCSS-3D": (0.2778, "majority")},
}
SIZES = ["classes", "rows", "features"]


def table1(studies: Sequence[StudyResults]) -> pd.DataFrame:
    """The classifiers, combiners and tables."""
    classifiers, combiners = (
        dict.fromkeys(name for study in studies for name in study.space[axis])
        for axis in ("classifiers", "combiners")
    )
    rows: list[tuple[object, ...]] = [
        *(("classifier", name, _description(name)) for name in classifiers),
        *(("combiner", name, RULES[name]) for name in combiners),
        *(("study", study.title, None, *_sizes(study)) for study in studies),
        *(("published", name, None, *PUBLISHED_SIZES[name]) for name in _published(studies)),
    ]
    table = pd.DataFrame(rows, columns=["block", "name", "description", *SIZES])
    return table.astype(dict.fromkeys(SIZES, "Int64"))


def table1_latex(table: pd.DataFrame) -> str:
    titles = {
        "classifier": "Classifiers",
        "combiner": "Combiners",
        "study": "Tables",
        "published": "Tables, as published",
    }
    blocks = []
    for block, part in table.groupby("block", sort=False):
        if part.description.notna().all():
            header = ["Name", "Description"]
            cells = part.description
        else:
            header = ["Name", "Classes, rows × features"]
            cells = [f"{k}, {rows:,} × {width}" for k, rows, width in part[SIZES].to_numpy()]
        blocks.append(Block(titles[str(block)], header, list(zip(part.name, cells, strict=True))))
    return latex_pages(
        blocks, "The classifiers, combiners and tables.", "ruta-table1", text_columns=2
    )


def table2(studies: Sequence[StudyResults]) -> pd.DataFrame:
    """Give each study's summary, and under them the published errors, which are the
    search's own.
    """
    parts = [s.results.summary.assign(block="study", study=s.title) for s in studies]
    for name in _published(studies):
        rows = [(design, *found) for design, found in PUBLISHED_ERRORS[name].items()]
        published = pd.DataFrame(rows, columns=["design", "search_error", "usual_choice"])
        parts.append(published.assign(block="published", study=name))
    table = pd.concat(parts, ignore_index=True).astype({"runs": "Int64", "outer_runs": "Int64"})
    return table[["block", "study", *studies[0].results.summary.columns]]


def table2_differences(studies: Sequence[StudyResults]) -> pd.DataFrame:
    parts = [study.results.differences.assign(study=study.title) for study in studies]
    return pd.concat(parts, ignore_index=True)[["study", *studies[0].results.differences.columns]]


def table2_latex(table: pd.DataFrame, differences: pd.DataFrame) -> str:
    """The errors, and in floats of their own the differences between them."""
    blocks = []
    for study, part in differences.groupby("study", sort=False):
        header, *rows = difference_rows(part)
        blocks.append(Block(str(study), [name.capitalize() for name in header], rows))
    return _errors_latex(table) + "\n" + latex_pages(blocks, LEGEND, "ruta-differences")


def _errors_latex(table: pd.DataFrame) -> str:
    blocks = []
    for study, part in table[table.block == "study"].groupby("study", sort=False):
        rows = [
            ["Search error", *map(percent_and_spread, part.search_error, part.search_error_sd)],
            ["Held-out error", *map(percent_and_spread, part.outer_error, part.outer_error_sd)],
            ["Held-out AUGRC", *map(percent_and_spread, part.outer_augrc, part.outer_augrc_sd)],
            ["Usual choice", *part.usual_choice],
        ]
        runs = counted(part.runs.iloc[0], "run")
        title = f"{study}, {runs}, {part.outer_runs.iloc[0]} with outer folds"
        blocks.append(Block(title, ["In per cent", *part.design], rows))
    if len(published := table[table.block == "published"]):
        rows = [
            [str(study), *map(percent_and_spread, part.search_error)]
            for study, part in published.groupby("study", sort=False)
        ]
        blocks.append(
            Block("Published by Ruta", ["Search error (%)", *published.design.unique()], rows)
        )
    caption = (
        "Errors of each design: mean ± standard deviation over runs. The search error comes from "
        "the folds that chose the system, and is optimistic. The held-out error comes from outer "
        "folds that the search never saw, as does the AUGRC. The paper has the first three designs."
    )
    return latex_pages(blocks, caption, "ruta-table2")


def _description(name: str) -> str:
    unlisted = CATALOGUE[name].label if name in names_for("select") else "Plug-in"
    return DESCRIPTIONS.get(name, unlisted)


def _sizes(study: StudyResults) -> tuple[int, int, int]:
    return len(study.space["classes"]), study.space["rows"], len(study.space["features"])


def _published(studies: Sequence[StudyResults]) -> list[str]:
    return list(dict.fromkeys(study.published_as for study in studies if study.published_as))


def percent_and_spread(error: float, spread: float | None = None) -> str:
    return f"{100 * error:.2f}" + (
        "" if spread is None or pd.isna(spread) else f" ± {100 * spread:.2f}"
    )

"""These tables answer the papers' own questions, from the studies that feed them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from demur.reports.latex import Block
from demur.reports.ruta.differences import difference_rows
from demur.reports.ruta.study import StudyResults
from demur.reports.ruta.tables import PUBLISHED_ERRORS, percent_and_spread
from demur.settings.lineup import methods_named

_SIGNIFICANCE = 0.1
_RUTAS_DESIGNS = ("SB", "MCSS-1D", "MCSS-3D")


def verdicts(title: str, claims: pd.DataFrame, with_figures: bool) -> Block:
    """Give a row for each claim and measure, and a column for each study."""
    studies = list(claims["study"].unique())
    rows = []
    for (claim, measure), own in claims.groupby(["claim", "measure"], sort=False):
        texts = own["verdict"] + ": " + own["ours"] if with_figures else own["verdict"]
        cells = dict(zip(own["study"], texts, strict=True))
        rows.append([str(claim), str(measure), *(cells.get(study, "—") for study in studies)])
    return Block(title, ["Claim", "By", *studies], rows)


def table1(summaries: Mapping[str, pd.DataFrame]) -> Block:
    """A cell holds a method's AUGRC, AURC and R on a study, in per cent."""
    cells = {
        title: {row.method: _areas(row) for row in summary.itertuples()}
        for title, summary in summaries.items()
    }
    methods = methods_named(method for own in cells.values() for method in own)
    rows = [
        [method.label, *(own.get(name, "") for own in cells.values())]
        for name, method in methods.items()
    ]
    return Block("Table 1", ["AUGRC / AURC / R (%)", *cells], rows)


def rare_classes(validities: Mapping[str, pd.DataFrame]) -> Iterator[Block]:
    """Set each Mondrian method beside its twin, at one significance."""
    rows = []
    for title, validity in validities.items():
        at = validity[validity["significance"] == _SIGNIFICANCE].set_index("method")
        worst = at.filter(regex="^error_").max(axis=1)
        for method in methods_named(at.index).values():
            if method.mondrian_of == "tcmnn":
                for name, label in ((method.mondrian_of, "TCMNN"), (method.name, method.label)):
                    errors = (f"{100 * error:.1f}" for error in (at["error"][name], worst[name]))
                    rows.append([title, label, *errors, f"{at['set_size'][name]:.2f}"])
    if rows:
        header = ["Study", "Method", "Missed (%)", "In the worst class (%)", "Set size"]
        yield Block("Rare classes", header, rows)


def table2(studies: Sequence[StudyResults]) -> Block:
    rows = []
    for study in studies:
        published = PUBLISHED_ERRORS.get(study.published_as or "", {})
        for row in study.results.summary.to_dict("records"):
            known = published.get(row["design"])
            ours = (
                percent_and_spread(row[e], row[f"{e}_sd"]) for e in ("search_error", "outer_error")
            )
            rows.append(
                [study.title, row["design"], percent_and_spread(known[0]) if known else "", *ours]
            )
    return Block(
        "Table 2", ["Study", "Design", "Published (%)", "Search (%)", "Held out (%)"], rows
    )


def differences(studies: Sequence[StudyResults]) -> Block:
    """Give the paired differences between the paper's own designs."""
    rows = []
    for study in studies:
        table = study.results.differences
        _, *own = difference_rows(table[table["design"].isin(_RUTAS_DESIGNS)])
        rows += [[study.title, *row] for row in own]
    return Block("Differences", ["Study", "Designs", "Search", "Held out"], rows)


def _areas(row: Any) -> str:
    rejection = "—" if pd.isna(row.R) else f"{100 * row.R:.0f}"
    return f"{100 * row.augrc:.2f} / {100 * row.aurc:.2f} / {rejection}"

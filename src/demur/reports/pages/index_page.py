"""The index leads to every study's report, and judges the papers' claims."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from demur._core.files import PathLike, read_json
from demur.reports.papers.judgement import read_claims
from demur.reports.papers.references import PAPERS
from demur.reports.templates import render

_ACROSS = {
    "across-studies": (
        "Methods across studies",
        "Which method ranks best over all the tables, and when does SST beat its base?",
    ),
    "select": (
        "Designs across studies",
        "Which design errs least over all the tables, on rows that its search never saw?",
    ),
}


def index_page(
    results: Path,
    cards: Iterable[PathLike],
    across: Iterable[PathLike] = (),
    paper_files: Sequence[PathLike] = (),
) -> str:
    """All the files lie under `results`, where the page goes."""
    files = sorted(Path(file).relative_to(results) for file in paper_files)
    return render(
        "index.html",
        title="Results",
        cards=list(map(read_json, cards)),
        across=[
            (page.relative_to(results).as_posix(), *_ACROSS[page.parent.name])
            for page in map(Path, across)
        ],
        papers=[
            {
                "about": PAPERS[file.parent.name],
                "claims": list(_claims(read_claims(results / file))),
                "exhibits": _exhibits(files, file.parent),
            }
            for name in PAPERS
            if (file := Path("papers", name, "claims.csv")) in files
        ],
    )


def _claims(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Lay out each claim as studies × measures."""
    for (claim, source), own in table.groupby(["claim", "source"], sort=False):
        studies = own.groupby(["study", "published"], sort=False)
        yield {
            "words": claim,
            "source": source,
            "measures": list(own["measure"].unique()),
            "studies": [(*names, cells.to_dict("records")) for names, cells in studies],
        }


def _exhibits(files: Iterable[Path], folder: Path) -> dict[str, list[tuple[str, str]]]:
    """Give each table and figure its name in the paper, and a link for each of its formats."""
    exhibits: dict[str, list[tuple[str, str]]] = {}
    for file in files:
        if file.is_relative_to(folder):
            words = file.stem.replace("figure", "figure ").replace("table", "table ")
            name = " ".join(words.replace("-", " ").split()).capitalize()
            if file.parent != folder:
                name += f", {file.parent.name}"
            exhibits.setdefault(name, []).append((file.suffix[1:].upper(), file.as_posix()))
    return dict(sorted(exhibits.items()))

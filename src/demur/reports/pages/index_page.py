"""The page that leads to every study's report."""

from collections.abc import Iterable
from pathlib import Path

from demur._core.files import PathLike, read_json
from demur.reports.templates import render


def index_page(
    cards: Iterable[PathLike], paper_files: Iterable[PathLike], results: Path, across: bool = False
) -> str:
    papers: dict[str, list[str]] = {}
    for file in sorted(Path(file).relative_to(results) for file in paper_files):
        papers.setdefault(file.parent.as_posix(), []).append(file.name)
    return render(
        "index.html",
        title="Results",
        cards=list(map(read_json, cards)),
        papers=papers,
        across=across,
    )

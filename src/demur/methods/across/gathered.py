"""Many studies' results are kept in a folder of files, with the tests of each measure."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from demur._core.files import PathLike, read_frame, read_json, write_frame, write_json
from demur.methods.across.ranking import RankTest

COMPARE_MEASURES = ("augrc", "aurc")
SELECT_MEASURES = ("outer_error", "search_error")


@dataclass(frozen=True)
class Gathered:
    results: pd.DataFrame
    rankings: dict[str, RankTest]
    duels: dict[str, pd.DataFrame]

    @classmethod
    def read(cls, folder: PathLike, measures: Sequence[str]) -> Self:
        results = read_frame(Path(folder, "results.csv"), text=["study"])
        paths = list(_paths(folder, measures))
        rankings = {measure: RankTest(**read_json(ranks)) for measure, ranks, _ in paths}
        return cls(results, rankings, {measure: read_frame(duels) for measure, _, duels in paths})

    def write(self, folder: PathLike) -> None:
        write_frame(Path(folder, "results.csv"), self.results)
        for measure, ranks, duels in _paths(folder, list(self.rankings)):
            write_json(ranks, asdict(self.rankings[measure]))
            write_frame(duels, self.duels[measure])


def _paths(folder: PathLike, measures: Sequence[str]) -> Iterator[tuple[str, Path, Path]]:
    """The first measure is the main one, and its files do not name it."""
    for measure in measures:
        ending = "" if measure == measures[0] else f"-{measure}"
        yield measure, Path(folder, f"ranks{ending}.json"), Path(folder, f"duels{ending}.csv")

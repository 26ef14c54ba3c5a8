"""A study's selection results, as its figures show them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from demur._core.arrays import Bools
from demur.methods.select.summary import Selection, members_from_text
from demur.reports.labels import shortened

DESIGN = "MCSS-3D"


@dataclass(frozen=True)
class StudyResults:
    title: str
    results: Selection
    published_as: str | None = None
    """This tells which of the paper's tables it is, if any."""
    design: str = DESIGN

    @property
    def space(self) -> dict[str, Any]:
        return self.results.space

    @cached_property
    def run(self) -> int:
        """The run on show: that of the median search error, as the best would flatter."""
        runs = self.results.runs[self.results.runs.design == self.design]
        return int(runs.sort_values("search_error", kind="stable").run.iloc[len(runs) // 2])

    @property
    def heading(self) -> str:
        return f"{shortened(self.title, 30)}, run {self.run}"

    @property
    def loss(self) -> str:
        """Tell what the search minimised."""
        deferred = f"Deferred at {100 * self.space['accuracy']:g}% accuracy"
        return {"error": "Error", "augrc": "AUGRC", "accepted": deferred}[self.space["fitness"]]

    @property
    def held_out_loss(self) -> float:
        fitness = self.space["fitness"]
        mean = self.results.summary.set_index("design")[f"outer_{fitness}"][self.design]
        return 1 - mean if fitness == "accepted" else mean

    def shown(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[(table.design == self.design) & (table.run == self.run)]

    @property
    def system(self) -> dict[str, Any]:
        """The best system of the run on show."""
        return next(
            s for s in self.results.systems if (s["design"], s["run"]) == (self.design, self.run)
        )

    @property
    def fittest_cube(self) -> Bools:
        """Combiners × classifiers × features."""
        cube = np.zeros(
            [len(self.space[a]) for a in ("combiners", "classifiers", "features")], bool
        )
        for layer, text in zip(cube, self.shown(self.results.population).members, strict=False):
            for classifier, features in members_from_text(text):
                layer[self.space["classifiers"].index(classifier), features] = True
        return cube


def read_studies(studies: Iterable[Mapping[str, Any]], files: Iterable[str]) -> list[StudyResults]:
    """Each study has a `title` and `published_as`. Their files come in the same order."""
    folders = dict.fromkeys(Path(file).parent for file in files)
    return [
        StudyResults(results=Selection.read(folder), **study)
        for study, folder in zip(studies, folders, strict=True)
    ]

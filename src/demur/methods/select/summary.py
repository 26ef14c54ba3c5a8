"""The `select` stage's runs, gathered into tables."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from demur._core.files import PathLike, read_frame, read_json, write_frame, write_json
from demur.methods.select.paired import differences, with_ties

Record = dict[str, Any]


@dataclass(frozen=True)
class Selection:
    """This holds a study's results.

    Each field is a file of that name: CSV for a frame, else JSON.
    """

    summary: pd.DataFrame
    differences: pd.DataFrame
    runs: pd.DataFrame
    folds: pd.DataFrame
    history: pd.DataFrame
    population: pd.DataFrame
    space: Record
    systems: list[Record]

    @classmethod
    def gather(cls, parts: Iterable[Record]) -> Self:
        """Gather the records of `select_runs`, in the order of their runs."""
        parts = list(parts)
        space = parts[0]["space"]
        found = [
            ({"run": run["run"], "design": design}, record | {"seed": run["seed"]})
            for part in parts
            for run in part["runs"]
            for design, record in run["designs"].items()
        ]
        runs = pd.DataFrame(key | _outcome(record) for key, record in found)
        layers = len(space["combiners"])
        folds = pd.DataFrame(_numbered(found, "outer_folds", "fold"))
        return cls(
            with_ties(_summary(runs), folds),
            differences(runs, folds),
            runs,
            folds,
            pd.DataFrame(_numbered(found, "history", "generation")),
            pd.DataFrame(
                row | {"cube": row["cube"] // layers, "members": _members_as_text(row["members"])}
                for row in _numbered(found, "population", "cube")
            ),
            space,
            [key | _system(record) for key, record in found],
        )

    @classmethod
    def read(cls, folder: PathLike) -> Self:
        paths = cls._paths(folder)
        return cls(**{n: (read_frame if p.suffix == ".csv" else read_json)(p) for n, p in paths})

    def write(self, folder: PathLike) -> None:
        for name, path in self._paths(folder):
            (write_frame if path.suffix == ".csv" else write_json)(path, getattr(self, name))

    @classmethod
    def _paths(cls, folder: PathLike) -> Iterator[tuple[str, Path]]:
        for part in fields(cls):
            suffix = "csv" if part.type is pd.DataFrame else "json"
            yield part.name, Path(folder, f"{part.name}.{suffix}")


def members_from_text(text: Any) -> Iterator[tuple[str, list[int]]]:
    """Read a cell of `population.csv`: each classifier, and its features' positions from 0.

    >>> list(members_from_text(_members_as_text([["ldc", [0, 3]], ["qdc", [1]]])))
    [('ldc', [0, 3]), ('qdc', [1])]
    """
    for member in text.split() if isinstance(text, str) else ():
        name, _, features = member.partition(":")
        yield name, [int(feature) for feature in features.split("+")]


def _members_as_text(members: list[Any]) -> str:
    return " ".join(f"{name}:{'+'.join(map(str, features))}" for name, features in members)


def _numbered(found: list[tuple[Record, Record]], items: str, number: str) -> Iterator[Record]:
    for key, record in found:
        for position, item in enumerate(record[items]):
            yield key | {number: position} | item


def _outcome(record: Record) -> Record:
    folds = record["outer_folds"]
    members = record["members"]
    rows = sum(fold["rows"] for fold in folds) or np.nan
    classifiers = {member["classifier"] for member in members}
    return {
        "seed": record["seed"],
        "search_error": record["error"],
        "outer_error": sum(fold["errors"] for fold in folds) / rows,
        # Not pooled, as each fold's system has a scale of reliability of its own.
        "outer_augrc": sum(fold["augrc"] * fold["rows"] for fold in folds) / rows,
        "outer_accepted": sum(fold["accepted"] * fold["rows"] for fold in folds) / rows,
        "choice": members[0]["classifier"] if len(members) == 1 else record["combiner"],
        "classifiers": len(classifiers),
        "features": len({feature for member in members for feature in member["features"]}),
    }


def _system(record: Record) -> Record:
    return {"search_error": record["error"]} | {key: record[key] for key in ("combiner", "members")}


def _summary(runs: pd.DataFrame) -> pd.DataFrame:
    spreads = {
        name + suffix: (name, statistic)
        for name in ("search_error", "outer_error", "outer_augrc", "outer_accepted")
        for suffix, statistic in (("", "mean"), ("_sd", "std"))
    }
    usual = "choice", lambda choices: choices.mode().iloc[0]
    by_design = runs.groupby("design", sort=False)
    counts = {"runs": ("run", "size"), "outer_runs": ("outer_error", "count")}
    return by_design.agg(**spreads, **counts, usual_choice=usual).reset_index()

"""The race as jobs of the workflow: one for each method and fold, and one for each final fit.

Each job does a piece of what the last one would otherwise do itself, so the result is that of one
job. They hand on pickles, which no other run reads and which the workflow deletes.
"""

import pickle
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from demur._core.files import PathLike, replacing
from demur.certify.certification import Certification
from demur.certify.stages import kept_of
from demur.model.archive import write_archive
from demur.race.race import Course


def start(work: Certification, scattered: Collection[str], course_to: str, rows_to: str) -> None:
    """The only job that reads the table. The others get its rows as numbers."""
    course = work.course()
    validation = course.validation
    parts = validation.candidates.parts(course.runners)
    validation.fit([part for part in parts if part.name not in scattered], [0])
    validation.encoded[:] = [replace(data, origin=None) for data in validation.encoded]
    _write(course_to, course)
    _write(rows_to, (replace(work.encoded, origin=None), work.training.labels, kept_of(work)))


def fit_fold(course_at: str, first: Iterable[str], name: str, fold: int, path: str) -> None:
    """`first` are the outcomes of the first fold, for a later one."""
    course = _resumed(course_at, first)
    validation = course.validation
    names = course.first_fold()[0] if fold else course.runners
    parts = [part for part in validation.candidates.parts(names) if part.name == name]
    known = set(validation.outcomes)
    validation.fit(parts, [fold] if fold < len(validation.splits) else [])
    _write(path, {key: each for key, each in validation.outcomes.items() if key not in known})


def fit_finalist(course_at: str, rows_at: str, first: Iterable[str], name: str, path: str) -> None:
    course = _resumed(course_at, first)
    candidates, seed = course.validation.candidates, course.validation.seed
    parts = [part for part in candidates.parts(course.first_fold()[0]) if part.name == name]
    if not parts or course.is_evidence:  # which must wait for what all folds chose
        return _write(path, {})
    data, labels, _ = _read(rows_at)
    _write(path, candidates.fit_family(parts[:1], data, labels, seed))


def gather(
    course_at: str, rows_at: str, folds: Iterable[str], fits: Iterable[str], path: str
) -> None:
    course = _resumed(course_at, folds)
    race, validation, (data, labels, kept) = course.finish(), course.validation, _read(rows_at)
    models = {name: model for file in fits for name, model in _read(file).items()}
    candidates = replace(validation.candidates, fixed=race.choices)
    fitted = candidates.fit(race.finalists, data, labels, validation.seed, **models)
    write_archive(path, (race, fitted, *kept))


def _resumed(course_at: str, outcomes: Iterable[str]) -> Course:
    course: Course = _read(course_at)
    for file in outcomes:
        course.validation.outcomes.update(_read(file))
    return course


def _read(path: PathLike) -> Any:
    with Path(path).open("rb") as file:
        return pickle.load(file)


def _write(path: PathLike, content: Any) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        pickle.dump(content, file, protocol=5)

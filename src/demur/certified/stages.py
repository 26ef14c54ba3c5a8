"""The two stages of `certify` in the workflow. The first does not depend on the promise."""

from pathlib import Path

import demur.certified.storage.kinds  # noqa: F401
from demur._core.files import PathLike, read_json, write_frame, write_json
from demur.certified.certification import Certification
from demur.certified.choosing.curves import accuracy_curve, validity
from demur.certified.choosing.race import run_race
from demur.certified.storage.archive import read_archive, write_archive
from demur.methods.prepare import load_prepared_cases
from demur.progress import log
from demur.settings.certify import Promise
from demur.settings.table import TableSettings


def load_certification(
    cases_path: PathLike, table_path: PathLike, holdout: float, mondrian: bool, seed: int
) -> Certification:
    settings = TableSettings(**read_json(table_path)["settings"])
    return Certification.of(
        load_prepared_cases(cases_path, table_path), settings, holdout, mondrian, seed
    )


def race_and_fit(work: Certification, method: str, finalists_path: PathLike) -> None:
    """Every finalist is fitted, since which one wins depends on the promise."""
    candidates = work.candidates(method)
    race = run_race(work.training, candidates)
    write_archive(finalists_path, (race, work.fit(candidates, race.finalists)))


def choose_and_certify(
    work: Certification,
    finalists_path: PathLike,
    promise: Promise,
    earlier_attempts: int,
    folder: Path,
) -> None:
    race, classifiers = read_archive(finalists_path)
    plan = work.plan(race, promise)
    log.info("testing %s on the hold-out", plan.chosen.method)
    model = work.certify(classifiers[plan.chosen.method], plan, promise, earlier_attempts)
    write_archive(folder / "candidate.demur", model)
    write_json(folder / "certificate.json", model.certificate)
    write_frame(folder / "curve.csv", accuracy_curve(race, plan.chosen))
    trained = [work.classes[code] for code in work.training.trained]
    write_frame(folder / "validity.csv", validity(race, plan.chosen.method, trained, work.mondrian))

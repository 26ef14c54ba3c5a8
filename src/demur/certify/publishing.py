"""Publishing puts a new model in its place, and never loses the one that was there."""

import filecmp
import shutil
from pathlib import Path
from typing import Any

from demur._core.files import PathLike, read_json, replacing, write_json
from demur.errors import InputError
from demur.model.archive import read_certificate
from demur.model.certificate import Certificate


def publish(staged: PathLike, folder: PathLike, least_share: float | None) -> dict[str, Any]:
    """Make the `staged` model that of the study's `folder`, and tell what was done.

    A model that is not certified never replaces one that is.
    """
    current = Path(folder) / "model.demur"
    certificate = read_certificate(staged)
    in_force = _certificate_of(current)
    is_enough = certificate.tally.accepted_share >= (least_share or 0)
    published = is_enough and (certificate.certified or not (in_force and in_force.certified))
    if published:
        if current.exists() and not filecmp.cmp(current, staged, shallow=False):
            _keep(current)
        with replacing(current) as scratch:  # copied first, so that a full disk changes neither
            shutil.copyfile(staged, scratch)
            write_json(current.with_name("certificate.json"), certificate.as_mapping())
    elif in_force and _has_lost_its_certificate(current):
        write_json(current.with_name("certificate.json"), in_force.as_mapping())
    before = _kept(current)[-1:] if published else [current]
    return {
        "published": published,
        "least_share": least_share,
        "is_enough": is_enough,
        "earlier": _described(before[0]) if before else None,
    }


def copy_published(folder: PathLike, model_to: PathLike, certificate_to: list[str]) -> None:
    model = Path(folder) / "model.demur"
    if not model.is_file():
        raise InputError(f"There is no model in force, since none was published as {str(model)!r}.")
    with replacing(model_to) as scratch:
        shutil.copyfile(model, scratch)
    for path in certificate_to:
        write_json(path, read_certificate(model).as_mapping())


def restorations(publication: Path, folder: Path) -> int:
    """Count how often deleted files have had to be published again, now included.

    The workflow does not declare those files, so this number is what tells it to publish.
    """
    last = read_json(publication) if publication.is_file() else {}
    model = folder / "model.demur"
    is_lost = (last.get("published") and not model.exists()) or _has_lost_its_certificate(model)
    return last.get("restorations", 0) + bool(is_lost)


def _has_lost_its_certificate(model: Path) -> bool:
    return model.exists() and not model.with_name("certificate.json").exists()


def _keep(model: Path) -> None:
    kept = _kept(model)
    if not kept or not filecmp.cmp(kept[-1], model, shallow=False):
        number = _number(kept[-1]) + 1 if kept else 1
        with replacing(model.parent / "earlier" / f"model-{number}.demur") as scratch:
            shutil.copyfile(model, scratch)


def _kept(model: Path) -> list[Path]:
    files = model.parent.glob("earlier/model-*.demur")
    return sorted(filter(_number, files), key=_number)


def _number(kept: Path) -> int:
    number = kept.stem.removeprefix("model-")
    return int(number) if number.isdecimal() else 0


def _certificate_of(model: Path) -> Certificate | None:
    try:
        return read_certificate(model)
    except InputError:
        return None


def _described(model: Path) -> dict[str, Any] | None:
    if (certificate := _certificate_of(model)) is None:
        return None
    return {
        "model": model.as_posix(),
        "accepted_share": certificate.tally.accepted_share,
        "target_accuracy": certificate.accuracy,
    }

"""Everything that can be found wrong before the first job starts."""

from collections.abc import Mapping, Sequence
from contextlib import chdir
from pathlib import Path
from typing import Any

import yaml

from demur.config import Config, Study
from demur.errors import InputError
from demur.methods.compare.plugins import check_plugins
from demur.progress import log
from demur.runner.bundle import BUNDLED_CONFIG, HOME
from demur.runner.config_text import load_config
from demur.settings.service import matching

_OWN_PAGE = "· Demur</title>".encode()
_SIGNS_OF_A_RUN = ("logs/prepare.log", "provenance.json", "model.demur")
_STUDY_OUTPUTS = (
    *("report.html", "certificate.json", "answer.json"),
    *("compare", "select", "scored", "service"),
)


def read_config(file: Path) -> dict[str, Any]:
    if not file.is_file():
        raise InputError(f"There is no config file {str(file)!r}.")
    try:
        given = load_config(file.read_bytes())
    except yaml.YAMLError as error:
        raise InputError(
            f"{str(file)!r} is not valid YAML: {' '.join(str(error).split())}"
        ) from None
    if not isinstance(given, dict):
        raise InputError(f"{str(file)!r} is not a config: it needs the key 'studies'.")
    return given


def with_files_found(
    given: Mapping[str, Any], folder: Path, others: Sequence[Path]
) -> dict[str, Any]:
    """The config of a run in `folder`. A file that is not there is looked for in the `others`.

    The bundled studies always read the bundled tables.
    """
    is_bundled = given.get("studies") == read_config(BUNDLED_CONFIG)["studies"]
    places = [HOME] if is_bundled else [folder, *others]

    def found(file: str) -> str:
        having = (p for p in places if (p / file).exists() or matching([str(p / file)]))
        place = next(having, folder)
        return file if place.resolve() == folder.resolve() else str(place.absolute() / file)

    def located(part: Any) -> Any:
        if isinstance(part, list):
            return list(map(located, part))
        if not isinstance(part, dict):
            return part
        if "name" in part and ".py:" in str(part.get("path")):
            file, _, attribute = part["path"].rpartition(":")
            return part | {"path": f"{found(file)}:{attribute}"}
        if isinstance(part.get("encoder"), str) and "name" not in part:
            return part | {"encoder": found(part["encoder"])}
        return {key: located(value) for key, value in part.items()}

    def tables(study: Study) -> dict[str, Any]:
        files: dict[str, Any] = {
            key: list(map(found, getattr(study, key))) for key in ("data", "score")
        }
        if service := study.service:
            own = {key: list(map(found, getattr(service, key))) for key in ("decided", "outcomes")}
            in_force = service.in_force and found(service.in_force)
            files["service"] = service.model_dump() | own | {"in_force": in_force}
        return files

    pairs = zip(Config.parse(given).studies, given["studies"], strict=True)
    return {**given, "studies": [located(raw) | tables(study) for study, raw in pairs]}


def check_config(config: Config, folder: Path) -> None:
    """Raise an `InputError` for a table or plug-in that its analyses could not work with."""
    _check_room(config, folder / "results")
    with chdir(folder if folder.is_dir() else "."):
        for study in config.studies:
            try:
                _check_study(study, config.seed)
            except InputError as error:
                raise InputError(f"Study {study.name!r}: {error}") from None


def _check_room(config: Config, results: Path) -> None:
    """Many projects have a folder of this name, and what they keep there must not be replaced."""
    index = results / "index.html"
    foreign = [index] if index.is_file() and _OWN_PAGE not in index.read_bytes() else []
    for folder in (results / study.name for study in config.studies):
        if not any((folder / name).exists() for name in _SIGNS_OF_A_RUN):
            foreign += [folder / name for name in _STUDY_OUTPUTS if (folder / name).exists()]
    if foreign:
        raise InputError(
            f"Demur did not write {str(foreign[0])!r}, and would replace it. Move it, or work in "
            "another folder (--dir)."
        )


def _check_study(study: Study, seed: int) -> None:
    from demur.evidence.survey import Survey
    from demur.methods.prepare import checked_schema
    from demur.model.archive import read_certificate
    from demur.race.targets import Targets
    from demur.tables.dataset import load_dataset
    from demur.tables.encoding.text.sentences import SentenceEncoder
    from demur.tables.given import Given
    from demur.tables.preprocessor import check_has_text

    if study.compare:
        check_plugins(study.compare)
    for plugin in study.select.plugins if study.select else ():
        plugin.resolve()
    for file in study.score:
        if not Path(file).is_file():
            raise InputError(f"There is no file {file!r} to score.")
    if study.service and study.service.in_force:
        read_certificate(study.service.in_force)
    if study.service and not matching(study.service.decided):
        log.info("%s: no file matches 'decided' yet, so nothing is audited.", study.name)
    if study.synthetic:
        return
    cases = load_dataset(study)
    schema = checked_schema(cases, study)
    if not schema.features and (study.compare or study.select):
        raise InputError("'compare' and 'select' need a feature beside the given columns.")
    given = Given.of(cases.cells, schema, cases.classes)
    unknown = given.notice(cases.cells, cases.unlabelled) if given else None
    for notice in filter(None, [*cases.notices, unknown]):
        log.info("%s: %s", study.name, notice)
    if study.certify:
        if study.certify.encoder is not None:
            check_has_text(schema)
            SentenceEncoder.open(study.certify.encoder)
        Targets.of(study.certify, cases)
        survey = Survey.of(cases, schema, given, study, study.certify, seed)
        scheme = survey.situation.scheme_for(study.certify)
        division = scheme.divide(survey.sampling, cases.labels)
        if too_few := scheme.shortfall(division, study.certify):
            log.warning("%s: %s", study.name, too_few)

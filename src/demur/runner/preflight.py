"""These checks find all that can be found wrong before the first job starts."""

from collections.abc import Mapping, Sequence
from contextlib import chdir
from pathlib import Path
from typing import Any

import yaml

from demur.config import Config, Study, own_settings
from demur.errors import InputError
from demur.methods.compare.plugins import check_plugins
from demur.progress import log
from demur.runner.bundle import BUNDLED_CONFIG, HOME
from demur.runner.config_text import load_config
from demur.settings.downloads import is_url
from demur.settings.service import ServiceSettings, matching
from demur.settings.sources import Query, QuerySettings, is_database_url, sqlite_file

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
        settings = load_config(file.read_bytes())
    except yaml.YAMLError as error:
        told = str(error).splitlines()
        if b"://" in file.read_bytes():  # a quoted line may hold a password
            told = [line for line in told if not line.startswith("    ")]
        cause = " ".join(" ".join(told).split())
        raise InputError(f"{str(file)!r} is not valid YAML: {cause}") from None
    if not isinstance(settings, dict):
        raise InputError(f"{str(file)!r} is not a config: it needs the key 'studies'.")
    return settings


def with_bundled_studies(settings: dict[str, Any]) -> dict[str, Any]:
    """Add them to a config that names no studies, unless it may hold them under another key."""
    if "studies" in settings or settings.keys() - Config.model_fields.keys():
        return settings
    return read_config(BUNDLED_CONFIG) | settings


def with_files_found(
    settings: Mapping[str, Any], folder: Path, others: Sequence[Path], is_imported: bool = False
) -> dict[str, Any]:
    """Give the config of a run in `folder`. A file that is not there is looked for in `others`.

    The bundled studies always read the bundled tables.
    """
    is_bundled = settings.get("studies") == read_config(BUNDLED_CONFIG)["studies"]
    places = [HOME] if is_bundled else [folder, *others]
    settings = own_settings(settings, is_imported)

    def found(file: str) -> str:
        if database := sqlite_file(file):
            return f"sqlite:///{found(database)}"
        if is_url(file) or is_database_url(file):
            return file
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
        if part.keys() == {"name", "file"}:
            return part | {"file": found(str(part["file"]))}
        if isinstance(part.get("encoder"), str) and "name" not in part:
            return part | {"encoder": found(part["encoder"])}
        return {key: located(value) for key, value in part.items()}

    def entry_found(entry: str | QuerySettings) -> Any:
        if isinstance(entry, str):
            return found(entry)
        return entry.model_dump() | {"data": entry.data and found(entry.data)}

    def tables(study: Study) -> dict[str, Any]:
        files: dict[str, Any] = {
            key: list(map(entry_found, getattr(study, key))) for key in ("data", "score")
        }
        if service := study.service:
            own = {
                key: list(map(entry_found, getattr(service, key)))
                for key in ("decided", "outcomes")
            }
            in_force = service.in_force and found(service.in_force)
            ledger = service.ledger
            ledger = found(ledger) if ledger and not is_database_url(ledger) else ledger
            files["service"] = service.model_dump() | own | {"in_force": in_force, "ledger": ledger}
        return files

    pairs = zip(Config.parse(settings).studies, settings["studies"], strict=True)
    return {**settings, "studies": [located(raw) | tables(study) for study, raw in pairs]}


def check_config(config: Config, folder: Path, tables: bool = True) -> None:
    """Raise an `InputError` for a table or plug-in that its analyses could not work with.

    A table that is not checked here, such as one from a URL, is checked by the jobs that read it.
    """
    _check_room(config, folder / "results")
    with chdir(folder if folder.is_dir() else "."):
        for study in config.studies:
            try:
                _check_plugins(study)
                if tables:
                    _check_later_files(study)
                if tables and study.data and not any(map(is_url, study.data)):
                    _check_table(study, config.seed)
            except InputError as error:
                raise InputError(f"Study {study.name!r}: {error}") from None


def rows_checksums(config: Config, is_imported: bool) -> dict[Query, str | None]:
    """Read each query's rows as they are now. An importer's rule may yet make a SQLite file."""
    checksums: dict[Query, str | None] = {}
    for study in config.studies:
        for query in study.queries:
            from demur.tables.io.snapshots import rows_checksum  # most runs need no pandas here

            if is_imported and query.file and not Path(query.file).exists():
                checksums[query] = None
            elif query not in checksums:
                checksums[query] = rows_checksum(query)
    return checksums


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


def _check_plugins(study: Study) -> None:
    if study.compare:
        check_plugins(study.compare)
    for plugin in study.select.plugins if study.select else ():
        plugin.resolve()


def _check_later_files(study: Study) -> None:
    from demur.model.archive import read_certificate

    for file in study.scored.values():
        if not (isinstance(file, Query) or is_url(file) or Path(file).exists()):
            raise InputError(f"There is no file {file!r} to score.")
    for scores in study.compare.imports if study.compare else ():
        if not Path(scores.file).is_file():
            raise InputError(
                f"There is no file {scores.file!r} to import. To get the folds for it, first run "
                "the study without that entry."
            )
    if study.service and study.service.in_force:
        read_certificate(study.service.in_force)
    if study.service and not (
        any(ledger_state(study.service)) or matching(study.tables_of(study.service.decided))
    ):
        log.info("%s: there are no decisions yet, so nothing is audited.", study.name)


def ledger_state(service: ServiceSettings, files: Sequence[str] = ()) -> list[int]:
    """Give what `ledger.changes.state_of` does, or zeros while there is no ledger."""
    if not service.ledger or not (is_database_url(service.ledger) or Path(service.ledger).exists()):
        return [0, 0, 0]
    from demur.ledger.changes import state_of

    return state_of(service.ledger, files)


def _check_table(study: Study, seed: int) -> None:
    from demur.evidence.survey import Survey
    from demur.methods.prepare import checked_schema
    from demur.model.valuation import Valuation
    from demur.race.targets import Targets
    from demur.tables.dataset import load_dataset
    from demur.tables.encoding.text.sentences import SentenceEncoder
    from demur.tables.given import Given
    from demur.tables.later import later_sources
    from demur.tables.preprocessor import check_has_text

    cases = load_dataset(study, study.certify.value if study.certify else None, study.sources)
    cases = cases.with_later(study.later_columns, study.given)
    schema = checked_schema(cases, study)
    if not schema.features and (study.compare or study.select):
        raise InputError("'compare' and 'select' need a feature beside the given columns.")
    given = Given.of(cases.cells, schema, cases.classes)
    later = later_sources(cases, study.certify.then) if study.certify else ()
    unknown = (source.notice(cases.cells, cases.unlabelled) for source in (given, *later) if source)
    for notice in filter(None, [*cases.notices, *unknown]):
        log.info("%s: %s", study.name, notice)
    if study.certify:
        if study.certify.encoder is not None:
            check_has_text(schema)
            SentenceEncoder.open(study.certify.encoder)
        Targets.of(study.certify, cases)
        if study.certify.value is not None:
            Valuation.of(cases, study.certify.value, study).check(cases, study)
        survey = Survey.of(cases, schema, given, study, study.certify, seed)
        scheme = survey.situation.scheme_for(study.certify)
        division = scheme.divide(survey.sampling, cases.labels)
        if too_few := scheme.shortfall(division, study.certify):
            log.warning("%s: %s", study.name, too_few)

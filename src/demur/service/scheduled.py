"""The workflow audits and renews a study's model from its `service`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from demur.ledger.importing.inputs import ImportOptions
from demur.ledger.models import id_in_force
from demur.model.archive import read_certificate
from demur.service.files import Files
from demur.service.ledger import Ledger


def files_of(model: str, service: Mapping[str, Any]) -> Files:
    """`service` has the settings, with the files that match them. A ledger's own model in force
    takes the place of `model`.
    """
    options = ImportOptions(
        id=service["id"],
        observed=service["observed"],
        new_classes=service["new_classes"],
        skip_unmatched=service["skip_unmatched"],
        settings=read_certificate(model).provenance.reading.for_cells,
    )
    files = Files(model, service["decided"], service["outcomes"], options)
    if not service["ledger"]:
        return files
    with Ledger(service["ledger"]) as ledger, ledger.database.reading() as connection:
        return replace(files, model=id_in_force(connection) or model)

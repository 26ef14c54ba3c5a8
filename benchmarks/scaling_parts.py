"""Parts of Demur that `scaling.py` runs as commands, in the folder that it has prepared."""

import sys
from pathlib import Path


def tables(path):
    """All that one job of a run spends on its table: reading, typing, hashing and encoding."""
    from demur.certify.divide import divide
    from demur.certify.jobs import read_request
    from demur.methods.prepare import prepare
    from demur.settings.table import TableSettings

    files = {"cases": "cases.parquet", "table": "table.json"}
    prepare(TableSettings(data=[path], target="outcome"), *files.values())
    return divide(read_request(files, {}, 0)).preprocessed


def serve(decided=None):
    """One case to a request, without HTTP. With a file, also spot checks and their record."""
    from demur.service.http.serving import Endpoint

    from demur.ledger.deciding import Decider
    from demur.model.archive import read_model

    checks = (0.1, "case") if decided else ()
    endpoint = Endpoint(Decider(read_model("model.demur"), *checks), decided)
    for body in Path("cases.jsonl").read_bytes().splitlines():
        endpoint.answer(body)


if __name__ == "__main__":
    {"tables": tables, "serve": serve}[sys.argv[1]](*sys.argv[2:])

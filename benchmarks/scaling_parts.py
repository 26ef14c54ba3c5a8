"""`scaling.py` runs this part of Demur as a command, in the folder that it has prepared."""

import sys


def tables(path):
    """All that one job of a run spends on its table: reading, typing, hashing and encoding."""
    from demur.certify.divide import divide
    from demur.certify.jobs import read_request
    from demur.methods.prepare import prepare
    from demur.settings.table import TableSettings

    files = {"cases": "cases.parquet", "table": "table.json"}
    prepare(TableSettings(data=[path], target="outcome"), *files.values())
    return divide(read_request(files, {}, 0)).preprocessed


if __name__ == "__main__":
    tables(sys.argv[1])

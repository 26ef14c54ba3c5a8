"""How a table is divided, without fitting anything."""

from demur.certify.certification import Request
from demur.certify.divide import divide
from demur.settings.certify import CertifySettings
from demur.settings.table import TableSettings
from demur.tables.dataset import dataset_of


def certification_of(table, seed=0, certify=None, **settings):
    settings = TableSettings(**{"target": "y"} | settings)
    promise = CertifySettings(**{"evidence": "holdout"} | (certify or {}))
    return divide(Request(dataset_of(table.copy(), settings), settings, promise, seed))


def division_of(*table, **settings):
    return certification_of(*table, **settings).division


def holdout_of(X, y):
    return division_of(X.assign(y=y)).tested

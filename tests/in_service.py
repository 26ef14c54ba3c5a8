"""A model at work on synthetic cases, where only deferred rows and spot checks meet a person."""

import numpy as np
import pandas as pd

from demur import CertifiedClassifier
from demur.ledger.deciding import Decider
from demur.ledger.importing.inputs import ImportOptions
from demur.model.archive import read_model, write_archive
from demur.service.files import Files
from demur.service.renew.renewal import Renewal
from demur.settings.table import FileSettings
from demur.tables.io.writing import write_decisions


def wide(rows, seed, columns=12, noise=0.5):
    """Many weak columns, so that more rows make a better model."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(rows, columns)).round(3)).add_prefix("x")
    signal = X.sum(axis=1) / columns**0.5 + noise * random.normal(size=rows)
    return X, pd.Series(np.where(signal > 0, "p", "n"), name="y")


class Service:
    def __init__(self, folder, past, method="nb", fit=None, **settings):
        folder.mkdir(exist_ok=True)
        self.folder, self.decided, self.cases = folder, [], 0
        self.model, self.past = folder / "model.demur", folder / "past.csv"
        fit = fit or {}
        pd.concat([*past, *fit.values()], axis=1).to_csv(self.past, index=False)
        CertifiedClassifier(method, **settings).fit(*past, **fit).save(self.model)

    def month(self, X, y, rate=0.5, id="case", known=None, suffix="csv"):
        """`known` picks, from the decisions, the rows whose outcome is written down."""
        if id:
            X = X.assign(case=[f"c{self.cases + n}" for n in range(len(X))])
        decisions = Decider(read_model(self.model), rate, id).decide(X)
        outcome = y.where(~decisions["accepted"] | decisions["spot_check"], decisions["prediction"])
        outcome = outcome if known is None else outcome.where(known(decisions))
        self.cases += len(X)
        self.decided.append(self.folder / f"decided-{len(self.decided):02}.{suffix}")
        write_decisions([(X.assign(y=outcome), decisions)], self.decided[-1])
        return decisions

    def renewal(self, id="case"):
        """Look at what a renewal would do, and spend nothing."""
        with self._files(id).for_renewal() as (ledger, model), ledger.database.reading() as reading:
            return Renewal.of(reading, model, [self.past], id, FileSettings())

    def renew(self, id="case", force=True):
        """Spend the sample, and give the new model if there is one."""
        with self._files(id).for_renewal() as (ledger, model):
            renewed = ledger.renew(self.past, model, force=force, id=id)
            return renewed.model_id and ledger.model(renewed.model_id)

    def _files(self, id):
        return Files(self.model, self.decided, options=ImportOptions(id))

    def put_in_force(self, model):
        self.model = self.folder / f"{model.model_id}.demur"
        write_archive(self.model, model)

"""How these files were made, from synthetic callouts. They stand for users' stored ledgers, so
they are never made again once a release has this format.
"""

import json
import lzma
import os
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from callouts import make_callouts

from demur import CertifiedClassifier, Ledger, label
from demur.ledger.queue import Reviewer

HERE = Path(__file__).parent


def record(ledger):
    X, y = make_callouts(300, seed=0)
    ledger.promote(CertifiedClassifier("nb", 0.8).fit(X, y))
    for month in (1, 2):
        new, truth = make_callouts(150, month)
        new["case"] = new.index + 1000 * month
        day = f"2026-0{month}-01"
        decided = ledger.decide(new, spot_check=0.8, id="case", date=day, random_state=0)
        ledger.add_outcomes(decided.assign(status=truth)[:-5], given_by="night shift")
    assert ledger.renew(X.assign(status=y), force=True).model_id
    ledger.erase([1000])
    reviewer = Reviewer("day shift", "0" * 24)
    with ledger.database.writing() as connection:
        reviewer.skip(connection, reviewer.take(connection).decision_id)
        reviewer.take(connection)
    return ledger.audit().as_mapping()


def begin_labelling(file):
    X, y = make_callouts(400, seed=0)
    calls = iter(range(2))
    with suppress(StopIteration):
        label(X, lambda rows: (next(calls), y[rows.index])[1], 0.85, ledger=file)


if __name__ == "__main__":
    os.environ["LOGNAME"] = "analyst"
    with TemporaryDirectory() as folder:
        with Ledger(Path(folder, "ledger.db")) as ledger:
            found = record(ledger)
        begin_labelling(Path(folder, "labelling.db"))
        for file in Path(folder).iterdir():
            (HERE / f"{file.name}.xz").write_bytes(lzma.compress(file.read_bytes()))
    (claim,) = found["claims"]
    expected = {name: found[name] for name in ("model_id", "rows", "accepted_share", "moves")}
    expected["claim"] = {name: claim[name] for name in ("status", "right", "wrong", "open")}
    (HERE / "audit.json").write_text(json.dumps(expected) + "\n", encoding="utf-8")

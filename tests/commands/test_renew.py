import json

import pandas as pd
import yaml
from in_service import Service, wide

from demur import load


def test_only_a_gain_is_written_and_nothing_is_overwritten(demur, tmp_path):
    service, new = Service(tmp_path, wide(150, 0)), tmp_path / "new.demur"

    def renew(output, *flags):
        files = service.model, *service.decided, "--past", service.past
        return demur("renew", *files, "--id", "case", "--output", output, *flags)

    service.month(*wide(40, 1))
    status, output, _ = renew(new, "--force")
    assert (status, "stays unopened" in output, new.exists()) == (3, True, False)
    service.month(*wide(4000, 2))
    assert renew(service.model)[0] == renew(service.past / "new.demur")[0] == 2
    status, output, _ = renew(new)
    assert (status, "likely to gain" in output, "accepts more" in output) == (0, True, True)
    service.model = new
    service.month(*wide(400, 3, noise=1))
    status, output, _ = renew(tmp_path / "worse.demur")
    assert (status, "stays unopened" in output) == (3, True)


def test_one_run_brings_scores_audit_and_renewal_up_to_date(demur, tmp_path):
    def table(rows, seed):
        X, y = wide(rows, seed)
        names = [f"{seed}-{n}" for n in range(rows)]
        return X.assign(case=names, code=X.index % 30, secret=y, day=X.index + 1000 * seed, y=y)

    new = table(4000, 1)
    table(300, 0).to_csv(tmp_path / "past.csv", sep="|", index=False)
    new.drop(columns="y").to_csv(tmp_path / "new.csv", index=False)
    new[["case", "y"]].to_csv(tmp_path / "outcomes-1.csv", index=False)
    study = {"name": "s", "data": "past.csv", "target": "y", "separator": "pipe", "id": "case"}
    study |= {"ignore": "secret", "categorical": "code", "time": "day", "certify": {"method": "nb"}}
    study |= {"score": "new.csv", "spot_check": "auto", "volume": 200}
    study["service"] = {"decided": "decided-*.csv", "outcomes": "outcomes-*.csv"}
    (tmp_path / "s.yaml").write_text(yaml.safe_dump({"studies": [study]}))
    run, results = ("run", tmp_path / "s.yaml", "--dir", tmp_path), tmp_path / "results" / "s"
    assert demur(*run)[0] == 0
    assert not (results / "service").exists()
    in_force, decided = (results / "model.demur").read_bytes(), tmp_path / "decided-1.csv"
    flags = "--spot-check", "auto", "--volume", 200, "--output", decided
    demur("predict", results / "model.demur", tmp_path / "new.csv", *flags)
    assert decided.read_bytes() == (results / "scored" / "new.csv").read_bytes()
    assert "spot_check_rate" in pd.read_csv(decided)

    assert demur(*run)[0] == 0
    done = json.loads((results / "service" / "renewal.json").read_text())
    renewed = load(tmp_path / done["model"]).certificate_
    kinds = {column["name"]: column["kind"] for column in renewed.columns}
    assert (kinds["code"], "secret" in kinds) == ("category", False)
    assert (renewed.id, renewed.time, renewed.reading) == ("case", "day", {"separator": "|"})
    assert (results / "model.demur").read_bytes() == in_force
    written = {file: file.stat().st_mtime_ns for file in (results / "service").iterdir()}
    assert results / "service" / "audit.html" in written
    assert demur(*run)[0] == 0
    assert {file: file.stat().st_mtime_ns for file in (results / "service").iterdir()} == written

    study["service"] |= {"in_force": done["model"], "decided": "none yet"}
    (tmp_path / "s.yaml").write_text(yaml.safe_dump({"studies": [study]}))
    assert demur(*run)[0] == 0
    deciding = set(pd.read_csv(results / "scored" / "new.csv")["model_id"])
    assert deciding == {load(tmp_path / done["model"]).model_.model_id}

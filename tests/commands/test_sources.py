"""Every command on databases, folders and standard input. All data is synthetic."""

import io
import json
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest
import yaml
from databases import execute, store
from in_service import Service, wide
from installed import jobs_in
from running import free_port

from demur import CertifiedClassifier, InputError, read_table
from demur.config import Config

SECRET = "Zebra7Quilt"
QUICKLY = "--target", "status", "--method", "nb", "--accuracy", 0.8, "--evidence", "holdout"


@pytest.fixture
def model(certified, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    certified.save("model.demur")
    return "model.demur"


@pytest.fixture
def pipe(monkeypatch):
    return lambda data: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


def cases(callouts, rows, seed):
    X, y = callouts(rows, seed)
    return X.assign(status=y).reset_index(names="case")


def test_every_source_gives_the_decisions_of_a_csv(demur, url, pipe, callouts, tmp_path):
    def typed(rows, seed):
        table = cases(callouts, rows, seed)
        n = table["case"]
        table["price"] = (table["mileage"] / 7).round(3).mask(n % 11 == 0)
        table["weight"] = (table["mileage"] / 9).round(3)
        table["member"] = (table["status"].eq("tow") ^ (n % 4 == 0)).astype("boolean").mask(n < 9)
        table["day"] = (pd.Timestamp("2026-01-01") + pd.to_timedelta(n % 90, "D")).dt.date
        table["moment"] = pd.Timestamp("2026-01-01") + pd.to_timedelta(n * 37 % 5000, "min")
        return table

    past = typed(1500, 0)
    fitted = CertifiedClassifier("logistic", accuracy=0.9, evidence="holdout")
    fitted.fit(past.drop(columns=["case", "status"]), past["status"])
    assert {"price", "weight", "member", "day", "moment"} <= set(fitted.model_.columns)
    fitted.save(model := tmp_path / "model.demur")
    new = typed(400, 1).drop(columns="status")
    new.to_csv(file := tmp_path / "new.csv", index=False)
    new.to_parquet(tmp_path / "parts", partition_cols=["year", "fault"], index=False)
    store(url, "new", new)
    if url.startswith("postgres"):
        execute(url, "ALTER TABLE new ALTER price TYPE numeric(9, 3), ALTER weight TYPE numeric")
    pipe(file.read_bytes())

    def decisions(*source):
        status, output, _ = demur("predict", model, *source, "--spot-check", 0.3)
        assert status == 0
        table = pd.read_csv(io.StringIO(output), dtype=str, index_col="case")
        return table.loc[:, "prediction":].sort_index()

    expected = decisions(file)
    assert 0.3 < (expected["accepted"] == "true").mean() < 1
    for source in (
        (url, "--query", "new"),
        (url, "--query", "SELECT * FROM new ORDER BY mileage"),
        (tmp_path / "parts",),
        ("-",),
    ):
        pd.testing.assert_frame_equal(decisions(*source), expected)


def test_service_from_queries(demur, model, url, callouts):
    new = cases(callouts, 600, 1)
    store(url, "new", new.drop(columns="status"))
    store(url, "settled", new[["case", "status"]])
    store(url, "past", cases(callouts, 200, 2))
    source = url, "--query", "new"
    flags = "--id", "case", "--spot-check", "auto", "--output", "decided.parquet"
    assert demur("predict", model, *source, "--ledger", "ledger.db", *flags)[0] == 0
    added = demur("outcomes", "ledger.db", url, "--query", "settled")
    assert added[:2] == (0, "Outcomes added: 600.\n")
    (claim,) = json.loads(demur("audit", "--ledger", "ledger.db", "--json")[1])["claims"]

    decided = pd.read_parquet("decided.parquet")
    assert (
        claim["wrong"] == (decided["spot_check"] & (decided["prediction"] != new["status"])).sum()
    )
    audits = []
    for rows in (decided, decided.sort_values("mileage")):
        store(url, "decided", rows)
        later = "--outcomes", url, "--query", "settled", "--id", "case", "--json"
        audits.append(json.loads(demur("audit", model, url, "--query", "decided", *later)[1]))
    assert audits[0] == audits[1]
    assert audits[0]["claims"][0]["wrong"] == claim["wrong"]

    past = "--cases", url, "--query", "past"
    assert "most similar past cases" in demur("explain", model, *source, "--row", 3, *past)[1]
    assert "2 queries for 1 URL" in demur("predict", model, *source, "--query", "past")[2]


def test_a_ledger_knows_rows_again_in_another_order(demur, model, url, callouts):
    new = callouts(200, 1)[0]
    predict = "predict", model, url, "--ledger", "ledger.db", "--date", "2026-01-31", "--query"
    store(url, "new", new)
    first = demur(*predict, "new", "--spot-check", 0.5)
    store(url, "new", new[::-1])
    again = demur(*predict, "new", "--spot-check", 0.5)
    assert again[1] == first[1]
    assert "keep their decision_id: 200." in again[2]
    ordered = demur(*predict, "SELECT * FROM new ORDER BY abs(mileage) DESC")[1]
    assert pd.read_csv(io.StringIO(ordered))["mileage"].is_monotonic_decreasing


def test_a_renewal_reads_its_past_from_a_query(demur, url, tmp_path):
    service = Service(tmp_path, wide(150, 0))
    service.month(*wide(40, 1))
    store(url, "past", read_table(service.past))
    renew = "renew", service.model, *service.decided, "--id", "case", "--output", tmp_path / "new"
    from_file = demur(*renew, "--past", service.past)
    assert from_file[0] == 3
    assert demur(*renew, "--past", url, "--query", "past")[:2] == from_file[:2]


def test_a_labelling_goes_on_when_the_rows_come_in_another_order(demur, model, url, callouts):
    table = cases(callouts, 300, 1)
    store(url, "open", table.drop(columns="status"))
    label = "label", url, "--query", "open", "--target", "status", "--output", "labelled.csv"
    flags = "--accuracy", 0.9, "--classes", "tow", "fixed", "--review", "sheet.csv"
    assert demur(*label, *flags)[0] == 3
    sheet = pd.read_csv("sheet.csv")
    sheet.assign(status=sheet["case"].map(table["status"])).to_csv("sheet.csv", index=False)
    store(url, "open", table.drop(columns="status")[::-1])
    assert demur(*label, *flags)[0] == 3
    labelled = pd.read_csv("labelled.csv", index_col="case")["status"]
    assert labelled[sheet["case"]].tolist() == table["status"][sheet["case"]].tolist()


def test_no_output_replaces_or_joins_its_table(demur, model, pipe, callouts):
    new = callouts(10, 1)[0]
    store("sqlite:///a.db", "new", new)
    new.to_parquet("parts", partition_cols=["year"])
    from_database = demur("predict", model, "sqlite:///a.db", "--query", "new", "-o", "a.db")
    assert "would overwrite" in from_database[2]
    assert "part of the table" in demur("predict", model, "parts", "-o", "parts/d.parquet")[2]
    pipe(b"")
    status, _, notices = demur("predict", model, "-")
    assert (status, "Cannot read standard input" in notices) == (2, True)


def test_a_run_reruns_only_what_changed_rows_bear_on(demur, model, callouts, snakemake, tmp_path):
    url = "sqlite:///cases.db"
    past = cases(callouts, 600, 0)
    new = cases(callouts, 300, 1)
    new["case"] += 1000
    store(url, "past", past)
    store(url, "new", new.drop(columns="status"))
    new.to_parquet("parts", partition_cols=["year"], index=False)
    study = {"name": "s", "data": url, "query": "past", "target": "status", "id": "case"}
    study["certify"] = {"method": "nb", "accuracy": 0.8, "evidence": "holdout"}
    study["score"] = [{"query": "SELECT * FROM new"}, "parts"]
    config = {"studies": [study]}

    def due():
        return jobs_in(snakemake(tmp_path, config, "-n").stdout)

    snakemake(tmp_path, config)
    scored = Path("results/s/scored/new.csv").read_text()
    assert scored == demur("predict", "results/s/model.demur", url, "--query", "new")[1]
    store(url, "past", past[::-1])
    store(url, "other", past)
    assert due() == {}
    execute(url, 'UPDATE new SET mileage = 1 WHERE "case" = 1007')
    assert due() == {"snapshot": 1, "split_table": 1, "score_part": 1, "join_parts": 1}
    execute(url, 'UPDATE past SET mileage = 1 WHERE "case" = 7')
    next(Path("parts").rglob("*.parquet")).unlink()
    assert due().items() >= {"snapshot": 2, "prepare": 1, "split_table": 2}.items()


def test_a_plan_reads_standard_input(demur, model, pipe, callouts):
    pipe(cases(callouts, 400, 0).to_csv(index=False).encode())
    status, output, _ = demur("plan", "-", *QUICKLY, "--dir", "work")
    assert (status, "== stdin ==" in output) == (0, True)


@pytest.fixture
def guarded(postgres):
    """Give the URL of a database, and that of a user who needs a password to read it."""
    url = postgres()
    ((rules,),) = execute(url, "SHOW hba_file")
    Path(rules).write_text("host all ann all scram-sha-256\nhost all demur all trust\n")
    execute(url, f"CREATE USER ann PASSWORD '{SECRET}' IN ROLE pg_read_all_data")
    execute(url, "SELECT pg_reload_conf(), pg_sleep(0.2)")
    yield url, url.replace("demur@", "ann@")
    execute(url, "DROP USER ann")


def holding_the_password(folder):
    def contents(file):
        if not zipfile.is_zipfile(file):
            return file.read_bytes()
        with zipfile.ZipFile(file) as archive:
            return b"".join(map(archive.read, archive.namelist()))

    files = filter(Path.is_file, folder.rglob("*"))
    return [file.name for file in files if SECRET.encode() in contents(file)]


@pytest.mark.postgres
def test_neither_a_password_nor_the_order_of_rows_reaches_a_result(
    demur, guarded, callouts, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    own, public = guarded
    in_user_part = public.replace("ann@", f"ann:{SECRET}@")
    past = cases(callouts, 600, 0).drop(columns="case")
    store(own, "past", past)
    told = [demur("run", in_user_part, "--query", "past", *QUICKLY, "--dir", "a")]
    store(own, "past", past.sample(frac=1, random_state=0))
    told += [demur("run", f"{public}?password={SECRET}", "--query", "past", *QUICKLY, "--dir", "b")]
    for name in ("model.demur", "certificate.json"):
        assert (
            Path("a/results/past", name).read_bytes() == Path("b/results/past", name).read_bytes()
        )
    ledger = "--ledger", "ledger.db", "--spot-check", 1, "--output", "decided.csv"
    told += [
        demur("predict", "a/results/past/model.demur", in_user_part, "--query", "past", *ledger)
    ]
    assert [status for status, _, _ in told] == [0, 0, 0]
    assert SECRET not in str(told)
    assert holding_the_password(tmp_path) == []

    status, _, notices = demur("run", "a/past.yaml", "--dir", "a")
    assert (status, "PGPASSWORD" in notices) == (2, True)
    monkeypatch.setenv("PGPASSWORD", SECRET)
    execute(own, "DELETE FROM past WHERE mileage > 150")
    assert demur("run", "a/past.yaml", "--dir", "a")[0] == 0
    rows = json.loads(Path("a/results/past/prepared/table.json").read_text())["rows"]
    assert rows == (past["mileage"] <= 150).sum() < len(past)
    assert (
        Path("a/results/past/model.demur").read_bytes()
        != Path("b/results/past/model.demur").read_bytes()
    )


@pytest.mark.parametrize(
    "url",
    [
        f"postgresql://ann:{SECRET}@127.0.0.1:PORT/db",
        f"postgresql://127.0.0.1:PORT/db?password={SECRET}",
        f"postgresql://ann:a@{SECRET}@127.0.0.1:PORT/db",
        f"postgresql://ann:{SECRET}@127.0.0.1:port/db",
        f"postgresql://ann:{SECRET}/db",
        f"postgresql:/ann:{SECRET}@127.0.0.1/db",
        f"jdbc:postgresql://127.0.0.1:PORT/db?user=ann&password={SECRET}",
        f"unheard://ann:{SECRET}@127.0.0.1:PORT/db",
    ],
)
def test_no_message_quotes_a_password(demur, model, url, tmp_path, capfd):
    url = url.replace("PORT", str(free_port()))
    study = {"name": "s", "data": url, "query": "t", "target": "status"}
    Path("study.yaml").write_text(yaml.safe_dump({"studies": [study]}))
    Path("broken.yaml").write_text(f"studies: [{{data: '{url}' query: t}}]")
    for arguments in (
        ("predict", model, url, "--query", "t"),
        ("predict", model, url),
        ("predict", url, model),
        ("run", url, "--query", "t", *QUICKLY),
        ("run", "study.yaml"),
        ("run", "broken.yaml"),
    ):
        status, output, notices = demur(*arguments)
        assert (status, SECRET in output + notices) == (2, False), notices
    with pytest.raises(SystemExit):
        demur("predict", model, "new.csv", url)
    assert SECRET not in capfd.readouterr().err
    assert sorted(holding_the_password(tmp_path)) == ["broken.yaml", "study.yaml"]


def test_snakemake_itself_is_given_no_password():
    study = {"name": "s", "data": f"postgresql://ann:{SECRET}@db/c", "query": "t", "target": "y"}
    with pytest.raises(InputError, match="PGPASSWORD"):
        Config.parse({"studies": [study]})

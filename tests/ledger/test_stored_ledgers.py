"""A ledger is a stored format."""

import json
import lzma
from pathlib import Path

import pytest
from running import query
from sqlalchemy import create_engine

from demur import Ledger, label
from demur.errors import InputError
from demur.ledger import migrations
from demur.ledger.schema import metadata

FORMAT_1 = Path(__file__).parent / "format_1"
SCHEMA = "SELECT sql FROM sqlite_master WHERE sql IS NOT NULL ORDER BY name"


@pytest.fixture
def stored(tmp_path):
    file = tmp_path / "stored.db"
    file.write_bytes(lzma.decompress((FORMAT_1 / "ledger.db.xz").read_bytes()))
    with Ledger(file) as ledger:
        yield ledger


def test_format_1_opens_whole_and_goes_on(stored, callouts):
    expected = json.loads((FORMAT_1 / "audit.json").read_text())
    found = stored.audit().as_mapping()
    assert expected.pop("claim").items() <= found["claims"][0].items()
    assert expected == {name: found[name] for name in expected}
    in_service = set(metadata.tables) - {"labelling"}
    assert all(len(query(stored, f"SELECT * FROM {table}")) for table in in_service)
    X, y = callouts(300, seed=0)
    assert stored.renew(X.assign(status=y), force=True).forecast.sample_rows == 0
    again = callouts(150, 2)[0].assign(case=range(2000, 2150))
    stored.decide(again, id="case")
    assert stored.audit().rows == expected["rows"]
    stored.promote(query(stored, "SELECT new_model_id FROM renewals").iloc[0, 0])
    assert stored.decide(again)["accepted"].any()


def test_a_labelling_of_format_1_goes_on_where_it_stopped(tmp_path, callouts):
    file = tmp_path / "labelling.db"
    file.write_bytes(lzma.decompress((FORMAT_1 / "labelling.db.xz").read_bytes()))
    X, y = callouts(400, seed=0)
    asked = []
    result = label(X, lambda rows: asked.extend(rows.index) or y[rows.index], 0.85, ledger=file)
    assert result.certificate["certified"]
    assert result.certificate["read"] == 60 + len(asked)


def test_no_table_changes_without_a_migration(stored, tmp_path):
    with Ledger(tmp_path / "new.db") as new:
        assert query(new, SCHEMA).equals(query(stored, SCHEMA))


def test_the_steps_of_a_migration_run_once_and_all_or_none(ledger, location, monkeypatch):
    def add_a_column(connection):
        connection.exec_driver_sql("ALTER TABLE classes ADD COLUMN note TEXT")

    def fail(connection):
        connection.exec_driver_sql("SELECT * FROM nowhere")

    with monkeypatch.context() as later:
        later.setattr(migrations, "STEPS", [*migrations.STEPS, add_a_column, fail])
        with pytest.raises(InputError, match="nowhere"):
            Ledger(location)
        assert "note" not in query(ledger, "SELECT * FROM classes")
        migrations.STEPS.pop()
        for _ in range(2):
            Ledger(location).close()
        assert "note" in query(ledger, "SELECT * FROM classes")
    with pytest.raises(InputError, match="Upgrade to a newer Demur"):
        Ledger(location)


def test_another_programs_data_is_left_alone(tmp_path):
    (tmp_path / "cases.csv").write_text("a,b\n" * 100)
    with pytest.raises(InputError, match="not a database"):
        Ledger(tmp_path / "cases.csv")
    assert (tmp_path / "cases.csv").read_text() == "a,b\n" * 100
    with create_engine(f"sqlite:///{tmp_path}/shop.db").begin() as connection:
        connection.exec_driver_sql("CREATE TABLE models (name TEXT)")
    with pytest.raises(InputError, match="tables of its own named 'models'"):
        Ledger(tmp_path / "shop.db")


@pytest.mark.postgres
@pytest.mark.parametrize(
    "change",
    [
        lambda url: url.replace("demur@", "demur:s3cr3t@") + "-missing",
        lambda url: url + "-missing?password=s3cr3t",
        lambda url: url.replace("demur@", "demur:a@s3cr3t@"),
        lambda url: url.replace("demur@127.0.0.1:", "demur:s3cr3t"),
    ],
)
def test_no_message_holds_the_password(demur, postgres, change):
    status, output, notices = demur("audit", "--ledger", change(postgres()))
    assert (status, notices.count("\n")) == (2, 1)
    assert "s3cr3t" not in output + notices

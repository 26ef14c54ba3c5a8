"""A real server over a ledger. All data is synthetic."""

import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from running import Client, query, serving

from demur import CertifiedClassifier

CASE = {"fault": "tyre", "mileage": 20, "brand": "brand 1", "year": 2018}
CALLER, REVIEWER = "caller-s3cr3t-0123456789", "reviewer-s3cr3t-0123456789"


def test_from_decisions_to_outcomes_a_promotion_and_back(ledger, location, certified, callouts):
    X, y = callouts(600, 1)
    rows = json.loads(X[:64].assign(note="kept", secret="s3cr3t").to_json(orient="records"))
    with serving("--ledger", location, "--spot-check", 1, "--keep", "note") as (client, _):
        with ThreadPoolExecutor(16) as callers:
            answers = list(callers.map(lambda row: client.ask("/decide", row)[1], rows))
        expected = certified.decide(X[:64])
        assert [a["reliability"] for a in answers] == pytest.approx(expected["reliability"])
        stored = query(ledger, "SELECT * FROM decisions").set_index("decision_id")
        for row, answer in zip(rows, answers, strict=True):
            cells = json.loads(stored["cells"][answer["decision_id"]])
            assert (list(cells), float(cells["mileage"])) == ([*X, "note"], row["mileage"])

        given = [{"decision_id": a["decision_id"], "outcome": y[n]} for n, a in enumerate(answers)]
        status, refusal = client.ask("/outcomes", [*given, given[0] | {"outcome": "pending"}])
        assert (status, "row 64 ('pending')" in refusal["error"]) == (422, True)
        assert client.ask("/outcomes", given)[1]["added"] == 64
        assert client.ask("/outcomes", given[0])[1]["repeated"] == 1
        assert ledger.audit().headline in client.ask("/")[1]

        for model in CertifiedClassifier("nb", 0.8).fit(X, y), certified:
            model_id = ledger.promote(model)
            assert client.ask("/decide", CASE)[1]["model_id"] == model_id
            assert client.ask("/health")[1]["model_id"] == model_id


@pytest.fixture(scope="module")
def model(certified, tmp_path_factory):
    certified.save(file := tmp_path_factory.mktemp("served") / "model.demur")
    return file


def test_on_loopback_no_other_site_may_call(model, tmp_path):
    with serving(model, "--ledger", tmp_path / "ledger.db") as (client, _):
        own = f"127.0.0.1:{client.port}"
        for foreign in (
            {"Host": "elsewhere.invalid"},
            {"Host": "localhost.elsewhere.invalid"},
            {"Origin": "http://elsewhere.invalid"},
            {"Origin": "http://127.0.0.1:1"},
            {"Origin": "null"},
            {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
            {"Sec-Fetch-Site": "same-site"},
        ):
            for path in ("/decide", "/outcomes", "/review"):
                assert client.ask(path, CASE, **foreign)[0] == 403, foreign
        assert client.ask("/review", Host="elsewhere.invalid")[0] == 403
        for headers in ({"Origin": f"http://{own}"}, {"Host": "localhost"}, {"Host": "[::1]:80"}):
            assert client.ask("/decide", CASE, **headers)[0] == 200


def test_tokens_tell_callers_from_reviewers_and_show_nowhere(model, tmp_path):
    tokens = tmp_path / "tokens"
    tokens.write_text(f"# who may enter\ncaller shop {CALLER}\nreviewer night shift {REVIEWER}\n")
    flags = "--ledger", tmp_path / "ledger.db", "--tokens", tokens, "--spot-check", 1
    with serving(model, *flags) as (nobody, server):
        caller, reviewer, stranger = (
            Client(nobody.port, {"Authorization": f"Bearer {token}", "Host": "demur.invalid"})
            for token in (CALLER, REVIEWER, CALLER[:-1])
        )
        told = []
        for path, body, allowed in (
            ("/decide", CASE, [200, 403]),
            ("/outcomes", [], [200, 403]),
            ("/certificate", None, [200, 200]),
            ("/", None, [403, 200]),
            ("/review", None, [403, 200]),
            ("/review", "action=hold", [403, 204]),
        ):
            told += [client.ask(path, body) for client in (caller, reviewer, stranger, nobody)]
            assert [status for status, _ in told[-4:]] == [*allowed, 401, 401], path
        assert nobody.ask("/health")[0] == 200
        assert nobody.ask("/sign-in", f"token={CALLER}")[0] == 401
        assert nobody.ask("/sign-in", f"token={REVIEWER}")[0] == 303
        assert "night shift" in reviewer.ask("/review")[1]
    assert "s3cr3t" not in f"{told} {server.log} {(tmp_path / 'ledger.db').read_bytes()}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "needs a file of tokens"),
        ("", "holds no token"),
        ("caller shop s3cr3t", "Line 1 .* at least 16"),
        (f"caller a {CALLER}\nreviewer b {CALLER}", "Line 2 .* repeats a token"),
    ],
)
def test_another_address_needs_good_tokens(demur, model, tmp_path, text, cause):
    (tmp_path / "tokens").write_text(text or "")
    flags = [] if text is None else ["--tokens", tmp_path / "tokens"]
    status, _, notices = demur("serve", model, "--host", "0.0.0.0", "--port", 0, *flags)
    assert (status, bool(re.search(cause, notices)), "s3cr3t" in notices) == (2, True, False)


def test_the_server_stops_in_ten_seconds_although_a_client_has_stalled(model, tmp_path):
    with (
        serving(model, "--ledger", tmp_path / "ledger.db") as (client, server),
        socket.create_connection(("127.0.0.1", client.port)) as stalled,
    ):
        stalled.sendall(b"POST /decide HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
        assert client.ask("/decide", CASE)[0] == 200
        server.terminate()
        server.wait(10)
    assert [file.name for file in tmp_path.iterdir()] == ["ledger.db"]


def test_the_server_stops_in_ten_seconds_although_another_writer_keeps_it_waiting(ledger, location):
    with (
        ThreadPoolExecutor(1) as caller,
        serving("--ledger", location) as (client, server),
        ledger.database.writing(),
    ):
        answer = caller.submit(client.ask, "/decide", CASE)
        assert not wait([answer], 1).done
        server.terminate()
        server.wait(10)
    assert answer.exception() or answer.result()[0] >= 500
    assert ledger.audit().rows == 0


def test_the_page_of_a_spot_check_is_that_of_a_deferred_case(ledger, location, certified):
    """Nothing in the bytes tells them apart but the case's own cells and its id."""
    sure, unsure = CASE | {"mileage": 11}, CASE | {"mileage": 120}
    ids = [ledger.decide(case, spot_check=1)["decision_id"] for case in (sure, unsure)]
    assert [certified.decide(case)["accepted"] for case in (sure, unsure)] == [True, False]
    with serving("--ledger", location) as (client, _):
        pages = [client.ask("/review", Cookie="demur_name=a")[1] for _ in ids]
    assert pages[0].replace(ids[0], ids[1]).replace(">11<", ">120<") == pages[1]

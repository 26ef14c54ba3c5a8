"""A real server on a free port of this machine."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from callouts import make_callouts
from running import serving

from demur import CertifiedClassifier, load
from demur.ledger.deciding import Decider
from demur.service.http.bodies import MOST_BODY_BYTES, Objects
from demur.service.http.deciding import Endpoint

FLAGS = ["--spot-check", "0.3", "--id", "case", "--significance", "0.1"]
CASE = {"case": "a", "fault": "tyre", "mileage": 20, "brand": "brand 1", "year": 2018}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    CertifiedClassifier("nb", 0.85).fit(*make_callouts(600, 0)).save(folder / "model.demur")
    return folder


@pytest.fixture(scope="module")
def ask(folder):
    with serving("model.demur", *FLAGS, "--output", "decided.csv", folder=folder) as (client, _):
        yield client.ask


def test_concurrent_clients_get_and_record_what_predict_gives(ask, folder, demur):
    X = make_callouts(240, 1)[0].assign(case=[f'="{n}",\nx' for n in range(240)])
    rows = json.loads(X.mask(X == "tyre").to_json(orient="records"))
    (folder / "new.jsonl").write_text("\n".join(map(json.dumps, rows)))
    for name in ("predicted.parquet", "predicted.csv"):
        demur("predict", folder / "model.demur", folder / "new.jsonl", *FLAGS, "-o", folder / name)
    with ThreadPoolExecutor(8) as clients:
        bodies = (json.dumps(rows[n : n + 6]) for n in range(0, 240, 6))
        answers = list(clients.map(lambda body: ask("/decide", body)[1], bodies))
    served = pd.DataFrame([row for answer in answers for row in answer]).drop(columns="decided_at")
    predicted = pd.read_parquet(folder / "predicted.parquet").iloc[:, X.shape[1] :]
    assert served.to_dict("records") == predicted.to_dict("records")
    recorded, written = (
        pd.read_csv(folder / name, dtype=str).set_index("case").sort_index()
        for name in ("decided.csv", "predicted.csv")
    )
    assert recorded.drop(columns="decided_at").drop("a", errors="ignore").equals(written)
    assert demur("audit", folder / "model.demur", folder / "decided.csv")[0] != 2


def test_the_other_routes_and_a_single_case(ask, folder):
    model = load(folder / "model.demur")
    named = {"model_id": model.model_.model_id}
    assert ask("/certificate") == (200, named | model.certificate_)
    assert ask("/health") == (200, named | {"status": "ok", "certified": True})
    assert ask("/decide", json.dumps(CASE))[1]["prediction"] == "fixed"
    assert ask("/decide", "[]") == (200, [])


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ("{'a': 1}", 400, "not valid JSON"),
        (b"\xff\x00\xfe", 400, "not valid JSON"),
        (json.dumps(CASE | {"fault": "\ud800"}), 400, "not valid JSON"),
        ("[1]", 422, "object"),
        (json.dumps([CASE, {}]), 422, "object"),
        ('{"case": 1, "fault": "tyre"}', 422, "'mileage'"),
        (json.dumps({name: CASE[name] for name in list(CASE)[1:]}), 422, "'case'"),
        (" " * (MOST_BODY_BYTES + 1), 413, "10 MiB"),
    ],
    ids=range(8),
)
def test_a_bad_request_is_told_its_cause_and_not_recorded(ask, folder, body, status, cause):
    before = (folder / "decided.csv").read_bytes()
    found, answer = ask("/decide", body)
    assert found == status
    assert cause in answer["error"]
    assert (folder / "decided.csv").read_bytes() == before


def test_a_web_page_cannot_post_a_form(ask):
    assert ask("/decide", json.dumps(CASE), Origin="null")[0] == 403


def test_a_file_with_other_columns_stops_the_start(folder, demur):
    (folder / "other.csv").write_text("a,b\n")
    status, _, notices = demur(
        "serve", folder / "model.demur", "--port", 0, "-o", folder / "other.csv"
    )
    assert (status, "other columns" in notices) == (2, True)


@pytest.mark.parametrize("several", [["tyre", "engine"], {"0": "tyre", "1": "engine"}])
def test_several_cases_by_column_get_no_single_answer(ask, several):
    status, answer = ask("/decide", json.dumps(CASE | {"fault": several}))
    assert (status, "several values under 'fault'" in answer["error"]) == (422, True)
    assert ask("/decide", json.dumps(CASE | {"unused": several}))[0] == 200


def test_a_column_that_was_trained_on_lists_takes_a_list():
    tags = pd.DataFrame({"tags": ['["a", "b"]', '["c"]'] * 100, "load": np.arange(200) / 7})
    model = CertifiedClassifier("nb", 0.8).fit(tags, ["x", "y"] * 100)
    (answer,) = Endpoint(Decider(model.model_)).answer(
        [Objects.of(b'{"tags": ["c"], "load": 3.5}')]
    )
    assert answer["prediction"] == "y"


def test_requests_that_are_decided_together_get_what_each_would_get_alone(certified):
    mileages = [20, "150", "1,234", "1,5", "1.234,5", None, "soon", 1e300, [1, 2], "-3"]
    bodies = [CASE | {"mileage": mileage} for mileage in mileages]
    bodies += [{"fault": "tyre"}, [CASE, CASE | {"fault": "engine"}], CASE | {"note": "x"}]
    requests = [Objects.of(json.dumps(body).encode()) for body in bodies]
    endpoint = Endpoint(Decider(certified.model_))
    alone = [endpoint.answer([request])[0] for request in requests]
    together = endpoint.answer(requests)
    for one, other in zip(alone, together, strict=True):
        if isinstance(one, Exception):
            assert str(one) == str(other)
        else:
            pd.testing.assert_frame_equal(pd.json_normalize(one), pd.json_normalize(other))
    assert sum(isinstance(answer, Exception) for answer in alone) == 2


def test_a_cell_that_the_decided_file_could_not_hold_is_refused(ask):
    status, answer = ask("/decide", CASE | {"brand": "word " * 30_000})
    assert (status, "A ledger can" in answer["error"]) == (422, True)

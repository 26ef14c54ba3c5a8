"""A server under load is killed again and again. All data is synthetic."""

import multiprocessing
import re
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from itertools import count
from threading import Event

import numpy as np
import pytest
from running import Client, free_port, query

from demur.cli import main

KILLS = 100
ALL = """SELECT case_id, decision_id, outcome FROM decisions
LEFT JOIN outcomes ON outcomes.decision = decisions.number"""


@pytest.mark.stress
def test_no_answered_decision_or_outcome_is_lost_or_doubled(ledger, location):
    port = free_port()
    is_over = Event()
    decided = {}
    settled = {}
    cut_short = count()

    def insist(client, path, body=None):
        """As a real client does, send a request again until it is answered."""
        while True:
            try:
                status, answer = client.ask(path, body)
            except ConnectionRefusedError:
                time.sleep(0.05)
            except (OSError, HTTPException):
                next(cut_short)
            else:
                assert status < 400, answer
                return answer

    def call(name):
        client = Client(port)
        while not is_over.is_set():
            case = f"{name}-{len(decided)}"
            cells = {"fault": "engine", "mileage": 200, "brand": "brand 1", "year": 2018}
            answer = insist(client, "/decide", cells | {"case": case})
            decided[case] = answer["decision_id"]
            if not answer["spot_check"]:
                insist(client, "/outcomes", {"case": case, "outcome": "tow"})
                settled[answer["decision_id"]] = "tow"

    def review(number):
        client = Client(port, {"Cookie": f"demur_browser={number:024}"})
        while not is_over.is_set():
            page = insist(client, "/review")
            if found := re.search(r'id="answer">\s*<input [^>]*value="(\w+)"', page):
                insist(client, "/review", f"decision_id={found[1]}&action=0")
                assert found[1] not in settled
                settled[found[1]] = "fixed"

    # Each server is forked from a process that has done the imports, which saves minutes.
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["demur.commands.serve", "demur.service.http.server"])
    flags = "--ledger", location, "--port", str(port), "--id", "case", "--spot-check", "0.5"
    with ThreadPoolExecutor(8) as threads:
        clients = [threads.submit(call, name) for name in "abcdef"]
        clients += [threads.submit(review, number) for number in (1, 2)]
        for kills, seconds in enumerate(np.random.default_rng(0).uniform(0, 0.3, KILLS + 1)):
            server = processes.Process(target=main, args=[["serve", *flags]])
            server.start()
            insist(Client(port), "/health")
            time.sleep(seconds)
            if kills == KILLS:
                is_over.set()
                faults = [client.exception() for client in clients]
            server.kill()
            server.join()
    assert not any(faults)
    stored = query(ledger, ALL)
    interruptions = next(cut_short)
    print(f"{len(decided)} decisions, {len(settled)} outcomes, {interruptions} requests cut short")
    assert sorted(zip(stored["case_id"], stored["decision_id"], strict=True)) == sorted(
        decided.items()
    )
    assert stored.dropna().set_index("decision_id")["outcome"].to_dict() == settled
    assert ledger.audit().rows == len(decided) > KILLS
    assert interruptions > KILLS
    assert set(settled.values()) == {"tow", "fixed"}

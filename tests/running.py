"""The command, its server and PostgreSQL, each run for real on this machine."""

import json
import logging
import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from demur.cli import main

_NO_NOTICES = "options=--client-min-messages%3Dwarning"


def exit_status(*arguments):
    try:
        return main([str(argument) for argument in arguments])
    finally:
        logging.getLogger("demur").handlers.clear()


def query(ledger, sql):
    with ledger.database.reading() as connection:
        return pd.read_sql(sql, connection)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@dataclass
class Client:
    port: int
    headers: dict = field(default_factory=dict)

    def ask(self, path, body=None, **headers):
        """Give the status, and the JSON or the text. A body that is no text is sent as JSON."""
        if isinstance(body, dict | list):
            body = json.dumps(body)
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(
                "GET" if body is None else "POST", path, body, self.headers | headers
            )
            answer = connection.getresponse()
            text = answer.read().decode()
        is_json = answer.getheader("content-type") == "application/json"
        return answer.status, json.loads(text) if is_json else text


@contextmanager
def serving(*arguments, folder=None):
    """Give a client and the process, which has its notices under `log` once it has ended."""
    command = [sys.executable, "-m", "demur", "serve", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
        try:
            first = server.stderr.readline()
            yield Client(int(re.search(r"http://127\.0\.0\.1:(\d+)", first)[1])), server
        finally:
            server.terminate()
        server.log = first + server.stderr.read()
        assert "Traceback" not in server.log


@contextmanager
def running_postgres():
    """Give a function that empties the database, and gives its URL."""
    debians = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    programs = Path(shutil.which("initdb") or debians[0] / "initdb").resolve().parent
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL does not run as root
    port = free_port()
    url = f"postgresql://demur@127.0.0.1:{port}/postgres"
    with TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [programs / program, *arguments]
            subprocess.run(command, cwd=folder, user=user, stdout=subprocess.DEVNULL, check=True)

        def empty_database():
            emptying = "DROP SCHEMA public CASCADE; CREATE SCHEMA public"
            run("psql", "--quiet", "--no-psqlrc", "--command", emptying, f"{url}?{_NO_NOTICES}")
            return url

        if user:
            shutil.chown(folder, user)
        run("initdb", "--auth=trust", "--username=demur", "--encoding=UTF8", "--no-sync", "data")
        options = f"-h 127.0.0.1 -p {port} -k ''"
        run("pg_ctl", "start", "--pgdata=data", "--log=log", f"--options={options}")
        try:
            yield empty_database
        finally:
            run("pg_ctl", "stop", "--pgdata=data", "--mode=immediate")

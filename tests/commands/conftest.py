import logging

import pytest
from callouts import make_callouts

from demur.cli import main

ODD_NAME = '<img src=x onerror="document.title=1"> {a} $b$'


def exit_status(*arguments):
    try:
        return main([str(argument) for argument in arguments])
    finally:
        logging.getLogger("demur").handlers.clear()


@pytest.fixture
def demur(capfd):
    """Runs the command in this process, and gives its status, output and notices."""

    return lambda *arguments: (exit_status(*arguments), *capfd.readouterr())


@pytest.fixture(scope="session")
def past(tmp_path_factory):
    """Synthetic callouts, with markup in a column's name and a class, and a formula as a class."""
    file = tmp_path_factory.mktemp("callouts") / "past cases.csv"
    X, y = make_callouts(1500, seed=0)
    status = y.map({"tow": "</script><b>tow</b>", "fixed": "=1+1"})
    X.rename(columns={"brand": ODD_NAME}).assign(secret="s3cr3t", status=status).to_csv(
        file, index=False
    )
    return file


@pytest.fixture(scope="session")
def results(past):
    flags = ["--target", "Status", "--accuracy", "0.9", "--ignore", "secret", "--method", "nb"]
    assert exit_status("run", past, *flags, "--dir", past.parent / "out") == 0
    return past.parent / "out" / "results" / "past cases"

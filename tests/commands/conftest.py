import pytest
from callouts import make_callouts
from running import exit_status

ODD_NAME = '<img src=x onerror="document.title=1"> {a} $b$'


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

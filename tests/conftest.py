import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from hypothesis import HealthCheck, settings

# Workers share the cores, and a library's threads that wait for one another would spin for long.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", DEMUR_THREADS="2")
os.environ.update(MLFLOW_DISABLE_TELEMETRY="true", DO_NOT_TRACK="true")

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def snakemake():
    """Runs the workflow in a folder, on a config given as a dict."""

    def run(folder, config, *arguments, cores=2, check=True):
        (folder / "study.yaml").write_text(yaml.safe_dump(config), encoding="utf-8")
        command = [sys.executable, "-m", "snakemake", *arguments, "--snakefile", ROOT / "Snakefile"]
        command += ["--cores", str(cores), "--configfile", "study.yaml"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def callouts():
    from callouts import make_callouts

    return make_callouts


@pytest.fixture(scope="session")
def certified(callouts):
    from demur import CertifiedClassifier

    model = CertifiedClassifier("logistic", accuracy=0.9, evidence="holdout")
    return model.fit(*callouts(2000, seed=0))


@pytest.fixture(scope="session")
def postgres():
    from running import running_postgres

    with running_postgres() as empty_database:
        yield empty_database


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)])
def location(request, tmp_path):
    """Where a new ledger may be begun."""
    if request.param == "postgres":
        return request.getfixturevalue("postgres")()
    return str(tmp_path / "ledger.db")


@pytest.fixture
def ledger(location, certified):
    from demur import Ledger

    with Ledger(location) as ledger:
        ledger.promote(certified)
        yield ledger


@pytest.fixture
def demur(capfd):
    """Runs the command in this process, and gives its status, output and notices."""
    from running import exit_status

    return lambda *arguments: (exit_status(*arguments), *capfd.readouterr())


@pytest.fixture
def url(location):
    """An empty database of each kind."""
    from databases import url_of

    return url_of(location)

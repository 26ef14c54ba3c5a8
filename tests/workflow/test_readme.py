"""The commands of README.md work outside the checkout, however Demur was installed."""

import json
import os
import shlex
import shutil
import subprocess
import sysconfig

import pandas as pd
import pytest
from importing import bundle_as_repository
from installed import ROOT, Install
from manual import README, Reader, blocks_of, command_shown

import demur

REST_OF_A_CLONE = ["src", "data", "envs", "config.yaml", "pyproject.toml", "README.md", "LICENSE"]


def follow_the_readme(install, folder):
    (folder / "data").mkdir()
    shutil.copy(install.package / "pipeline/data/splice.csv", folder / "data")
    for block in blocks_of(README):
        if block.code.startswith("demur "):
            for command in block.commands:
                install.demur(folder, *shlex.split(command)[1:], PYTHONPATH="")
        elif not block.needs:
            Reader(folder).follow(block)
    certificate = json.loads((folder / "results/splice/certificate.json").read_bytes())
    assert certificate["accepted_share"] > 0.8
    decided = pd.read_csv(folder / "decided.csv").query("accepted")
    assert (decided["prediction"] == decided["junction"]).mean() > 0.98


def test_from_a_wheel(install, tmp_path):
    follow_the_readme(install, tmp_path)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    for name in REST_OF_A_CLONE:
        if (ROOT / name).is_dir():
            shutil.copytree(
                ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        else:
            shutil.copy(ROOT / name, folder)
    return bundle_as_repository(folder)


@pytest.mark.deployed
def test_from_a_git_url(clone, tmp_path_factory, tmp_path):
    install = Install(tmp_path_factory.mktemp("from-git"))
    install.reinstall(f"git+{clone.as_uri()}@v1")
    (origin,) = install.packages.glob("demur-*.dist-info/direct_url.json")
    assert json.loads(origin.read_bytes())["vcs_info"]["requested_revision"] == "v1"
    follow_the_readme(install, tmp_path)


@pytest.mark.deployed
def test_the_command_that_installs(clone):
    """It borrows this environment's libraries, so that nothing is downloaded."""
    variables = {
        "PATH": f"{sysconfig.get_path('scripts')}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": sysconfig.get_path("purelib"),
        "PIP_NO_INDEX": "1",
        "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this one the other way round
    }
    script = command_shown("install") + " && .venv/bin/demur --version"
    said = subprocess.check_output(["sh", "-c", script], cwd=clone, env=os.environ | variables)
    assert said.decode().endswith(f"demur {demur.__version__}\n")

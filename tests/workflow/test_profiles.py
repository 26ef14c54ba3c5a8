"""Who chooses the cores: the command, a profile, or else Demur."""

import os
import re
import subprocess
import sys

import pytest
from installed import ROOT


@pytest.fixture
def run(tmp_path):
    def run(profile, *flags, options=(), **variables):
        (tmp_path / "site").mkdir()
        (tmp_path / "site/config.yaml").write_text(profile)
        command = [sys.executable, "-m", "demur", "run", ROOT / "data/iris.csv", "--target=species"]
        return subprocess.run(
            [*command, *flags, "--", *options, "--until", "records"],
            cwd=tmp_path,
            env=os.environ | {"DEMUR_THREADS": "1"} | variables,
            capture_output=True,
            text=True,
        )

    return run


@pytest.mark.parametrize(
    ("profile", "flags", "how", "cores"),
    [
        ("cores: 7", [], {"SNAKEMAKE_PROFILE": "site"}, "7"),
        ("jobs: 5", [], {"SNAKEMAKE_PROFILE": "site"}, "5"),
        ("cores: 7", ["--cores=3"], {"SNAKEMAKE_PROFILE": "site"}, "3"),
        ("cores: 7", [], {"options": ["--profile=site"]}, "7"),
        ("retries: 1", [], {"SNAKEMAKE_PROFILE": "site"}, "1"),
        ("retries: 1", [], {"options": ["--profile", "site"]}, "1"),
    ],
)
def test_a_profile_keeps_its_cores_and_needs_none(run, tmp_path, profile, flags, how, cores):
    done = run(profile, *flags, **how)
    assert done.returncode == 0, done.stderr
    assert re.findall(r"Provided cores: (\d+)", (tmp_path / "results/run.log").read_text()) == [
        cores
    ]


def test_a_profile_that_does_not_exist_is_bad_input(run):
    done = run("", SNAKEMAKE_PROFILE="sight")
    assert done.returncode == 2
    assert "no profile.yaml" in done.stderr.splitlines()[-1]

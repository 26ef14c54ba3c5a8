"""Running a workflow of someone else's, which imports Demur's."""

import os
import shutil
import subprocess
import sys

from installed import ROOT

IRIS = ROOT / "data" / "iris.csv"


def snakemake(folder, *arguments, status=0, **variables):
    command = [sys.executable, "-m", "snakemake", *arguments, "--cores=2"]
    environment = os.environ | variables
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def bundle_as_repository(folder):
    """Commit the workflow's files as they are now, with the tag v1."""
    for name in ("workflow", "profiles"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "Snakefile", folder)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for step in ("init --quiet", "add .", "commit --quiet --message=All", "tag v1"):
        subprocess.run([*git, *step.split()], cwd=folder, check=True)
    return folder

"""Demur as a user has it: built as a wheel, installed outside the checkout, run as a command."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import time
import venv
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml
from numba.core.caching import UserProvidedCacheLocator

ROOT = Path(__file__).parent.parent
AWKWARD = "é {x} y"

needs_plugin = pytest.mark.skipif(
    not find_spec("snakemake_executor_plugin_slurm"), reason="needs the extra 'slurm'"
)


class Install:
    """The wheel in an environment of its own, which borrows only the libraries of this one."""

    def __init__(self, folder):
        self.prefix = folder / f"env {AWKWARD}"
        self.python = self.prefix / "bin" / "python"
        venv.create(self.prefix, symlinks=True)
        self.packages = next(self.prefix.glob("lib/python*/site-packages"))
        self.package = self.packages / "demur"
        (self.packages / "borrowed.pth").write_text(f"{sysconfig.get_path('purelib')}\nimport trap")
        shutil.copy(ROOT / "tests" / "trap.py", self.packages)
        build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", "-d", folder]
        subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
        self.wheel = next(folder.glob("*.whl"))
        self.reinstall()
        self.kernels = folder / "kernels"
        self._share_the_checkouts_kernels()

    def reinstall(self, source=None):
        command = [self.python, "-m", "pip", "install", "--no-index", "--no-deps"]
        command += ["--no-build-isolation", "--force-reinstall", source or self.wheel]
        subprocess.run(command, check=True, capture_output=True)

    def _share_the_checkouts_kernels(self):
        """So that each is compiled once for all the tests."""
        self.kernels.mkdir()
        for file in self.package.rglob("__init__.py"):
            cache = ROOT / "src" / "demur" / file.parent.relative_to(self.package) / "__pycache__"
            cache.mkdir(exist_ok=True)
            name = UserProvidedCacheLocator.get_suitable_cache_subpath(file)
            (self.kernels / name).symlink_to(cache)

    def start(self, folder, command, *arguments, **variables):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        environment = os.environ | {"NUMBA_CACHE_DIR": str(self.kernels)} | variables
        return subprocess.Popen([*command, *arguments], cwd=folder, env=environment, **pipes)

    def start_demur(self, folder, *arguments, **variables):
        return self.start(folder, [self.prefix / "bin" / "demur"], *arguments, **variables)

    def demur(self, folder, *arguments, status=0, **variables):
        return ended(self.start_demur(folder, *arguments, **variables), status)

    def snakemake(self, folder, config, *arguments, status=0, **variables):
        """Plain Snakemake. It is spared the check of the tables, which other tests cover."""
        command = [self.python, "-m", "snakemake", *arguments]
        command += ["--snakefile", self.package / "pipeline" / "Snakefile"]
        command += ["--configfile", write_config(folder, config)]
        return ended(self.start(folder, command, DEMUR_CHECKED="1", **variables), status)

    def planned(self, folder, config, *arguments):
        """How many jobs of each rule a run would start."""
        return jobs_in(self.snakemake(folder, config, *arguments, "--dry-run").stdout)


def ended(process, status):
    output, errors = process.communicate(timeout=1200)
    assert process.returncode == status, output + errors
    return subprocess.CompletedProcess(process.args, status, output, errors)


def jobs_in(dry_run):
    rules = Counter(re.findall(r"^ *(?:local)?(?:rule|checkpoint) (\w+):", dry_run, re.MULTILINE))
    return {rule: count for rule, count in rules.items() if rule != "all"}


def write_config(folder, config):
    (folder / "studies.yaml").write_text(yaml.safe_dump(config), encoding="utf-8")
    return "studies.yaml"


def new_folder(parent, name="work"):
    """With the iris table in it, as `flowers.csv`."""
    folder = parent / f"{name} {AWKWARD}"
    folder.mkdir()
    shutil.copy(ROOT / "data" / "iris.csv", folder / "flowers.csv")
    return folder


def small_study(compare=None, select=None, certify=None):
    """All three analyses, as small as they go. The arguments add to their settings."""
    search = {"classifiers": ["ldc", "qdc"], "population": 2, "generations": 1, "outer_folds": 2}
    return {
        "name": "flowers",
        "data": "flowers.csv",
        "target": "species",
        "compare": {"bases": ["nb"], "folds": 2, "inner_folds": 2} | (compare or {}),
        "select": search | {"runs": 2} | (select or {}),
        "certify": {"method": "nb", "accuracy": 0.8} | (certify or {}),
    }


def tables(folder):
    """The bytes of every result that is not a figure, a page, a time or one job's share."""
    study = folder / "results" / "flowers"
    patterns = ["prepared/*", "compare/*.*", "compare/scores/*", "select/*.*", "certify/**/*.*"]
    files = [file for pattern in patterns for file in study.glob(pattern) if file.stem != "cpu"]
    files += [study / "model.demur", study / "certificate.json"]
    return {file.relative_to(study).as_posix(): file.read_bytes() for file in files}


def differing(first, second):
    return sorted(name for name in first | second if first.get(name) != second.get(name))


def trapped_job(folder, run):
    """Waits for a job to hang in `trap.py`. Gives its process's id and its Slurm job's."""
    note = folder / "trapped"
    while not note.is_symlink():
        assert run.poll() is None, run.communicate()
        time.sleep(0.05)
    process, slurm_job = str(note.readlink()).split()
    return int(process), slurm_job

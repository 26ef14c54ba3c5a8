"""With the jobs in the environment of envs/demur.yaml: `make test-conda` installs conda."""

import json
import subprocess

import pytest
from installed import ROOT, small_study
from manual import command_shown, options_for_snakemake

pytestmark = pytest.mark.conda

IMPORT_ALL = """
import importlib, json, pkgutil, sys
sys.path.append(sys.argv[1])
import demur
from demur.runner.fingerprint import versions
# No job imports these.
EXTRAS = "demur.service.http", "demur.mlflow"
IN_SNAKEMAKE = "demur.runner.graph", "demur.runner.hooks", "demur.runner.patches"
for module in pkgutil.walk_packages(demur.__path__, "demur."):
    if not module.name.startswith(EXTRAS + IN_SNAKEMAKE):
        importlib.import_module(module.name)
import chardetng_py, clevercsv, python_calamine, threadpoolctl, xlsxwriter
print(json.dumps(versions()))
"""


def test_jobs_run_in_an_environment_that_lacks_nothing(snakemake, tmp_path):
    study = small_study() | {"data": str(ROOT / "data" / "iris.csv")}
    snakemake(tmp_path, {"studies": [study]}, *options_for_snakemake(command_shown("conda")))
    (python,) = tmp_path.glob(".snakemake/conda/*/bin/python")

    # A job falls back on the libraries of Snakemake's own Python. Here it has none to fall back on.
    alone = subprocess.check_output([python, "-I", "-c", IMPORT_ALL, ROOT / "src"])
    provenance = json.loads((tmp_path / "results/flowers/provenance.json").read_bytes())
    assert provenance["versions"] == json.loads(alone)
    assert (tmp_path / "results/flowers/model.demur").is_file()

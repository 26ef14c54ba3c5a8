"""Demur as a part of someone else's workflow."""

import hashlib
import json
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from importing import IRIS, bundle_as_repository, snakemake
from installed import ROOT, jobs_in

CHECKSUM = hashlib.sha256(IRIS.read_bytes()).hexdigest()
CONFIG = """
samples: [a, b]
seeds: [1, 2]
demur:
  data: the importer's own
  studies:
    - name: made
      data: made.csv
      target: species
      ignore: [1.10]
      certify: {method: nb, accuracy: 0.8}
      score: new.csv
"""
SNAKEFILE = f"""
configfile: "config.yaml"

rule mine:
    input: "results/made/scored/new.csv", "results/made/report.html", "shell.txt", "script.txt"

module demur:
    snakefile: {str(ROOT / "Snakefile")!r}
    config: config["demur"]

use rule * from demur as demur_*

use rule race from demur as demur_race with:
    threads: 2

rule fetch:
    input: "raw.csv"
    output: "made.csv", "new.csv"
    shell: "sed '1s/sepal_width/1.10/' {{input}} | tee {{output}}"

rule own_shell:
    output: "shell.txt"
    threads: 2
    shell: "echo $OMP_NUM_THREADS > {{output}}"

rule own_script:
    output: "script.txt"
    threads: 2
    script: "own.py"
"""
SCRIPT = """
import os, sys
with open(snakemake.output[0], "w") as file:
    print(os.environ["OMP_NUM_THREADS"], "demur" in sys.modules, file=file)
"""


def replace_in(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def planned(folder, *arguments):
    return set(jobs_in(snakemake(folder, *arguments, "--dry-run").stdout)) - {"mine"}


def result(folder, name):
    return json.loads((folder / "results" / name).read_bytes())


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """It runs under Demur's own profile, as after snakedeploy."""
    folder = tmp_path_factory.mktemp("importer")
    for name, text in {"Snakefile": SNAKEFILE, "config.yaml": CONFIG, "own.py": SCRIPT}.items():
        (folder / name).write_text(text)
    shutil.copy(IRIS, folder / "raw.csv")
    shutil.copytree(ROOT / "profiles", folder / "profiles")
    snakemake(folder)
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def test_a_table_that_a_rule_makes_is_studied_and_scored_once(folder):
    checksum = hashlib.sha256((folder / "made.csv").read_bytes()).hexdigest()
    provenance = result(folder, "made/provenance.json")
    assert provenance["checksums"] == {"made.csv": checksum}
    assert provenance["study"]["ignore"] == ["1.10"]
    assert len((folder / "results/made/scored/new.csv").read_text().splitlines()) == 151
    assert not (folder / "results/index.html").exists(), "Demur took over the default target"
    assert planned(folder) == set()


def test_a_users_own_rules_keep_their_threads_and_their_own_python(finished):
    assert (finished / "shell.txt").read_text() == "2\n"
    assert (finished / "script.txt").read_text() == "2 False\n"


def test_a_users_own_rules_rerun_when_their_code_changes(folder):
    replace_in(folder / "Snakefile", "echo $OMP", "echo now $OMP")
    replace_in(folder / "own.py", "import os", "import  os")
    assert planned(folder) == {"own_shell", "own_script"}


def test_a_table_that_is_made_anew_counts_as_a_further_attempt(folder):
    replace_in(folder / "raw.csv", "5.1,3.5,1.4,0.2", "5.2,3.5,1.4,0.2")
    snakemake(folder, "demur_models")
    certificates = (folder / "results/made/certificate.json").read_text()
    assert '"earlier_attempts": 1' in certificates


def test_an_importers_misspelt_key_of_ours_is_caught(folder):
    replace_in(folder / "config.yaml", "  studies:", "  sead: 1\n  studies:")
    refused = snakemake(folder, "--dry-run", status=2)
    assert "unknown key 'sead'. Did you mean 'seed'?" in refused.stderr


def test_one_setting_of_one_study_changes_on_the_command_line(folder):
    change = "demur={by_study: {made: {certify: {least_share: 0.5, holdout: null}}}}"
    jobs = planned(folder, "demur_models", "--config", change)
    assert jobs == {"demur_publish", "demur_models"}


def test_a_prefix_is_refused(folder):
    replace_in(folder / "Snakefile", "module demur:\n", "module demur:\n    prefix: 'inner'\n")
    assert "takes no prefix" in snakemake(folder, "--dry-run", status=2).stderr


def test_the_module_can_come_from_git(tmp_path):
    repository = bundle_as_repository(tmp_path / "demur")
    study = {"name": "iris", "data": str(IRIS), "target": "species", "certify": {"method": "nb"}}
    (tmp_path / "Snakefile").write_text(
        f"module demur:\n    snakefile: gitfile({str(repository)!r}, path='Snakefile', tag='v1')\n"
        f"    config: { {'studies': [study]} }\nuse rule * from demur as demur_*\n"
    )
    snakemake(tmp_path)
    assert (tmp_path / "results/iris/model.demur").is_file()
    assert planned(tmp_path) == set()


@pytest.fixture
def served():
    """It gives the URL of the iris table."""
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=IRIS.parent))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}/iris.csv"
    server.shutdown()
    server.server_close()


def test_a_table_is_fetched_from_a_url_only_with_the_right_checksum(install, served, tmp_path):
    def run(url, *more, status=0):
        flags = "--target=species", "--method=nb", *more
        return install.demur(tmp_path, "run", url, *flags, status=status, no_proxy="127.0.0.1")

    assert "needs the file's checksum" in run(served, status=2).stderr
    assert f"with the SHA-256 {CHECKSUM}" in run(f"{served}#sha256={'0' * 64}", status=2).stderr
    assert not list(tmp_path.glob("results/.downloads/*/*"))

    url = f"{served}#sha256={CHECKSUM}"
    done = run(url, "--", "--config", "by_study={iris: {certify: {accuracy: 0.8}}}")
    assert "80%" in done.stdout
    provenance = result(tmp_path, "iris/provenance.json")
    assert provenance["checksums"] == {url: CHECKSUM}
    assert provenance["study"]["certify"]["accuracy"] == 0.8

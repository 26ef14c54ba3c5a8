"""The wheel makes everything, the same each time, and makes again only what is out of date."""

import base64
import hashlib
import json
import os
import re
import shutil
from contextlib import contextmanager

import numpy as np
import pytest
import yaml
from installed import ROOT, differing, ended, jobs_in, new_folder, small_study, tables, write_config

from demur._core.threads import core_count
from demur.runner.lock import running_in

PAGES = {"study_report": 1, "index": 1}
CERTIFY = {"plan": 1, "test": 1, "explain": 1, "publish": 1}
SELECT_FIGURES = {"select_figures": 1, "ruta_tables_and_figures": 1}


def config(seed=0, more=(), **settings):
    return {"seed": seed, "studies": [small_study(**settings) | {"paper": "ruta"}, *more]}


def stamps(folder):
    return {file: file.stat().st_mtime_ns for file in folder.rglob("*")}


@pytest.fixture(scope="module")
def finished(install, tmp_path_factory):
    """On one core, with no home to write to."""
    folder = new_folder(tmp_path_factory.mktemp("finished"))
    before = stamps(install.prefix)
    nowhere = {"HOME": os.devnull, "XDG_CACHE_HOME": "", "XDG_CONFIG_HOME": ""}
    done = install.demur(folder, "run", write_config(folder, config()), "--cores=1", **nowhere)
    assert stamps(install.prefix) == before, "the run wrote into the install"
    assert all(line.startswith("demur: ") for line in done.stderr.splitlines())
    assert "localrule" not in done.stdout
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "moved", symlinks=True)


@contextmanager
def edited(file):
    text = file.read_text("utf-8")
    file.write_text(f"{text}\n# edited\n", "utf-8")
    yield
    file.write_text(text, "utf-8")


def test_with_no_argument_it_plans_the_bundled_studies(install, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "iris.csv").write_text("a user's own, which is not the bundled table")
    plan = install.demur(tmp_path, "run", "--", "--dry-run").stdout
    jobs = jobs_in(plan)
    assert jobs["study_report"] == len(
        yaml.safe_load((ROOT / "config.yaml").read_text())["studies"]
    )
    assert jobs["smirnov_table"] == jobs["ruta_tables_and_figures"] == 1


def test_questions_write_nothing_of_demurs(install, tmp_path):
    folder = new_folder(tmp_path)
    install.demur(folder, "run", "flowers.csv", "--target=species", "--", "--dry-run")
    for question in ("--dry-run", "--lint"):
        install.snakemake(folder, config(), question)
    assert {file.name for file in folder.iterdir()} <= {"flowers.csv", "studies.yaml", ".snakemake"}
    assert not (folder / ".snakemake" / "demur").exists()


READ_THE_RULES = """
import logging, sys, threading
from pathlib import Path
from snakemake.api import SnakemakeApi
from snakemake.settings.types import ResourceSettings

def state():
    log = logging.getLogger("demur")
    return sys.executable, threading.active_count(), log.level, list(log.handlers)

with SnakemakeApi() as api:
    before = state()
    api.workflow(ResourceSettings(cores=1), snakefile=Path(sys.argv[1])).list_rules()
    assert state() == before, (before, state())
"""


def test_reading_the_rules_leaves_the_process_as_it_was(install, tmp_path):
    command = [install.python, "-c", READ_THE_RULES, install.package / "pipeline" / "Snakefile"]
    with running_in(tmp_path):
        ended(install.start(tmp_path, command, DEMUR_CHECKED="1"), 0)


def test_figures_carry_no_time(finished):
    figures = [*finished.glob("results/**/*.pdf"), *finished.glob("results/**/*.png")]
    assert finished / "results/papers/ruta/figure5.pdf" in figures
    for figure in figures:
        marks = (b"/CreationDate", b"/ModDate", b"\0\0\0\x07tIME", b"Creation Time")
        assert not any(mark in figure.read_bytes() for mark in marks), figure


def test_a_study_records_what_it_was_made_from(finished):
    recorded = json.loads((finished / "results/flowers/provenance.json").read_bytes())
    checksum = hashlib.sha256((finished / "flowers.csv").read_bytes()).hexdigest()
    assert recorded["checksums"] == {"flowers.csv": checksum}
    assert (recorded["seed"], recorded["study"]["certify"]["accuracy"]) == (0, 0.8)
    assert recorded["versions"]["numpy"] == np.__version__


def test_cores_and_the_split_into_jobs_change_no_byte(install, finished, tmp_path):
    folder = new_folder(tmp_path, "elsewhere")
    split = config(compare={"folds_per_job": 1}, select={"runs_per_job": 2})
    last = [f"results/flowers/{file}" for file in ("compare/summary.csv", "select/model.demur")]
    threads = [f"{rule}=2" for rule in ("select_runs", "race", "score_transductive")]
    install.snakemake(folder, split, "models", *last, "--cores=8", "--set-threads", *threads)
    assert len(list(folder.glob("results/flowers/compare/folds-*"))) == 2
    assert len(list(folder.glob("results/flowers/select/parts/*"))) == 1
    assert differing(tables(finished), tables(folder)) == []


def test_a_scheme_is_raced_once_however_often_the_promise_asks_for_it(install, folder):
    def asked(evidence):
        return config(certify={"evidence": evidence})

    assert install.planned(folder, asked("holdout"), "models")["race"] == 1
    install.snakemake(folder, asked("holdout"), "models", "--cores=1")
    assert install.planned(folder, asked("cross"), "models") == CERTIFY | {"models": 1}


def test_a_table_is_a_declared_input_that_may_move(install, folder):
    plan = install.snakemake(folder, config(), "--dry-run", "--forcerun", "prepare").stdout
    assert "input: flowers.csv, " in plan
    (folder / "old").mkdir()
    (folder / "flowers.csv").rename(folder / "old" / "flowers.csv")
    moved = config()
    moved["studies"][0]["data"] = "old/flowers.csv"
    assert install.planned(folder, moved) == PAGES


def test_reinstalling_moving_and_touching_rerun_nothing(install, folder):
    install.reinstall()
    (folder / "flowers.csv").touch()
    assert install.planned(folder, config()) == {}


def test_a_new_accuracy_refits_nothing(install, folder):
    assert install.planned(folder, config(certify={"accuracy": 0.9})) == CERTIFY | PAGES


def test_a_setting_reruns_its_own_analysis(install, folder):
    jobs = install.planned(folder, config(select={"generations": 2}))
    searches = {"select_runs": 2, "select_summary": 1, "select_model": 1}
    assert jobs == searches | SELECT_FIGURES | {"ruta_claims": 1} | PAGES


def test_a_setting_that_takes_another_settings_value_is_noticed(install, folder):
    """With `folds` and `inner_folds` at 2 and `seed` at 0, no value is new but the seed's 2."""
    target = "results/flowers/compare/folds.parquet"
    install.snakemake(folder, config(seed=3, compare={"folds": 3}), target, "--cores=1")
    assert install.planned(folder, config(seed=2, compare={"folds": 3}), target) == {
        "plan_folds": 1
    }


def test_other_data_is_noticed_though_its_file_is_older(install, folder):
    table = folder / "flowers.csv"
    table.write_text(table.read_text().replace("5.1", "5.2", 1))
    os.utime(table, (0, 0))
    assert {"prepare", "fit_base", "select_runs", "test"} <= set(install.planned(folder, config()))


def test_results_without_snakemakes_records_are_not_trusted(install, folder):
    shutil.rmtree(folder / ".snakemake")
    assert {"prepare", "test"} <= set(install.planned(folder, config()))


def test_a_new_study_leaves_the_others_alone(install, folder):
    other = {"name": "other", "data": "flowers.csv", "target": "species", "certify": {}}
    jobs = install.planned(folder, config(more=[other]))
    assert jobs == {"prepare": 1, "divide": 1} | CERTIFY | PAGES


def test_edited_source_reruns_what_imports_it(install, folder):
    with edited(install.package / "reports" / "ruta" / "search.py"):
        assert install.planned(folder, config()) == SELECT_FIGURES | PAGES
    with edited(install.package / "selection" / "genes" / "operators.py"):
        jobs = install.planned(folder, config())
    assert "select_runs" in jobs
    assert not {"prepare", "plan_folds", "fit_base", "score_transductive"} & set(jobs)


def test_a_file_that_a_plugin_imports_counts_as_the_plugin(install, folder):
    (folder / "own.py").write_text("from helper import Own\n")
    (folder / "helper.py").write_text("from sklearn.dummy import DummyClassifier as Own\n")
    own = config(compare={"bases": ["nb", {"name": "own", "path": "own.py:Own"}]})
    targets = [f"results/flowers/compare/scores/{base}.parquet" for base in ("nb", "own")]
    install.snakemake(folder, own, *targets, "--cores=1")
    with edited(folder / "helper.py"):
        assert install.planned(folder, own, *targets) == {"fit_base": 1}


def test_snakemakes_report_has_captions(install, folder):
    install.snakemake(folder, config(), "--report=report.html")
    page = (folder / "report.html").read_text("utf-8")
    figure = (folder / "results/papers/ruta/figure1.png").read_bytes()
    assert base64.b64encode(figure).decode() in page
    for caption in ("workflow", "compare_validity", "select_evolution", "study_report"):
        text = (ROOT / "workflow" / "report" / f"{caption}.rst").read_text("utf-8")
        assert max(re.findall(r"[a-z ]+", text), key=len).strip() in page


def test_no_job_claims_more_threads_than_there_are_cores(install, folder):
    shutil.copy(ROOT / "data" / "birdstrikes.csv", folder / "flowers.csv")
    plan = install.snakemake(folder, config(), "--cores=64", "--dry-run").stdout
    threads = map(int, re.findall(r"threads: (\d+)", plan))
    assert max(threads, default=1) == min(8, core_count())

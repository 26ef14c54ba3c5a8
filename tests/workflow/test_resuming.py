"""Nothing is lost to Ctrl-C, `kill -9`, a full disk, a second run or a worse model."""

import shutil
import signal
import time

import psutil
import pytest
from installed import AWKWARD, differing, ended, new_folder, tables, trapped_job, write_config

TABLE = f"table {AWKWARD}.csv"
RUN = ["run", TABLE, "--target=species", "--name=flowers", "--method=nb", "--accuracy=0.8"]


def study(name, **certify):
    settings = {"method": "nb", "accuracy": 0.8} | certify
    return {"name": name, "data": [TABLE], "target": "species", "certify": settings}


def with_table(parent):
    folder = new_folder(parent)
    (folder / "flowers.csv").rename(folder / TABLE)
    return folder


def partial_files(folder):
    return [file.name for file in folder.rglob(".partial-*")]


def comes_to_an_end(pid):
    for _ in range(200):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.1)
    return False


def said(done):
    """What the user saw of a run, which is only ever Demur's own lines."""
    assert all(line.startswith("demur: ") for line in done.stderr.splitlines()), done.stderr
    return done.stderr


@pytest.fixture(scope="module")
def finished(install, tmp_path_factory):
    folder = with_table(tmp_path_factory.mktemp("finished"))
    (folder / "flowers.yaml").write_text("mine")
    install.demur(folder, *RUN)
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def test_a_users_own_config_is_not_overwritten(finished):
    assert (finished / "flowers.yaml").read_text() == "mine"
    assert "species" in (finished / "flowers-2.yaml").read_text("utf-8")


def test_a_run_resumes_after_every_mishap_with_the_same_results(install, finished, tmp_path):
    folder = with_table(tmp_path)
    results = folder / "results" / "flowers"

    run = install.start_demur(folder, *RUN, TRAP="hang:prepared/table.json")
    job, _ = trapped_job(folder, run)
    run.send_signal(signal.SIGINT)
    assert said(ended(run, 130)).endswith("demur: interrupted\n")
    assert comes_to_an_end(job)
    assert not (results / "prepared" / "table.json").exists()
    (folder / "trapped").unlink()

    run = install.start_demur(folder, *RUN, TRAP="hang:finalists.zip")
    job, _ = trapped_job(folder, run)
    prepared_at = (results / "prepared" / "table.json").stat().st_mtime_ns
    config = (folder / "flowers.yaml").read_bytes()
    second = install.demur(folder, *RUN, "--seed=1", status=1)
    plain = install.snakemake(folder, {"studies": [study("other")]}, "--cores=1", status=1)
    assert f"Another run is at work in {folder}/results (process {run.pid} " in said(second)
    assert "demur: error: Another run is at work" in plain.stderr
    assert (folder / "flowers.yaml").read_bytes() == config

    family = psutil.Process(run.pid).children(recursive=True)
    run.kill()
    run.communicate()
    assert job in [process.pid for process in family]
    assert all(comes_to_an_end(process.pid) for process in family)
    assert partial_files(folder) == [f".partial-{job}-finalists.zip"]

    full = install.demur(folder, *RUN, TRAP="fill:flowers/certificate.json", status=1)
    assert "No space left on device" in said(full)
    assert not (results / "model.demur").exists()

    install.demur(folder, *RUN)
    assert differing(tables(finished), tables(folder)) == []
    assert (results / "prepared" / "table.json").stat().st_mtime_ns == prepared_at
    assert partial_files(folder) == []


def test_a_failed_study_keeps_its_model_and_stops_no_other(install, folder):
    model = folder / "results" / "flowers" / "model.demur"
    good = model.read_bytes()
    config = write_config(folder, {"studies": [study("flowers", accuracy=0.85), study("other")]})
    trap = "kill:flowers/certify/candidate.demur"
    message = said(install.demur(folder, "run", config, TRAP=trap, status=1))
    assert "a job (test) was ended by signal 9" in message
    assert "other is finished all the same" in message
    assert model.read_bytes() == good

    # Another config's study stays in the index, and is never made again from here.
    shutil.rmtree(folder / "results" / "other" / "prepared")
    shutil.copytree(folder / "results" / "other", folder / "results" / f"copy {AWKWARD}")
    plan = install.snakemake(folder, {"studies": [study("flowers")]}, "--dry-run").stdout
    assert "results/other/answer.json" in plan
    assert "study=other" not in plan


def test_a_retraining_keeps_the_earlier_model_and_can_demand_a_share(install, folder):
    results = folder / "results" / "flowers"
    good = (results / "model.demur").read_bytes()
    hopeless = [*RUN, "--accuracy=0.999"]

    refused = install.demur(folder, *hopeless, "--least-share=0.5", status=3)
    assert (results / "model.demur").read_bytes() == good
    assert "accepted 100% at 80% accuracy; this one accepts 0%" in refused.stdout

    install.snakemake(folder, {"studies": [study("flowers", accuracy=0.999)]}, "models", "-c1")
    assert (results / "model.demur").read_bytes() == good
    uncertified = results / "certify" / "candidate.demur"
    assert "accepts nothing" in install.demur(folder, "predict", uncertified, TABLE).stderr

    install.snakemake(folder, {"studies": [study("flowers", accuracy=0.7)]}, "models", "-c1")
    assert (results / "earlier" / "model-1.demur").read_bytes() == good
    assert (results / "model.demur").read_bytes() != good


@pytest.mark.parametrize("name", ["model.demur", "certificate.json"])
def test_a_deleted_file_is_published_again_once(install, folder, name):
    results = folder / "results" / "flowers"
    config = {"studies": [study("flowers")]}
    published = (results / name).read_bytes()
    (results / name).unlink()
    install.snakemake(folder, config, "models", "--cores=1")
    assert (results / name).read_bytes() == published
    assert install.planned(folder, config, "models") == {}


def test_snakemakes_own_output_shows_a_failures_cause(install, folder):
    config = {"studies": [study("flowers", least_share=0.1)]}
    failed = install.snakemake(folder, config, "-c1", TRAP="fill:publication.json", status=1)
    assert "demur: flowers: failed: OSError: [Errno 28] No space left on device" in failed.stderr


def test_a_mistyped_option_for_snakemake_is_bad_input(install, folder):
    assert "--dryrnu" in said(install.demur(folder, *RUN, "--", "--dryrnu", status=2))

"""On a real Slurm: `make test-slurm` starts one."""

import re
import subprocess

import pytest
from installed import differing, ended, new_folder, small_study, tables, trapped_job, write_config

pytestmark = pytest.mark.slurm

# This cluster keeps no accounts, and is quick to answer.
WITHOUT_ACCOUNTS = ["--slurm-status-command=squeue"]
WITHOUT_ACCOUNTS += ["--slurm-init-seconds-before-status-checks=2"]
WITHOUT_ACCOUNTS += ["--seconds-between-status-checks=2"]


def submissions(folder):
    """Each job's state, megabytes and minutes, by its id."""
    command = ["squeue", "--noheader", "--states=all", "--format=%i|%T|%m|%l|%Z"]
    jobs = {}
    for line in subprocess.check_output(command, encoding="utf-8").splitlines():
        job, state, memory, limit, place = line.split("|")
        *hours, minutes, _ = map(int, limit.split(":"))
        megabytes = int(memory[:-1]) * {"M": 1, "G": 1024}[memory[-1]]
        if place == str(folder):
            jobs[job] = (state, megabytes, 60 * sum(hours) + minutes)
    return jobs


def test_a_cluster_retries_a_cancelled_job_and_gives_the_same_bytes(install, tmp_path):
    local, folder = new_folder(tmp_path, "local"), new_folder(tmp_path, "cluster")
    install.demur(local, "run", write_config(local, {"studies": [small_study()]}))
    split = small_study(compare={"folds_per_job": 1}, select={"runs_per_job": 2})
    config = folder / write_config(folder, {"studies": [split]})

    options = ["--dir", folder, "--", "--profile", "slurm", *WITHOUT_ACCOUNTS]
    run = install.start_demur(tmp_path, "run", config, *options, TRAP="hang:finalists.zip")
    _, cancelled = trapped_job(folder, run)
    subprocess.run(["scancel", cancelled], check=True)
    _, megabytes, minutes = submissions(folder)[cancelled]
    ended(run, 0)

    assert differing(tables(local), tables(folder)) == []
    log = (folder / "results" / "run.log").read_text("utf-8")
    submitted = re.findall(r"SLURM jobid (\d+) \(log: .*/slurm_logs/(\w+)", log)
    first, retry = [job for job, kind in submitted if "certify" in kind]
    assert first == cancelled
    assert submissions(folder)[retry] == (
        "COMPLETED",
        pytest.approx(2 * megabytes, abs=1),
        pytest.approx(2 * minutes, abs=2),
    )
    assert len(submitted) < len(list(folder.glob("results/flowers/logs/**/*.log"))) / 1.5


def test_plain_snakemake_shows_why_a_submitted_job_failed(install, tmp_path):
    folder = new_folder(tmp_path)
    options = ["--profile", install.package / "pipeline/profiles/slurm", *WITHOUT_ACCOUNTS]
    config, trap = {"studies": [small_study()]}, "fill:table.json"
    failed = install.snakemake(
        folder, config, "models", *options, "--retries=0", TRAP=trap, status=1
    )
    assert [state for state, *_ in submissions(folder).values()] == ["FAILED"]
    assert "demur: flowers: failed: OSError: [Errno 28] No space left on device" in failed.stderr


def test_sbatchs_own_words_on_a_refused_group_reach_the_user(install, tmp_path):
    folder = new_folder(tmp_path)
    options = ["--profile=slurm", "--set-resources=prepare:mem_mb=900000", *WITHOUT_ACCOUNTS]
    config = write_config(folder, {"studies": [small_study()]})
    failed = install.demur(folder, "run", config, "--", "models", *options, status=1)
    assert failed.stderr.count("Memory specification can not be satisfied") == 1


@pytest.mark.parametrize(
    ("trap", "cause"),
    [("kill", "a job (prepare) was ended by signal 9"), ("fill", "No space left on device")],
)
def test_what_ended_a_submitted_job_reaches_the_user(install, tmp_path, trap, cause):
    folder = new_folder(tmp_path)
    options = ["models", "--profile=slurm", "--retries=0", *WITHOUT_ACCOUNTS]
    config = write_config(folder, {"studies": [small_study()]})
    failed = install.demur(
        folder, "run", config, "--", *options, TRAP=f"{trap}:table.json", status=1
    )
    assert failed.stderr.count(cause) == 1

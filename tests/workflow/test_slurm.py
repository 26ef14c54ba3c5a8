"""On a real Slurm with two nodes, which enforces requests: `make test-slurm` starts one."""

import os
import signal
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest
from installed import differing, ended, new_folder, small_study, tables, trapped_job, write_config
from manual import command_shown, options_for_snakemake

pytestmark = pytest.mark.slurm

# This cluster keeps no accounts.
WITHOUT_ACCOUNTS = ["--slurm-status-command=squeue"]
NODES = {"first", "second"}
FIRST_JOB = "results/flowers/prepared/table.json"
SMALL = {"studies": [small_study()]}
RACE = {"certify": {"method": "auto", "effort": "quick"}}
MISHAPS = {
    "slow": ("hang", "--retries=0", "--set-resources=prepare:runtime=1"),
    "greedy": ("swell",),
    "cancelled": ("hang",),
    "killed": ("kill", "--retries=0"),
    "full": ("fill", "--retries=0"),
    "refused": ("fill", "--set-resources=prepare:mem_mb=900000"),
}


class Submission(NamedTuple):
    state: str
    node: str
    megabytes: int
    minutes: int
    restarts: int
    name: str


def submissions(folder):
    """By their ids, in order."""
    fields = "JobID State NodeList MinMemory TimeLimit RestartCnt Comment WorkDir"
    layout = ",".join(f"{field}:|" for field in fields.split())
    command = ["squeue", "--noheader", "--states=all", "--sort=i", f"--Format={layout}"]
    jobs = {}
    for line in subprocess.check_output(command, encoding="utf-8").splitlines():
        job, state, node, memory, limit, restarts, name, place, _ = line.split("|")
        if place == str(folder):
            *hours, minutes, _ = map(int, limit.split(":"))
            megabytes = int(memory[:-1]) * {"M": 1, "G": 1024}[memory[-1]]
            minutes += 60 * sum(hours)
            jobs[job] = Submission(state, node, megabytes, minutes, int(restarts), name)
    return jobs


def start(install, folder, config, *options, trap):
    config = folder / write_config(folder, config)
    profile = options_for_snakemake(command_shown("slurm"))
    options = ["--dir", folder, "--", *options, *profile, *WITHOUT_ACCOUNTS]
    return install.start_demur(folder.parent, "run", config, *options, TRAP=trap, HURRY="1")


@pytest.fixture(scope="module")
def whole_run(install, tmp_path_factory):
    """It may not try again, so each job must fit its first request. One of them hangs."""
    folder = new_folder(tmp_path_factory.mktemp("whole"))
    split = {"scatter_megabytes": 0, "studies": [small_study(select={"runs_per_job": 2}, **RACE)]}
    run = start(install, folder, split, "--jobs=6", "--retries=0", trap="hang:candidate.demur")
    yield folder, run
    run.kill()


@pytest.fixture(scope="module")
def mishaps(install, whole_run, tmp_path_factory):
    """Each one's folder and run. They run side by side, since they mostly wait for Slurm."""
    parent = tmp_path_factory.mktemp("mishaps")
    runs = {}
    for name, (trap, *options) in MISHAPS.items():
        folder = new_folder(parent, name)
        run = start(install, folder, SMALL, FIRST_JOB, *options, trap=f"{trap}:table.json")
        runs[name] = folder, run
    yield runs
    for _, run in runs.values():
        run.kill()


def test_a_cancelled_job_is_submitted_again(mishaps):
    folder, run = mishaps["cancelled"]
    subprocess.run(["scancel", trapped_job(folder, run)[1]], check=True)
    ended(run, 0)
    assert [job.state for job in submissions(folder).values()] == ["CANCELLED", "COMPLETED"]


def test_a_job_over_its_memory_is_killed_and_gets_twice_as_much(mishaps):
    folder, run = mishaps["greedy"]
    assert "exceeded memory limit" in ended(run, 0).stderr
    first, second = submissions(folder).values()
    assert (first.state, second.state) == ("FAILED", "COMPLETED")
    assert (second.megabytes, second.minutes) == (2 * first.megabytes, 2 * first.minutes)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("killed", "a job (prepare) was ended by signal 9"),
        ("full", "No space left on device"),
        ("refused", "Memory specification can not be satisfied"),
    ],
)
def test_what_ended_a_submitted_job_reaches_the_user(mishaps, name, cause):
    assert ended(mishaps[name][1], 1).stderr.count(cause) == 1


def test_plain_snakemake_shows_why_a_submitted_job_failed(install, tmp_path):
    folder = new_folder(tmp_path)
    options = ["--profile", install.package / "pipeline/profiles/slurm", *WITHOUT_ACCOUNTS]
    trap = {"TRAP": "fill:table.json", "HURRY": "1"}
    failed = install.snakemake(folder, SMALL, FIRST_JOB, *options, "--retries=0", status=1, **trap)
    assert [job.state for job in submissions(folder).values()] == ["FAILED"]
    assert "demur: flowers: failed: OSError: [Errno 28] No space left on device" in failed.stderr


def test_a_job_over_its_time_is_killed(mishaps):
    folder, run = mishaps["slow"]
    assert "TIMEOUT" in ended(run, 1).stderr
    assert [job.state for job in submissions(folder).values()] == ["TIMEOUT"]


def test_a_run_outlives_a_node_and_gives_the_same_bytes(install, whole_run, tmp_path):
    """This comes last, since the node stays lost."""
    (folder, run) = whole_run
    local = new_folder(tmp_path, "local")
    _, cut = trapped_job(folder, run)
    lost = submissions(folder)[cut].node
    power = Path(os.environ["SLURM_CONF"]).with_name(f"{lost}.power")
    os.kill(int(power.read_text()), signal.SIGTERM)
    install.demur(local, "run", write_config(local, {"studies": [small_study(**RACE)]}))
    ended(run, 0)

    assert differing(tables(local), tables(folder)) == []
    jobs = submissions(folder)
    assert {job.state for job in jobs.values()} == {"COMPLETED"}
    assert (jobs[cut].restarts, {jobs[cut].node}) == (1, NODES - {lost})
    assert {job.node for job in jobs.values()} == NODES
    assert sum(job.name.startswith("rule_base") for job in jobs.values()) == 2  # one a fold
    assert not list(folder.rglob(".partial-*"))

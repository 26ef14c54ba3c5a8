"""Failures that no job of Demur's is there to explain, through the real Snakemake."""

import os
import shutil
import subprocess
import sys

import pytest
from installed import ROOT, needs_plugin, write_config

from demur.runner.relay import Failures, ending

# A study's name is its fate on this Slurm.
SLURM = {
    "sbatch": """
        case "$(cat)" in
          *study=refused*) echo "sbatch: error: QOSMaxWallDurationPerJobLimit" >&2; exit 1;;
          *study=slow*) echo "1|TIMEOUT" >>"$0.jobs"; echo 1;;
          *study=greedy*) echo "2|OUT_OF_MEMORY" >>"$0.jobs"; echo 2;;
        esac""",
    "sacct": 'case "$*" in *JobIdRaw*) cat "${0%sacct}sbatch.jobs";; esac',
    "sacctmgr": "echo physics",
    "sinfo": "echo 'all*'",
} | dict.fromkeys(["scancel", "scontrol", "squeue", "srun", "sshare"], "")
ON_SLURM = ["--profile=slurm", "--retries=0", "--seconds-between-status-checks=1"]
ON_SLURM += ["--slurm-init-seconds-before-status-checks=1"]
BROKEN_FOR_JOBS = """
import os, sys
if "-m" not in sys.orig_argv:
    print("a library is missing", file=sys.stderr, flush=True)
    os._exit(127)
"""


@pytest.fixture
def run(tmp_path):
    """Runs studies of these names, with a mock Slurm and no conda. Gives the status and lines."""
    (tmp_path / "bin").mkdir()
    for name, script in SLURM.items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin" / name).chmod(0o755)
    table = {"data": str(ROOT / "data" / "iris.csv"), "target": "species", "certify": {}}

    def run(names, *options, **variables):
        config = write_config(tmp_path, {"studies": [table | {"name": name} for name in names]})
        done = subprocess.run(
            [sys.executable, "-m", "demur", "run", config, "--", *options],
            cwd=tmp_path,
            env=os.environ | {"PATH": f"{tmp_path / 'bin'}:{os.defpath}"} | variables,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert all(line.startswith("demur: ") for line in done.stderr.splitlines()), done.stderr
        return done.returncode, done.stderr

    return run


@needs_plugin
def test_slurms_reasons_for_grouped_jobs_reach_the_user(run):
    reasons = {
        "greedy": "OUT_OF_MEMORY",
        "refused": "sbatch: error: QOSMaxWallDurationPerJobLimit",
        "slow": "TIMEOUT",
    }
    status, said = run(reasons, *ON_SLURM, "--quiet=all")
    assert status == 1
    for line, study in zip(sorted(said.splitlines()[:-1]), reasons, strict=True):
        assert line.startswith(f"demur: {study}: failed: a job (prepare) ")
        assert reasons[study] in line


def test_a_single_job_is_explained_from_slurms_log(tmp_path):
    log, killed = tmp_path / "7.log", "slurmstepd: error: Detected 1 oom_kill event in StepId=7.0."
    log.write_text(f"Building DAG of jobs...\n{killed}\n")
    event = {"event": "job_error", "msg": "", "thread": 1, "rule_name": "select_runs"}
    event |= {"rule_msg": "FAILED. For further error details", "log": ["lost.log", str(log)]}
    assert Failures().explain(event) == [
        f"demur: failed: a job (select_runs) did not finish. FAILED. {killed} (more in {log})"
    ]


@pytest.mark.parametrize(
    ("message", "causes"),
    [
        ("WorkflowError:\nError recording metadata", ["Error recording metadata"]),
        ("Traceback (most recent call last):\n\n  File 'a'\n\nOSError: full\n", ["OSError: full"]),
        ("WorkflowError:\nAt least one job did not complete successfully.", []),
    ],
)
def test_snakemakes_own_errors_are_cut_to_their_cause(message, causes):
    event = {"event": "error", "msg": message, "exception": "WorkflowError"}
    assert Failures().explain(event) == [f"demur: failed: Snakemake: {cause}" for cause in causes]


@needs_plugin
def test_an_unknown_account_ends_the_run(run):
    status, said = run(["slow"], *ON_SLURM, "--default-resources", "slurm_account=fysics")
    assert status == 1
    assert "account fysics appears to be invalid" in said


def test_a_job_that_cannot_start_shows_its_last_output(run, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(BROKEN_FOR_JOBS)
    status, said = run(["flowers"], PYTHONPATH=str(tmp_path))
    assert status == 1
    assert "a job (prepare) ended with exit status 127" in said
    assert "a library is missing" in said


@pytest.mark.skipif(bool(shutil.which("conda", path=os.defpath)), reason="conda is installed")
def test_asking_for_conda_where_there_is_none_is_bad_input(run):
    status, said = run(["flowers"], "--sdm", "conda")
    assert status == 2
    assert said.startswith("demur: error: There is no conda on the PATH.")


def test_an_unknown_target_is_bad_input(run):
    status, said = run(["flowers"], "modles")
    assert status == 2
    assert "No rule to produce modles" in said


@pytest.mark.parametrize(("status", "signal"), [(-9, 9), (137, 9), (143, 15)])
def test_a_signal_is_named(status, signal):
    assert ending(status).startswith(f"was ended by signal {signal} ")


@pytest.mark.parametrize("status", [1, 126, 127, 128, 255])
def test_other_statuses_are_no_signals(status):
    assert ending(status) == f"ended with exit status {status}"

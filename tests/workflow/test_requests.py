"""What Slurm is asked for, once Snakemake has combined the jobs of each group."""

import json
import os
import subprocess
import sys

import pytest
from installed import ROOT, needs_plugin, write_config

pytestmark = needs_plugin

# With no job run, each submission's resources at each attempt that the bundled profile makes.
SHOW_REQUESTS = """
onstart:
    import json, os
    requests = []
    for attempt in range(1, 2 + workflow.execution_settings.retries):
        jobs = (job for job in workflow.dag.needrun_jobs() if not job.is_local)
        for job in {workflow.dag.get_job_group(job) or job for job in jobs}:
            job.attempt = attempt
            name = job.groupid if job.is_group() else job.rule.name
            requests.append([name, attempt, job.resources.runtime, job.resources.mem_mb])
    Path("requests.json").write_text(json.dumps(requests))
    os._exit(0)
"""
A_DAY = 24 * 60
A_SMALL_NODE = 128_000


@pytest.fixture(scope="module")
def requests(tmp_path_factory):
    """Of every analysis with its defaults, on 100 MB and on the largest table that is not split."""
    folder = tmp_path_factory.mktemp("requests")
    studies = []
    for megabytes in (19, 100):
        with (table := folder / f"{megabytes}.csv").open("wb") as file:
            file.truncate(megabytes * 10**6)
        analyses = {"compare": {}, "select": {}, "certify": {}, "score": table.name}
        study = {"name": table.stem, "data": table.name, "target": "outcome"}
        studies.append(study | analyses | {"service": {"decided": "19.csv"}})
    (folder / "bin").mkdir()
    for name in ("sacct", "sacctmgr", "sbatch", "scontrol", "sinfo", "squeue"):
        (folder / "bin" / name).write_text("#!/bin/sh\n")
        (folder / "bin" / name).chmod(0o755)
    (folder / "Snakefile").write_text((ROOT / "Snakefile").read_text() + SHOW_REQUESTS)
    for name in ("config.yaml", "data", "envs", "workflow"):
        (folder / name).symlink_to(ROOT / name)
    command = [sys.executable, "-m", "snakemake", "--profile", ROOT / "profiles" / "slurm"]
    command += ["--configfile", write_config(folder, {"studies": studies})]
    variables = {"PATH": f"{folder / 'bin'}:{os.defpath}", "DEMUR_CHECKED": "1"}
    subprocess.run(command, cwd=folder, env=os.environ | variables, check=True, timeout=300)
    return json.loads((folder / "requests.json").read_text())


def test_no_attempt_asks_for_more_than_a_usual_site_allows(requests):
    assert {"base", "certify", "divide", "select_runs"} <= {name for name, *_ in requests}
    assert {attempt for _, attempt, *_ in requests} == {1, 2, 3}
    assert [each for each in requests if each[2] > A_DAY or each[3] > A_SMALL_NODE] == []


def test_requests_grow_with_the_table(requests):
    smaller, larger = sorted(each[3] for each in requests if each[:2] == ["prepare", 1])
    assert larger > smaller + 2 * 81  # at the least, it holds the further megabytes

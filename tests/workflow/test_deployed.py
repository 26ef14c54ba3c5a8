"""Deployed by snakedeploy, and on object storage with no shared disk: `make test-deployed`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from importing import IRIS, bundle_as_repository, snakemake
from installed import ROOT, differing, jobs_in, small_study, write_config
from manual import command_shown

pytestmark = pytest.mark.deployed

BIN = Path(sys.executable).parent
# As on Kubernetes, a job starts with the workflow's sources and nothing else.
IN_AN_EMPTY_FOLDER = """#!/bin/sh
folder=$(mktemp -d "{jobs}/XXXXXX")
cp Snakefile studies.yaml "$folder" && cd "$folder" && sh "$1"
"""


def test_snakedeploy_gives_a_workflow_that_runs(tmp_path):
    repository = bundle_as_repository(tmp_path / "github" / "owner" / "demur")
    # Git takes the local repository for GitHub's, and may use no other protocol.
    variables = {
        "GIT_ALLOW_PROTOCOL": "file",
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"url.{(tmp_path / 'github').as_uri()}/.insteadOf",
        "GIT_CONFIG_VALUE_0": "https://github.com/",
        "GITHUB_TOKEN": "",
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
    }
    folder = tmp_path / "my-project"
    shown = command_shown("snakedeploy").replace("TAG", "v1")
    program, *arguments = shown.replace(
        "https://github.com/OWNER/demur", repository.as_uri()
    ).split()
    subprocess.run(
        [BIN / program, *arguments], cwd=tmp_path, env=os.environ | variables, check=True
    )
    study = {"name": "iris", "data": str(IRIS), "target": "species", "certify": {"method": "nb"}}
    (folder / "config/config.yaml").write_text(yaml.safe_dump({"studies": [study]}))
    snakemake(folder, **variables)
    assert (folder / "results/iris/model.demur").is_file()
    assert (folder / "results/index.html").is_file()


@pytest.fixture
def bucket(monkeypatch):
    import boto3
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    variables = {
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ENDPOINT_URL": endpoint,
        "SNAKEMAKE_STORAGE_S3_ACCESS_KEY": "dummy",
        "SNAKEMAKE_STORAGE_S3_SECRET_KEY": "dummy",
        "no_proxy": "127.0.0.1",
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    yield boto3.resource("s3", endpoint_url=endpoint).create_bucket(Bucket="studies")
    server.stop()


def is_result(name):
    return not any(part in name for part in ("/logs/", "/.", "/cpu"))


def test_jobs_without_a_shared_disk_write_the_bytes_of_a_local_run(bucket, tmp_path):
    study = small_study(select={"runs_per_job": 2}) | {"score": "flowers.csv"}
    near = {"name": "near", "data": "near.csv", "target": "species"}  # not in the bucket
    here, cloud, jobs = (tmp_path / name for name in ("here", "cloud", "jobs"))
    jobs.mkdir()
    for folder in (here, cloud):
        folder.mkdir()
        write_config(folder, {"studies": [study, near]})
        shutil.copy(IRIS, folder / "near.csv")
        (folder / "Snakefile").write_text(
            'configfile: "studies.yaml"\n'
            f"module demur:\n    snakefile: {str(ROOT / 'Snakefile')!r}\n    config: config\n"
            "use rule * from demur\n"
        )
    shutil.copy(IRIS, here / "flowers.csv")
    bucket.upload_file(str(IRIS), "flowers.csv")
    submit = tmp_path / "submit"
    submit.write_text(IN_AN_EMPTY_FOLDER.format(jobs=jobs))
    submit.chmod(0o755)
    shown = command_shown("s3").replace("EXECUTOR", "cluster-sync").replace("BUCKET", "studies")
    options = [
        *shown.split()[1:],
        *(f"--cluster-sync-submit-cmd={submit}", "--jobs=2"),
        f"--storage-s3-endpoint-url={bucket.meta.client.meta.endpoint_url}",
        "--seconds-between-status-checks=1",
    ]

    snakemake(here)
    snakemake(cloud, *options)
    files = (file for file in here.glob("results/**/*") if file.is_file())
    expected = {file.relative_to(here).as_posix(): file.read_bytes() for file in files}
    stored = {each.key: each.get()["Body"].read() for each in bucket.objects.filter(Prefix="res")}
    assert {"results/flowers/model.demur", "results/flowers/scored/flowers.csv"} <= set(stored)
    assert list(filter(is_result, differing(expected, stored))) == []
    assert len(list(jobs.iterdir())) >= 10
    assert jobs_in(snakemake(cloud, *options, "--dry-run").stdout) == {}
    assert len(list(cloud.glob("results/.attempts/*/*"))) == 1

"""A forked job behaves as a process of its own would."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from subprocess import CalledProcessError

import pytest

from demur.runner.forks import CAN_FORK, ForkServer

pytestmark = pytest.mark.skipif(not CAN_FORK, reason="jobs are not forked here")


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server = ForkServer()

    def run(source, name="job.py", modules=(), **variables):
        (tmp_path / name).write_text(f"import json, os, sys, tempfile, time\n{source}")
        server.run(name, list(modules), variables)

    yield run
    server.process.kill()


def test_a_job_has_the_imports_and_nothing_of_an_earlier_job(run, tmp_path):
    run("import colorsys; colorsys.mark = 1", modules=["colorsys", "colorsys.no_module"], OWN="1")
    seen = "hasattr(sys.modules['colorsys'], 'mark'), os.getenv('OWN'), tempfile.gettempdir()"
    run(f"print(json.dumps([{seen}]), file=open('seen', 'w'), flush=True)", TMPDIR=str(tmp_path))
    assert json.loads((tmp_path / "seen").read_text()) == [False, None, str(tmp_path)]


@pytest.mark.parametrize(
    ("source", "status"),
    [("sys.exit(2)", 2), ("1 / 0", 1), ("os.kill(os.getpid(), 9)", -signal.SIGKILL)],
)
def test_a_failure_gives_its_status(run, source, status):
    with pytest.raises(CalledProcessError) as failure:
        run(source)
    assert failure.value.returncode == status


def test_jobs_run_side_by_side(run):
    meet = "open('{}', 'w')\nfor _ in range(600):\n  if os.path.exists('{}'): sys.exit()\n"
    meet += "  time.sleep(0.05)\nsys.exit(1)"
    with ThreadPoolExecutor() as pool:
        jobs = [pool.submit(run, meet.format(a, b), f"{a}.py") for a, b in ("ab", "ba")]
    assert [job.exception() for job in jobs] == [None, None]


def test_a_killed_server_fails_its_job_once_that_has_ended_and_starts_again(run, tmp_path):
    with pytest.raises(CalledProcessError, match="SIGKILL"):
        run("os.kill(os.getppid(), 9); time.sleep(0.2); open('last', 'w')")
    assert (tmp_path / "last").exists()
    run("open('again', 'w')")
    assert (tmp_path / "again").exists()


@pytest.mark.parametrize("status", [0, 2])
@pytest.mark.parametrize(
    "work",
    [
        "from joblib import Parallel, delayed; [worker] = Parallel(2)([delayed(os.getpid)()])",
        "from concurrent.futures import ProcessPoolExecutor as Pool; sys.pool = Pool(2)\n"
        "worker = sys.pool.submit(os.getpid).result()",
        "from multiprocessing import Pool; sys.pool = Pool(2); worker = sys.pool.apply(os.getpid)",
    ],
    ids=["joblib", "futures", "multiprocessing"],
)
def test_a_job_ends_with_the_workers_that_it_left_waiting(run, tmp_path, work, status):
    source = f"import signal; signal.alarm(60)\n{work}\n"
    source += f"print(worker, file=open('worker', 'w'), flush=True); sys.exit({status})"
    with pytest.raises(CalledProcessError, match="exit status 2") if status else nullcontext():
        run(source)
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "worker").read_text()), 0)


def test_a_job_runs_its_exit_handlers(run, tmp_path):
    run("import atexit; atexit.register(os.mkdir, 'tidied')")
    assert (tmp_path / "tidied").exists()

"""A forked job behaves as a process of its own would."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor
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

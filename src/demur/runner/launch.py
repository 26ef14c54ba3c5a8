"""Snakemake runs with its chatter in a log, and only Demur's own lines on the terminal."""

import io
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

import yaml

from demur._core.files import write_text
from demur._core.threads import thread_count
from demur.errors import InputError
from demur.progress import PREFIX, WATCHED, log, screen
from demur.runner.bundle import HOME
from demur.runner.relay import FAULT, ending

RUN_LOG = Path("results/run.log")
_QUESTION = re.compile(
    r"-[pqFfk]*[nSDlhv][pqFfk]*|--(dry(-?run)?|(d3)?dag|\w+graph|(detailed-)?summary|list[\w-]*"
    r"|lint|help|version|report|unlock|delete-all-output|conda-create-envs-only)(=.*)?"
)


def only_asks(options: Sequence[str]) -> bool:
    """Tell whether Snakemake's options ask for something other than results, as a dry run does."""
    return any(map(_QUESTION.fullmatch, options)) and "--report-after-run" not in options


def ask(config: dict[str, Any], folder: Path, cores: int | None, options: Sequence[str]) -> int:
    """Let Snakemake answer on the terminal, and leave no file of Demur's in `folder`."""
    with TemporaryDirectory() as scratch:
        command = _python("snakemake", _arguments(config, Path(scratch), folder, cores, options))
        return min(abs(subprocess.run(command, env=_environment(folder)).returncode), 2)


def launch(config: dict[str, Any], folder: Path, cores: int | None, options: Sequence[str]) -> int:
    """Run the workflow in `folder`, on a config that is already checked, and give its status."""
    run_log = folder.absolute() / RUN_LOG
    options = ["--logger", "demur", f"--logger-demur-file={run_log}", *options]
    private = folder.absolute() / ".snakemake" / "demur"
    module = "demur.runner.head_start" if _is_local(options) else "snakemake"
    command = _python(module, _arguments(config, private, folder, cores, options))
    faults: dict[str, str] = {}
    last_words = ""
    with (
        run_log.open("a", encoding="utf-8", buffering=1) as file,
        _started(command, _environment(folder)) as process,
    ):
        for line in process.stdout or ():
            file.write(line)
            if not line.startswith(PREFIX):
                last_words = line.strip()
            elif line not in faults:  # a job that is tried again fails again
                screen.write(line)
                if fault := FAULT.match(line):
                    faults[line] = fault[1]
    if not (status := process.returncode):
        return 0
    if not faults and (status == 2 or last_words.startswith("Error: ")):  # before any logger starts
        raise InputError(f"Snakemake: {re.sub('^.*?[Ee]rror: ', '', last_words)}")
    is_bad_input = status > 0 and set(faults.values()) == {"error"}
    if status < 0:
        log.error("failed: Snakemake %s", ending(status))
    elif last_words and not is_bad_input:
        log.error("the last output was: %s", last_words)
    log.error("the run failed; all of its output is in %s", folder / RUN_LOG)
    return 2 if is_bad_input else 1


def _python(module: str, arguments: list[str]) -> list[str]:
    return [sys.executable, "-P", "-m", module, *arguments]


def _is_local(options: Sequence[str]) -> bool:
    """Tell whether Demur chooses the cores, since no option or profile says how jobs run."""
    if any(re.match(r"--(executor|jobs)\b|-[ej]", given) for given in options):
        return False
    options = _with_bundled_profiles(options)
    if "--profile" not in options and "SNAKEMAKE_PROFILE" not in os.environ:
        return True
    from snakemake.cli import parse_args  # slow to import

    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            _, asked = parse_args(["--workflow-profile=none", *options])
    except (Exception, SystemExit):  # Snakemake will say what is wrong when it starts
        return False
    return not (asked.cores or asked.jobs) and asked.executor in (None, "local")


def _arguments(
    config: dict[str, Any], private: Path, folder: Path, cores: int | None, options: Sequence[str]
) -> list[str]:
    # A cluster's jobs read the config anew, so they get a copy that nobody edits meanwhile.
    write_text(private / "config.yaml", yaml.safe_dump(config, allow_unicode=True, sort_keys=False))
    command = ["--configfile", f"{private}/config.yaml"]
    command += ["--snakefile", str(HOME / "Snakefile"), "--directory", str(folder.absolute())]
    command += ["--workflow-profile", str(HOME / "profiles" / "default")]
    if cores or _is_local(options):
        command += [f"--cores={cores or thread_count()}"]
    return command + _with_bundled_profiles(options)


def _with_bundled_profiles(options: Sequence[str]) -> list[str]:
    """`--profile slurm` is the bundled profile, unless the user has one so named in this folder."""
    given = [part for option in options for part in re.split(r"(?<=^--profile)=", option)]
    for place in (place + 1 for place, option in enumerate(given[:-1]) if option == "--profile"):
        if given[place] in ("slurm", "profiles/slurm"):
            if not find_spec("snakemake_executor_plugin_slurm"):
                raise InputError(
                    "Slurm needs Demur's extra 'slurm': pip install snakemake-executor-plugin-slurm"
                )
            if not any(Path(given[place]).glob("*.yaml")):
                given[place] = str(HOME / "profiles" / "slurm")
    return given


def _environment(folder: Path) -> dict[str, str]:
    """Snakemake cannot start without a cache. Where there is no writable home, it goes here."""
    environment = os.environ | {"DEMUR_CHECKED": "1"}
    if screen.is_watched:
        environment[WATCHED] = "1"
    try:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        cache.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=cache).close()
    except (OSError, RuntimeError):
        cache = folder.absolute() / ".snakemake" / "cache"
        environment["XDG_CACHE_HOME"] = str(cache)
        environment.setdefault("MPLCONFIGDIR", str(cache / "matplotlib"))
    return environment


@contextmanager
def _started(command: list[str], environment: dict[str, str]) -> Iterator[subprocess.Popen[str]]:
    """Snakemake and its jobs form a process group, which stops and pauses with this process."""
    interruptions: list[int] = []

    def tell(number: int) -> None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, number)

    def interrupt(number: int, _frame: object) -> None:
        tell(signal.SIGKILL if interruptions else signal.SIGINT)
        interruptions.append(number)

    def pause(_number: int, _frame: object) -> None:
        tell(signal.SIGSTOP)
        os.kill(os.getpid(), signal.SIGSTOP)
        tell(signal.SIGCONT)

    # Set before the start, since a child would inherit an ignored SIGINT, as in a background job.
    before = {signal.SIGINT: signal.signal(signal.SIGINT, signal.default_int_handler)}
    with subprocess.Popen(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        process_group=0,
    ) as process:
        signal.signal(signal.SIGINT, interrupt)
        before[signal.SIGTERM] = signal.signal(signal.SIGTERM, interrupt)
        before[signal.SIGTSTP] = signal.signal(signal.SIGTSTP, pause)
        try:
            yield process
        except BaseException:
            tell(signal.SIGINT)
            raise
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
    if interruptions:
        raise KeyboardInterrupt

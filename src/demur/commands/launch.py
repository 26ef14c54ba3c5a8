"""Running Snakemake with its chatter in a log, and only Demur's own lines on the terminal."""

import os
import subprocess
import sys
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from demur.compute import thread_count
from demur.progress import PREFIX, log

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the workflow inside the package; a checkout has it beside src/.
HOME = _PACKAGE / "pipeline" if (_PACKAGE / "pipeline").is_dir() else _PACKAGE.parent.parent
RUN_LOG = Path("results/run.log")


def launch(config_file: Path, folder: Path, cores: int | None, options: Sequence[str]) -> int:
    """Run the workflow in `folder`, on a config that is already checked. Gives the exit status."""
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(HOME / "Snakefile")]
    command += [
        "--configfile",
        str(config_file.absolute()),
        "--cores",
        str(cores or thread_count()),
    ]
    command += ["--directory", str(folder.absolute())]
    log_path = folder / RUN_LOG
    log_path.parent.mkdir(parents=True, exist_ok=True)
    own_lines, last_lines = [], deque[str](maxlen=12)
    with (
        log_path.open("a", encoding="utf-8", buffering=1) as file,
        subprocess.Popen(
            [*command, *options],
            env=os.environ | {"DEMUR_CHECKED": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as process,
    ):
        for line in process.stdout or ():
            file.write(line)
            last_lines.append(line)
            if line.startswith(PREFIX):
                own_lines.append(line)
                sys.stderr.write(line)
    if not process.returncode:
        return 0
    if any(": error: " in line for line in own_lines):
        return 2
    if not any(": failed: " in line for line in own_lines):
        sys.stderr.writelines(last_lines)
    log.error("the run failed; all of its output is in %s", log_path)
    return 1

"""Runs the commands of docs/tutorial.md. Run as a script, it rewrites the output shown there."""

import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs" / "tutorial.md"
STEP = re.compile(r"(```sh\n(.*?)```\n)(\n```text\n(.*?)```\n)?", re.DOTALL)


def run(commands, folder):
    if not (folder / "data").exists():
        (folder / "data").symlink_to(ROOT / "data")
    script = f'demur() {{ "$PYTHON" -m demur "$@"; }}\n{commands}'
    environment = os.environ | {"PYTHON": sys.executable, "COLUMNS": "100", "PYTHONUTF8": "1"}
    done = subprocess.run(
        ["sh", "-ec", script], cwd=folder, env=environment, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, commands + done.stdout + done.stderr
    return done.stdout.strip("\n") + "\n"


def stable(output):
    """Without the figures, the ids and the padding, which may differ between processors."""
    return re.sub(r"\d+([.,]\d+)*", "0", re.sub(r"\bm[0-9a-f]{12}\b", "m", output)).split()


def test_the_commands_give_the_output_shown(tmp_path):
    steps = STEP.findall(PAGE.read_text(encoding="utf-8"))
    assert {"run", "predict", "explain", "outcomes", "audit", "renew", "promote"} <= {
        command for step in steps for command in re.findall(r"demur (\w+)", step[1])
    }
    for _, commands, _, shown in steps:
        assert stable(run(commands, tmp_path)) == stable(shown), "run `make tutorial`"


def rewrite(folder):
    def with_output(step):
        output = run(step[2], folder)
        return step[1] + (f"\n```text\n{output}```\n" if output.strip() else "")

    PAGE.write_text(STEP.sub(with_output, PAGE.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        rewrite(Path(scratch))

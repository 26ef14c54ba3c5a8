"""The code blocks of the manual, and a reader who follows them.

A word after a block's language names what else it needs, as in "sh slurm". A block that begins with
a comment such as `# mine.py` is a file to save. A "text" block is the output of the one before it.
"""

import doctest
import io
import os
import re
import shlex
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, chdir, closing, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from running import Client, exit_status

ROOT = Path(__file__).parent.parent
README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/*.md"))]
GENERATED = [page for page in PAGES if "<!-- Made by `make " in page.read_text("utf-8")]
WRITTEN = [page for page in PAGES if page not in GENERATED]

_BLOCK = re.compile(
    r"^```(?P<language>\w*) ?(?P<needs>\w*)\n(?P<code>.*?)^```\n"
    r"(?:\n```text\n(?P<output>.*?)^```\n)?",
    re.DOTALL | re.MULTILINE,
)
_FILE = re.compile(r"# (\w+\.\w+|Snakefile)\n")
_ADDRESS = "http://127.0.0.1:8000"


@dataclass(frozen=True)
class Block:
    language: str
    needs: str
    code: str
    output: str | None

    @property
    def file(self):
        found = _FILE.match(self.code)
        return found and found[1]

    @property
    def commands(self):
        return self.code.replace("\\\n", "").splitlines() if self.language == "sh" else []


def blocks_in(text):
    return [Block(**found.groupdict()) for found in _BLOCK.finditer(text)]


def blocks_of(page):
    return blocks_in(page.read_text("utf-8"))


def with_blocks_replaced(text, replace):
    return _BLOCK.sub(lambda found: replace(Block(**found.groupdict())), text)


def command_shown(needs):
    """Give the manual's one command that needs this, for the test that has it."""
    (block,) = (block for page in PAGES for block in blocks_of(page) if block.needs == needs)
    (command,) = block.commands
    return command


def options_for_snakemake(command):
    return shlex.split(command.partition(" -- ")[2])


def is_measurement(command):
    return command.startswith(("python benchmarks/", "python tests/"))


class Reader:
    """A reader follows blocks in a folder. `make` only tells what it would do."""

    def __init__(self, folder):
        self.folder = folder
        self.names = {}
        self.address = _ADDRESS

    def follow(self, block):
        """Give what the block prints. Of a Python session, give the whole session."""
        if block.file:
            (self.folder / block.file).write_text(block.code, "utf-8")
            return ""
        ways = {"sh": self._shell, "python": self._python, "pycon": self._session, "sql": self._sql}
        with chdir(self.folder):
            return ways[block.language](block)

    def _shell(self, block):
        with ExitStack() as servers:
            return "".join(self._command(command, servers) for command in block.commands)

    def _command(self, command, servers):
        words = shlex.split(command, comments=True)
        stated = re.search(r"# exits with (\d)", command)
        if words[:2] in (["demur", "serve"], ["demur", "label"]) and "--review" not in words:
            self._serve(words, servers)
            return ""
        if words[0] == "demur" and not re.search(r"[*|<>$]", command):
            status, output, errors = _in_this_process(words[1:])
        elif words[0] == "make":
            status, output, errors = _in_a_shell(f"make --dry-run {shlex.join(words[1:])}", ROOT)
        else:
            status, output, errors = _in_a_shell(command.replace(_ADDRESS, self.address))
        assert status == (int(stated[1]) if stated else 0), f"{command}\n{output}{errors}"
        assert words[0] != "curl" or '"error"' not in output, output
        return output

    def _serve(self, words, servers):
        """The server takes a free port, and runs until the block ends."""
        command = [sys.executable, "-m", *words, "--port", "0"]
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        server = servers.enter_context(subprocess.Popen(command, **pipes))
        servers.callback(server.terminate)
        said = ""
        while not (found := re.search(r"http://127\.0\.0\.1:(\d+)", said)):
            line = server.stderr.readline()
            assert line, said
            said += line
        self.address = found[0]
        status, page = Client(int(found[1])).ask("/review")
        assert status < 400 or "--tokens" in words, page

    def _python(self, block):
        return self._printed(compile(block.code, "<manual>", "exec"))

    def _session(self, block):
        session = ""
        for example in doctest.DocTestParser().get_examples(block.code):
            session += ">>> " + example.source.rstrip().replace("\n", "\n... ") + "\n"
            session += self._printed(compile(example.source, "<manual>", "single"))
        return session

    def _printed(self, code):
        with redirect_stdout(io.StringIO()) as printed:
            exec(code, self.names)
        return printed.getvalue()

    def _sql(self, block):
        with closing(sqlite3.connect("callouts.db")) as ledger:
            rows = ledger.execute(block.code).fetchall()
        assert rows, block.code
        return ""


def _in_this_process(arguments):
    """This spares each command the second that its imports take."""
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()) as errors:
        status = exit_status(*arguments)
    return status, output.getvalue(), errors.getvalue()


def _in_a_shell(command, folder=None):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "no_proxy": "127.0.0.1"}
    shell = ["sh", "-c", command]
    done = subprocess.run(shell, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    return done.returncode, done.stdout, done.stderr

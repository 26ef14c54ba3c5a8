"""Picking from Snakemake's output the few lines that a user of `demur run` needs."""

import re
import signal
import sys
from collections import deque

from demur.progress import PREFIX, log

_FAILED_RULE = re.compile(r"^Error in (?:rule|group) (\S+):", re.MULTILINE)
_SIGNAL = re.compile(r"died with <Signals\.\w+: (\d+)>|non-zero exit status (1[23]\d)\.")
_SCHEDULER = re.compile(r"SLURM-job '\d+' failed.*?status is: '\w+'|SLURM sbatch failed.*")
_EXCEPTION = re.compile(
    r"^(?!Error in )[\w.]*(?:Error|Exception)\b(?::\s+|.*:\n)(?!Called|At least)(.+)", re.MULTILINE
)
_BAD_OPTION = re.compile(r"^(?:\S+: error: |Error: |MissingRuleException:\n)(.+)", re.MULTILINE)


class Relay:
    """Shows Demur's own lines as they come, and the cause of a failure that they do not explain."""

    def __init__(self) -> None:
        self.faults: set[str] = set()
        self.chatter = deque[str](maxlen=2000)

    def hear(self, line: str) -> None:
        if not line.startswith(PREFIX):
            self.chatter.append(line)
        elif line not in self.faults:  # a job that is tried again fails again
            sys.stderr.write(line)
            if re.match(rf"{PREFIX}([^:]+: )?(error|failed): ", line):
                self.faults.add(line)

    def explain_failure(self, returncode: int) -> int:
        """Gives the exit status: 2 if bad input was the only fault."""
        chatter = "".join(self.chatter)
        if stopped := [int(died or status) % 128 for died, status in _SIGNAL.findall(chatter)]:
            rules = ", ".join(dict.fromkeys(_FAILED_RULE.findall(chatter)))
            log.error("failed: a job (%s) %s", rules, _ended_by(stopped[-1]))
            return 1
        if self.faults:
            return 1 if any(": failed: " in line for line in self.faults) else 2
        if returncode < 0:
            log.error("failed: Snakemake %s", _ended_by(-returncode))
        elif refusals := _BAD_OPTION.findall(chatter):
            log.error("error: Snakemake: %s", refusals[-1])
            return 2
        else:
            causes = _SCHEDULER.findall(chatter) or _EXCEPTION.findall(chatter)
            for cause in list(dict.fromkeys(causes or chatter.strip().splitlines()))[-3:]:
                log.error("failed: %s", cause)
        return 1


def _ended_by(number: int) -> str:
    hint = ", as happens when memory runs out" if number == signal.SIGKILL else ""
    return f"was ended by signal {number} ({signal.strsignal(number)}){hint}"

"""The events of Snakemake's logger interface become lines that tell a failure's cause."""

import re
import signal
from pathlib import Path
from typing import Any

from demur.progress import PREFIX

FAULT = re.compile(rf"^{PREFIX}(?:[^:\n]+: )??(error|failed): .*", re.MULTILINE)
_BAD_OPTIONS = ("ApiError", "CliException", "MissingRuleException")
# Events hold a job's end only as the text of Python's CalledProcessError.
_END = re.compile(r"died with <Signals\.\w+: (\d+)>|non-zero exit status (\d+)\.")
_OUT_OF_MEMORY = re.compile(
    r"^(?:\S+ )?(?:slurmstepd\S*: )?error: .*(?:oom.kill|exceeded memory limit).*", re.MULTILINE
)
_FILLER = re.compile(r"sbatch call:|Detailed failure reason|For further error|At least one job")
_TRACEBACK = re.compile(r"^( .*|Traceback.*|\w+(Error|Exception)\b.*:)$", re.MULTILINE)


class Failures:
    def __init__(self) -> None:
        self.ends: dict[int, str] = {}  # a thread logs how its job ended, and then which job it was

    def explain(self, record: dict[str, Any]) -> list[str]:
        event = record.get("event")
        message = str(record["msg"])
        if event == "error" and _END.search(message) and record["exception"] == "RuleException":
            self.ends[record["thread"]] = message
        elif event == "error":
            kind = "error" if record["exception"] in _BAD_OPTIONS else "failed"
            cause = _gist(_TRACEBACK.sub("", message))
            return [f"{PREFIX}{kind}: Snakemake: {cause}"] if cause else []
        elif event in ("job_error", "group_error") and not record.get("indent"):
            return _job_failure(record, self.ends.pop(record["thread"], ""))
        return []


def _job_failure(record: dict[str, Any], end: str) -> list[str]:
    name = record.get("rule_name") or record["groupid"]
    verdict = record.get("rule_msg") or ""
    logs = [Path(file) for file in record.get("aux_logs") or record.get("log", ())]
    # The scheduler's log comes last. A refused submission has none.
    log = logs[-1] if logs and logs[-1].is_file() else None
    text = log.read_text("utf-8", "replace") if log else ""
    if faults := [fault[0] for fault in FAULT.finditer(text)]:
        return faults
    if not verdict and re.search(r"(?m)^(error|failed): ", text):
        return []  # a local job has told the user itself
    ended = _END.search(end or text)
    how = ending(-int(ended[1]) if ended[1] else int(ended[2])) if ended else "did not finish"
    causes = filter(None, [f"{how}.", _gist(verdict), *_OUT_OF_MEMORY.findall(text)[:1]])
    more = f" (more in {log})" if text else ""
    job = record.get("job_error_info", [record])[0]
    study = "".join(re.findall(r"^results/([^/]+)/logs/", "".join(job["log"][:1])))
    return [f"{PREFIX}{study and f'{study}: '}failed: a job ({name}) {' '.join(causes)}{more}"]


def ending(status: int) -> str:
    """A signal's number is negative in Python's exit status, and added to 128 in a shell's."""
    number = -status if status < 0 else status - 128
    if not 0 < number < signal.NSIG:
        return f"ended with exit status {status}"
    hint = ", as happens when memory runs out" if number == signal.SIGKILL else ""
    return f"was ended by signal {number} ({signal.strsignal(number)}){hint}"


def _gist(message: str) -> str:
    return " ".join(_FILLER.split(message)[0].split())

"""The logger of `demur run`: Snakemake's text goes to a file, and causes of failure to the user.

Snakemake finds a logger plugin by the name of its top-level package.
"""

import sys
from dataclasses import dataclass, field
from logging import FileHandler, LogRecord
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.settings import LogHandlerSettingsBase

from demur.runner.relay import Failures


@dataclass
class LogHandlerSettings(LogHandlerSettingsBase):
    file: str = field(default="run.log", metadata={"help": "Where Snakemake's text is appended."})


class LogHandler(LogHandlerBase):
    settings: LogHandlerSettings
    writes_to_stream = has_filter = True  # it replaces the terminal's, and --quiet hides no cause
    writes_to_file = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        from snakemake.jobs import GroupJob

        self.file, self.failures = FileHandler(self.settings.file, encoding="utf-8"), Failures()
        print(file=sys.stderr)  # what Snakemake printed until now is no job's last output
        log_error = GroupJob.log_error

        # Snakemake 9.27 logs the executor's message for a single job, but drops it for a group.
        def with_message(job: Any, msg: str | None = None, **details: Any) -> None:
            log_error(job, msg, rule_msg=msg, **details)

        GroupJob.log_error = with_message
        # The Slurm plugin 2.8 words a failed submission by `job.rule.name`. A group has no rule, so
        # the failure is never reported, and the run waits for ever.
        GroupJob.rule = property(lambda job: job)

    def emit(self, record: LogRecord) -> None:
        self.file.setFormatter(self.formatter)
        if getattr(record, "event", None) != "shellcmd":  # scripts have none
            self.file.emit(record)
        sys.stderr.writelines(f"{line}\n" for line in self.failures.explain(vars(record)))

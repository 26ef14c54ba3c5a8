"""The logger of `demur run`: Snakemake's text goes to a file, and causes of failure to the user.

Snakemake finds a logger plugin by the name of its top-level package.
"""

import sys
from dataclasses import dataclass, field
from logging import FileHandler, LogRecord

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.settings import LogHandlerSettingsBase

from demur.progress import screen, step_line
from demur.runner.relay import Failures


@dataclass
class LogHandlerSettings(LogHandlerSettingsBase):
    file: str = field(default="run.log", metadata={"help": "Where Snakemake's text is appended."})


class LogHandler(LogHandlerBase):
    settings: LogHandlerSettings
    writes_to_stream = has_filter = True  # it replaces the terminal's, and --quiet hides no cause
    writes_to_file = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        from demur.runner.patches import report_failures_of_groups  # Snakemake has loaded by now

        self.file = FileHandler(self.settings.file, encoding="utf-8")
        self.failures = Failures()
        print(file=sys.stderr)  # what Snakemake printed until now is no job's last output
        report_failures_of_groups()

    def emit(self, record: LogRecord) -> None:
        self.file.setFormatter(self.formatter)
        if getattr(record, "event", None) != "shellcmd":  # scripts have none
            self.file.emit(record)
        if getattr(record, "event", None) == "progress" and screen.is_watched:
            sys.stderr.write(step_line("jobs done: {done} of {total}".format_map(vars(record))))
        sys.stderr.writelines(f"{line}\n" for line in self.failures.explain(vars(record)))

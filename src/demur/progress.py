"""The user is told what long work is doing. Nothing shows until `show_progress` is called.

A notice stays on the screen. A step is soon outdated, so at a terminal it goes to a progress bar.
A step's line ends in dots, by which `demur run` also knows those that its jobs send.
"""

import logging
import os
import re
import sys
import time
from typing import Any

PREFIX = "demur: "
WATCHED = "DEMUR_WATCHED"
"""The jobs of a run have this variable if its bar is on a terminal."""
_STEP = " ...\n"
_COUNT = re.compile(r": ([\d,]+) of ([\d,]+)")

log = logging.getLogger("demur")


class Screen:
    """This is standard error, with at most one bar."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._work = ""

    @property
    def is_watched(self) -> bool:
        return sys.stderr.isatty() or WATCHED in os.environ

    def write(self, line: str) -> None:
        if line.endswith(_STEP) and sys.stderr.isatty():
            self._show(line.removeprefix(PREFIX).removesuffix(_STEP))
        elif self._bar is not None:
            self._bar.write(line, sys.stderr, end="")
        else:
            sys.stderr.write(line)

    def flush(self) -> None:
        sys.stderr.flush()

    def clear(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None
        self._work = ""

    def _show(self, step: str) -> None:
        """The first work that is counted fills the bar until it ends. Any step gives the words."""
        from tqdm import tqdm

        if self._bar is None:
            self._bar = tqdm(bar_format="{elapsed} {desc}", leave=False, dynamic_ncols=True)
        if (count := _COUNT.search(step)) and self._work in ("", step[: count.start()]):
            self._bar.n, self._bar.total = (int(n.replace(",", "")) for n in count.groups())
            self._bar.bar_format = "|{bar:20}| {elapsed} {desc}"
            self._work = step[: count.start()] if self._bar.n < self._bar.total else ""
        self._bar.set_description_str(step)


screen = Screen()


def show_progress(about: str = "", stream: Any = screen) -> None:
    """Send notices to standard error, each line marked as Demur's own."""
    handler = logging.StreamHandler(stream)
    defaults = {"lead": PREFIX + (f"{about}: " if about else ""), "end": ""}
    handler.setFormatter(logging.Formatter("%(lead)s%(message)s%(end)s", defaults=defaults))
    log.addHandler(handler)
    log.setLevel(logging.INFO)


def step(words: str) -> None:
    log.info("%s", words, extra={"end": _STEP.rstrip("\n")})


def step_line(words: str) -> str:
    return f"{PREFIX}{words}{_STEP}"


class Progress:
    """This counts steps, and reports them only where the work turns out to be long."""

    def __init__(self, work: str, total: int | None = None) -> None:
        self.work = work
        self.total = total
        self.every_seconds = 1 if screen.is_watched else 10
        self.done = 0
        self.started_at = self.reported_at = time.monotonic()

    def advance(self, steps: int = 1) -> None:
        self.done += steps
        is_seen_to_end = self.done == self.total and self.reported_at > self.started_at
        if time.monotonic() - self.reported_at >= self.every_seconds or is_seen_to_end:
            self.reported_at = time.monotonic()
            step(f"{self.work}: {self.done:,}{self._rest()}")

    def _rest(self) -> str:
        if not self.total:
            return ""
        pace = (self.reported_at - self.started_at) / max(self.done, 1)
        minutes = round(pace * (self.total - self.done) / 60)
        return f" of {self.total:,}" + (f", about {minutes:,} min left" if minutes > 0 else "")

"""Telling the user what long work is doing. Silent until `show_progress` is called."""

import logging
import sys
import time

PREFIX = "demur: "

log = logging.getLogger("demur")


def show_progress(about: str = "") -> None:
    """Send notices to standard error, each line marked as Demur's own."""
    handler = logging.StreamHandler(sys.stderr)
    lead = PREFIX + (f"{about}: " if about else "")
    handler.setFormatter(logging.Formatter("%(lead)s%(message)s", defaults={"lead": lead}))
    log.addHandler(handler)
    log.setLevel(logging.INFO)


class Progress:
    """This counts steps, and reports them only where the work turns out to be long."""

    def __init__(self, work: str, total: int | None = None, every_seconds: float = 10) -> None:
        self.work, self.total, self.every_seconds = work, total, every_seconds
        self.done = 0
        self.started_at = self.reported_at = time.monotonic()

    def advance(self, steps: int = 1) -> None:
        self.done += steps
        if time.monotonic() - self.reported_at >= self.every_seconds:
            self.reported_at = time.monotonic()
            log.info("%s: %s%s", self.work, f"{self.done:,}", self._rest())

    def _rest(self) -> str:
        if not self.total:
            return ""
        pace = (self.reported_at - self.started_at) / max(self.done, 1)
        minutes = round(pace * (self.total - self.done) / 60)
        return f" of {self.total:,}" + (f", about {minutes:,} min left" if minutes > 0 else "")

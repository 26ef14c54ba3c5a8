import logging
import os
import pty
import re
import subprocess
import sys
import termios

from demur import progress


def test_long_work_tells_the_time_left_and_short_work_nothing(monkeypatch, caplog):
    now = [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])
    caplog.set_level(logging.INFO, "demur")
    counter = progress.Progress("fits", 1000)
    for now[0], steps in ((9, 50), (20, 50), (200, 890)):
        counter.advance(steps)
    assert caplog.messages == ["fits: 100 of 1,000, about 3 min left", "fits: 990 of 1,000"]


def shown_at_a_terminal(code):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    subprocess.run([sys.executable, "-c", code], stderr=theirs, check=True)
    os.close(theirs)
    with os.fdopen(ours, "rb", buffering=0) as terminal:
        return terminal.read(10_000).decode()


STEPS = """
from demur.progress import log, screen, show_progress, step
show_progress()
step("jobs done: 1 of 2")
step("fits: 9 of 10")
log.info("a notice")
screen.clear()
"""


def test_at_a_terminal_steps_pass_through_a_bar_and_only_notices_stay():
    shown = shown_at_a_terminal(STEPS)
    assert re.search(r"\|[█#]{10} {10}\| 00:0\d fits: 9 of 10", shown)
    left = [line.split("\r")[-1] for line in shown.split("\r\n")]
    assert left == ["demur: a notice", ""]


def test_elsewhere_each_step_is_a_line():
    done = subprocess.run([sys.executable, "-c", STEPS], capture_output=True, text=True)
    assert done.stderr.splitlines() == [
        "demur: jobs done: 1 of 2 ...",
        "demur: fits: 9 of 10 ...",
        "demur: a notice",
    ]

import logging

from demur import progress


def test_long_work_tells_the_time_left_and_short_work_nothing(monkeypatch, caplog):
    now = [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])
    caplog.set_level(logging.INFO, "demur")
    counter = progress.Progress("fits", 1000)
    for now[0], steps in ((9, 50), (20, 50), (200, 890)):
        counter.advance(steps)
    assert caplog.messages == ["fits: 100 of 1,000, about 3 min left", "fits: 990 of 1,000"]

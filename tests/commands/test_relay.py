"""Failures that no job of Demur's is there to explain, in Snakemake's words."""

import pytest

from demur.runner.relay import Relay

FAILED_RULE = "Error in rule prepare:\n    message: None\n    jobid: 3\n"
LAST_WORDS = "WorkflowError:\nAt least one job did not complete successfully.\n"


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("WorkflowError:\nError recording metadata\n", "Error recording metadata"),
        ("Traceback:\n  File 'a'\nImportError: no numba\n", "no numba"),
        (
            "    message: SLURM-job '7' failed, SLURM status is: 'TIMEOUT'. For further details\n",
            "SLURM-job '7' failed, SLURM status is: 'TIMEOUT'",
        ),
    ],
)
def test_the_cause_is_shown_and_nothing_else(caplog, output, cause):
    relay = Relay()
    for line in (output + FAILED_RULE + LAST_WORDS).splitlines(keepends=True):
        relay.hear(line)
    assert relay.explain_failure(1) == 1
    assert caplog.messages == [f"failed: {cause}"]

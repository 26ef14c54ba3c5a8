"""One folder, in which a table grows and goes bad."""

import numpy as np
import pandas as pd
from hard_tables import flipped, plain

from demur._core.files import read_json


def test_attempts_are_counted_and_a_failure_leaves_the_model_in_force(demur, tmp_path):
    def run(file, *parts):
        pd.concat(pd.concat(part, axis=1) for part in parts).to_csv(tmp_path / file, index=False)
        flags = "--target", "y", "--method", "nb", "--name", "study", "--dir", tmp_path
        status, output, _ = demur("run", tmp_path / file, *flags)
        assert status == 0
        return output, read_json(results / "certify" / "certificate.json")["earlier_attempts"]

    random, results = np.random.default_rng(0), tmp_path / "results" / "study"
    first, (X, y) = plain(600, random, noise=0.1), plain(900, random)
    assert run("first.csv", first)[1] == 0
    in_force = (results / "model.demur").read_bytes()
    output, attempts = run("grown.csv", (X, flipped(y, random.random(900) < 0.4)), first)
    assert attempts == 1
    assert (results / "model.demur").read_bytes() == in_force
    assert read_json(results / "certificate.json")["certified"]
    assert "The 900 rows that the earlier model never saw speak against it" in output
    assert "which stays in force" in output
    assert run("other.csv", plain(600, random, noise=0.1))[1] == 0
    assert (results / "earlier" / "model-1.demur").read_bytes() == in_force

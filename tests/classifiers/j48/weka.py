"""Weka's J48 on encoded rows. Needs a JDK and weka.jar, at WEKA_JAR or where Debian puts it."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

JAR = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")


def run_j48(train, y, test, options, seconds=0):
    """For each string of options: the test rows' `distributions`, and the `seconds` of a fit."""
    both = np.vstack([train.values, test.values])
    kinds = [
        _declared(column) if levels else "numeric"
        for column, levels in zip(both.T, train.levels, strict=True)
    ]
    header = [f"@attribute c{j} {kind}" for j, kind in enumerate([*kinds, _declared(y)])]
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "train.arff"), Path(folder, "test.arff")
        _write_arff(files[0], header, np.c_[train.values, y])
        _write_arff(files[1], header, np.c_[test.values, np.full(len(test), np.nan)])
        command = ["java", "-cp", JAR, Path(__file__).with_name("RunJ48.java"), *files]
        printed = subprocess.check_output([*command, str(seconds), *options], text=True)
    return [json.loads(line) for line in printed.splitlines()]


def _declared(codes):
    return "{" + ",".join(f"{code:.0f}" for code in np.unique(codes[~np.isnan(codes)])) + "}"


def _write_arff(path, header, values):
    rows = (",".join(f"{value:.17g}" for value in row) for row in values.tolist())
    data = "\n".join(rows).replace("nan", "?")
    path.write_text("\n".join(["@relation table", *header, "@data", data, ""]), encoding="ascii")

"""A config names classes and columns as they are written."""

import pytest
import yaml

from demur.config import Config
from demur.runner.config_text import as_written, load_config

NAMES = ["1.10", "010", "yes", "No", "off", "true", "1_000", "0x1F", "12:30", "2024-01-31", "+1"]


def study(text):
    content = f"studies: [{{name: s, data: t.csv, {text}}}]".encode()
    return Config.parse(load_config(content)).studies[0]


@pytest.mark.parametrize("name", NAMES)
def test_columns(name):
    read = study(f"target: {name}, ignore: [{name}], group: {name}, certify: {{segment: {name}}}")
    assert [read.target, *read.ignore, read.group, read.certify.segment] == [name] * 4


@pytest.mark.parametrize("name", [*NAMES, "null", "name"])
def test_classes(name):
    shares = f"accuracy: {{{name}: 0.90}}, most_missed: {{{name}: 0.10}}"
    costs = f"costs: {{defer: 1, error: 2, errors: {{{name}: {{{name}: 3}}}}}}"
    read = study(f"target: y, certify: {{never: [{name}], {shares}, {costs}}}").certify
    assert (read.never, read.accuracy, read.most_missed) == ([name], {name: 0.9}, {name: 0.1})
    assert read.costs.errors == {name: {name: 3}}


def test_other_values_keep_their_types():
    content = b"""
    first: &shared {group: null, certify: {per_class: yes, accuracy: 0.90}, select: no}
    second: {<<: *shared, header: 2}
    compare: {bases: [{name: own, settings: {text: true, time: [1.50], inner: {id: 3}}}]}
    """
    assert load_config(content) == yaml.safe_load(content)


def test_only_the_file_that_gave_the_studies_is_read_anew(tmp_path):
    files = {"seed": "seed: 1", "json": '{\t"seed": 1}', "own": "studies: [{target: 1.10}]"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    paths = [tmp_path / name for name in files]
    assert as_written({"studies": [{"target": 1.1}]}, paths) == {"studies": [{"target": "1.10"}]}
    assert as_written({"studies": [{"target": 2}]}, paths) == {"studies": [{"target": 2}]}

"""The versions that pyproject.toml allows, and those that envs/ pins."""

import re
import tomllib
from importlib.metadata import version

import pytest
import yaml
from installed import ROOT
from packaging.requirements import Requirement
from packaging.version import Version

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def allowed(*extras):
    optional = (line for extra in extras for line in PROJECT["optional-dependencies"][extra])
    requirements = map(Requirement, [*PROJECT["dependencies"], *optional])
    return {each.name: each.specifier for each in requirements}


def pins(name):
    lines = (ROOT / "envs" / name).read_text()
    return dict(re.findall(r"^([\w-]+)==(\S+)", lines, re.MULTILINE))


@pytest.mark.lowest
def test_every_lower_bound_is_the_version_under_test():
    """A resolver lifts a bound in silence where another library needs more."""
    bounds = {
        name: next(Version(each.version) for each in specifier if each.operator == ">=")
        for name, specifier in allowed("postgres", "serve", "text").items()
    }
    assert {name: Version(version(name)) for name in bounds} == bounds


@pytest.mark.parametrize(
    ("name", "faulty"),
    [("numpy", "2.0.0"), ("pandas", "3.0.0"), ("pandas", "3.0.1"), ("xlsxwriter", "3.3.4")],
)
def test_a_version_that_gives_wrong_results_is_not_allowed(name, faulty):
    assert faulty not in allowed()[name]


def test_the_extra_for_text_admits_what_transformers_needs():
    """Transformers 5.27 takes only tokenizers 0.23, and the Hub's client from 2.4."""
    assert "0.23.3" in allowed("text")["tokenizers"]
    assert "2.4.0" in allowed("text")["huggingface-hub"]


def test_the_pins_are_allowed_and_agree():
    for_tests = pins("requirements-test.txt")
    assert pins("requirements.txt").items() <= for_tests.items()
    for name, specifier in allowed("postgres", "serve", "slurm", "text").items():
        assert for_tests[name] in specifier, name


def test_conda_can_choose_no_version_that_is_not_allowed():
    *from_conda, nested = yaml.safe_load((ROOT / "envs/demur.yaml").read_text())["dependencies"]
    for line in [*from_conda, *nested["pip"]]:
        found = re.match(r"(.+?)(?:-base|-core)?[>=]?=([\d.]+)", line)
        if found and found[1] in allowed():
            assert found[2] in allowed()[found[1]], line

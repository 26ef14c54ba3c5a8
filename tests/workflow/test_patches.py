"""Each change to Snakemake's internals still meets the code that it was written for."""

import inspect
import tomllib
from importlib.metadata import version
from pkgutil import resolve_name

import pytest
import snakemake.api  # noqa: F401 (its other modules import one another in a circle)
from installed import ROOT
from packaging.requirements import Requirement
from packaging.version import Version

# By the function in demur.runner.patches: what it changes or relies on, and a telling part of that.
MET = [
    ("_start_scripts", "script:PythonScript.execute_script", "(self, fname, edit=False)"),
    ("_start_scripts", "script:PythonScript.execute_script", "self._execute_cmd("),
    ("_start_scripts", "shell:shell.__new__", 'kwargs["additional_envvars"]'),
    ("_ignore_times_of_scripts", "dag:DAG", "job.outputs_older_than_script_or_notebook()"),
    ("_ignore_times_of_scripts", "jobs:Job", "def outputs_older_than_script_or_notebook(self)"),
    ("_let_tables_move", "persistence:PersistenceBase", "_input_changed(self, job, file=None)"),
    ("_let_tables_move", "persistence:PersistenceBase._input_changed", "!= self._input(job)"),
    ("_surround_jobs", "workflow:Workflow.execute", "success = self.scheduler.schedule()"),
    ("_surround_jobs", "workflow:Workflow.onstart", "if self.modifier.is_main_snakefile():"),
    ("track_parameters_by_name", "persistence:PersistenceBase", "new = set(self._params(job))"),
    ("quote_interpreter", "script:PythonScript.execute_script", '"{py_exec} {fname:q}"'),
    ("report_failures_of_groups", "jobs:Job.get_log_error_info", "rule_msg=msg"),
]
ADVICE = "demur.runner.patches.{} no longer applies to this Snakemake. Rewrite or remove it."


def source_of(name):
    return inspect.getsource(resolve_name(f"snakemake.{name}"))


@pytest.mark.parametrize(("patch", "name", "part"), MET)
def test_a_patch_still_applies(patch, name, part):
    assert part in source_of(name), ADVICE.format(patch)


def test_a_group_still_drops_the_message_and_has_no_rule():
    advice = ADVICE.format("report_failures_of_groups")
    assert "rule_msg" not in source_of("jobs:GroupJob.log_error"), advice
    assert not hasattr(resolve_name("snakemake.jobs:GroupJob"), "rule"), advice


def test_no_later_minor_version_is_allowed():
    lines = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    (allowed,) = (each.specifier for each in map(Requirement, lines) if each.name == "snakemake")
    tested = Version(version("snakemake"))
    assert tested in allowed
    assert f"{tested.major}.{tested.minor + 1}" not in allowed

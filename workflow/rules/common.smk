# The checked config, and what all rules share. The functions are in demur.runner.graph.

from pathlib import Path

from demur.runner.graph.project import ENVIRONMENT, RECORDS, code, one_of
from demur.runner.graph.resources import NEIGHBOURS, ONE_PASS, Requests
from demur.runner.hooks import open_project
from demur.runner.patches import track_parameters_by_name

project = open_project(config, workflow, IS_IMPORTED)
request = Requests(project, runs_here=lambda: workflow.local_exec)
from_study = project.from_study
SEED = project.config.seed
IN_STORAGE = project.files.in_storage


report: "../report/workflow.rst"


# Other constraints belong to their rules: under object storage, a later global one undoes them.
wildcard_constraints:
    study=one_of(project.studies),


# Snakemake takes old results for current when its records in .snakemake/ are lost. This file is
# lost with them, and making it anew puts every result out of date. Object storage gets a copy.
rule records:
    input:
        ancient(local(".snakemake")) if Path(RECORDS).exists() else local(".snakemake"),
    output:
        touch(RECORDS),
        [touch(local(RECORDS))] if IN_STORAGE else [],
    localrule: True

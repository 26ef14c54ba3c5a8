from pathlib import Path

from snakemake.utils import min_version

from demur.runner.bundle import HOME

min_version("9.27")

IS_IMPORTED = len(workflow.included_stack) > 1
# Read from git, this file takes the rules of the installed package, whose code they call.
RULES = "workflow/rules" if Path(workflow.snakefile).is_file() else HOME / "workflow" / "rules"


include: f"{RULES}/common.smk"
include: f"{RULES}/prepare.smk"
include: f"{RULES}/compare.smk"
include: f"{RULES}/select.smk"
include: f"{RULES}/papers.smk"
include: f"{RULES}/certify.smk"
include: f"{RULES}/menu.smk"
include: f"{RULES}/score.smk"
include: f"{RULES}/service.smk"
include: f"{RULES}/reports.smk"
include: f"{RULES}/findings.smk"


track_parameters_by_name(workflow.rules)


rule all:
    default_target: workflow.default_target is None
    input:
        rules.compare_all.input,
        rules.select_all.input,
        rules.models.input,
        rules.scored.input,
        rules.service.input,
        expand("results/{study}/report.html", study=project.studies),
        rules.paper_figures.input,
        rules.index.output,

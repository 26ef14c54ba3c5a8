from snakemake.utils import min_version

min_version("9.27")


configfile: f"{workflow.basedir}/config.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/resources.smk"
include: "workflow/rules/prepare.smk"
include: "workflow/rules/compare.smk"
include: "workflow/rules/select.smk"
include: "workflow/rules/certify.smk"
include: "workflow/rules/menu.smk"
include: "workflow/rules/score.smk"
include: "workflow/rules/service.smk"
include: "workflow/rules/reports.smk"


track_parameters_by_name()


onstart:
    begin_run()


onerror:
    end_failed_run()


# Snakemake calls no hook in a cluster's job, where it reads these rules only to run one.
if not workflow.is_main_process:
    join_run()


# Snakemake takes old results for current when its records in .snakemake/ are lost. This file is
# lost with them, and making it anew puts every result out of date.
rule records:
    input:
        ancient(".snakemake") if RECORDS.exists() else ".snakemake",
    output:
        touch(RECORDS),
    localrule: True


rule all:
    default_target: True
    input:
        rules.compare_all.input,
        rules.select_all.input,
        rules.models.input,
        rules.scored.input,
        rules.service.input,
        expand(rules.study_report.output, study=STUDIES),
        rules.smirnov_paper.input,
        rules.ruta_paper.input,
        rules.index.output,


rule paper_figures:
    input:
        rules.smirnov_paper.input,
        rules.ruta_paper.input,

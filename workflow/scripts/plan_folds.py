from demur._core.files import write_frame
from demur.methods.compare.folds import exported_folds, folds_of, plan_folds
from demur.methods.prepare import load_prepared
from demur.runner.jobs import job

with job(snakemake):
    params = snakemake.params
    prepared = load_prepared(snakemake.input.cases, snakemake.input.table)
    plan = plan_folds(prepared, params.folds, params.inner_folds, params.seed)
    write_frame(snakemake.output.folds, plan)
    folds = folds_of(plan, prepared.labels, range(params.folds))
    write_frame(snakemake.output.exported, exported_folds(prepared, folds))

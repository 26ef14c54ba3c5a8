from functools import partial

from demur._core.files import read_frame
from demur.methods.compare.artefacts import run_stage
from demur.methods.compare.scoring import score_mct, score_sst, tuned_tcmnn
from demur.runner.jobs import job

with job(snakemake):
    params = snakemake.params
    name = snakemake.wildcards.get("ensemble") or snakemake.wildcards.stacked
    meta_data = list(map(read_frame, snakemake.input.meta_data))
    meta = tuned_tcmnn(params.n_neighbors, params.mondrian)
    if name.startswith("mct-"):
        stage = partial(score_mct, *meta_data, meta, params.reliability)
    else:
        stage = partial(score_sst, meta_data, meta, params.weight, params.reliability)
    run_stage(name, stage, params.folds, snakemake.input, snakemake.output)

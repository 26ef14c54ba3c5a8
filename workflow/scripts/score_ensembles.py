from functools import partial

from demur._core.files import read_frame
from demur.methods.compare.artefacts import run_stage
from demur.methods.compare.scoring import score_ensembles, tuned_tcmnn
from demur.runner.jobs import job

with job(snakemake):
    params, base = snakemake.params, snakemake.wildcards.get("base")
    meta_data = list(map(read_frame, snakemake.input.meta_data))
    meta = tuned_tcmnn(params.n_neighbors, params.mondrian)
    stage = partial(score_ensembles, meta_data, bool(base), meta, params.weight, params.reliability)
    name = f"MCT and SST over {base}" if base else snakemake.wildcards.stacked
    run_stage(name, stage, params.folds, snakemake.input, snakemake.output)

from functools import partial

from demur._core.files import read_frame
from demur.methods.compare.artefacts import write_artefacts
from demur.methods.compare.folds import folds_of, map_folds
from demur.methods.compare.scoring import score_stacked, tuned_tcmnn
from demur.methods.prepare import load_prepared
from demur.runner.jobs import job

with job(snakemake):
    name, params = snakemake.wildcards.stacked, snakemake.params
    prepared = load_prepared(snakemake.input.cases, snakemake.input.table)
    folds = folds_of(read_frame(snakemake.input.folds), prepared.labels, params.folds)
    meta_data = list(map(read_frame, snakemake.input.meta_data))
    meta = tuned_tcmnn(params.n_neighbors, params.mondrian)
    work = partial(score_stacked, prepared, meta_data, meta, params.weight, params.reliability)
    write_artefacts(map_folds(name, work, folds), snakemake.output)

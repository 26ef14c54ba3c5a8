from functools import partial

from demur._core.files import read_frame
from demur.methods.compare.artefacts import write_artefacts
from demur.methods.compare.folds import folds_of, map_folds
from demur.methods.compare.scoring import plugin_machine, score_transductive, tuned_tcmnn
from demur.methods.prepare import load_prepared
from demur.runner.jobs import job
from demur.settings.compare import StrangenessPlugin

with job(snakemake):
    name, params = snakemake.wildcards.machine, snakemake.params
    prepared = load_prepared(snakemake.input.cases, snakemake.input.table)
    folds = folds_of(read_frame(snakemake.input.folds), prepared.labels, params.folds)
    if params.own:
        machine = plugin_machine(StrangenessPlugin(**params.own["plugin"]), params.seed)
    else:
        machine = tuned_tcmnn(params.n_neighbors, params.mondrian)
    work = partial(score_transductive, prepared, machine, params.reliability)
    write_artefacts(map_folds(name, work, folds), snakemake.output)

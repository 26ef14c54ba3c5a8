from functools import partial

from demur.methods.compare.artefacts import run_stage
from demur.methods.compare.scoring import plugin_machine, score_transductive, tuned_tcmnn
from demur.runner.jobs import job
from demur.settings.compare import StrangenessPlugin

with job(snakemake):
    name = snakemake.wildcards.machine
    params = snakemake.params
    if params.own:
        machine = plugin_machine(StrangenessPlugin(**params.own["plugin"]), params.seed)
    else:
        machine = tuned_tcmnn(params.n_neighbors, params.mondrian)
    stage = partial(score_transductive, machine, params.reliability)
    run_stage(name, stage, params.folds, snakemake.input, snakemake.output)

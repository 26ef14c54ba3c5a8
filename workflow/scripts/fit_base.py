from functools import partial

from demur.catalogue import CATALOGUE
from demur.methods.building import build, plugin_base
from demur.methods.compare.artefacts import run_stage
from demur.methods.compare.fitting import fit_base
from demur.runner.jobs import job
from demur.settings.compare import BasePlugin

with job(snakemake):
    name = snakemake.wildcards.base
    params = snakemake.params
    base = plugin_base(BasePlugin(**params.own["plugin"])) if params.own else build(CATALOGUE[name])
    stage = partial(fit_base, base, params.seed)
    run_stage(name, stage, params.folds, snakemake.input, snakemake.output)

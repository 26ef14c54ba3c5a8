from functools import partial

from demur._core.files import read_frame
from demur.methods.building import build, plugin_base
from demur.methods.catalogue import CATALOGUE
from demur.methods.compare.artefacts import write_artefacts
from demur.methods.compare.fitting import fit_base
from demur.methods.compare.folds import folds_of, map_folds
from demur.methods.prepare import load_prepared
from demur.runner.jobs import job
from demur.settings.compare import BasePlugin

with job(snakemake):
    name, params = snakemake.wildcards.base, snakemake.params
    prepared = load_prepared(snakemake.input.cases, snakemake.input.table)
    folds = folds_of(read_frame(snakemake.input.folds), prepared.labels, params.folds)
    base = plugin_base(BasePlugin(**params.own["plugin"])) if params.own else build(CATALOGUE[name])
    work = partial(fit_base, prepared, base, params.seed)
    write_artefacts(map_folds(name, work, folds), snakemake.output)

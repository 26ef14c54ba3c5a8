from functools import partial
from pkgutil import resolve_name

from demur._core.files import read_frame
from demur.catalogue import SCORES
from demur.methods.compare.artefacts import run_stage
from demur.methods.compare.confidence import score_confidence
from demur.runner.jobs import job
from demur.settings.compare import ScorePlugin

with job(snakemake):
    params = snakemake.params
    name = snakemake.wildcards.scored
    if params.own:
        score = ScorePlugin(**params.own["plugin"]).function()
    else:
        score = resolve_name(SCORES[name.partition("-")[0]].estimator)
    outputs = map(read_frame, [*snakemake.input.meta_data, *snakemake.input.inner_scores])
    stage = partial(score_confidence, name, score, *outputs, params.seed)
    run_stage(name, stage, params.folds, snakemake.input, snakemake.output)

import pandas as pd

from demur._core.files import read_frame, write_frame
from demur.methods.compare.artefacts import SETTINGS_COLUMNS, cpu_frame
from demur.methods.compare.folds import folds_of
from demur.methods.compare.importing import import_scores
from demur.methods.prepare import load_prepared
from demur.runner.jobs import job

with job(snakemake):
    files = snakemake.input
    params = snakemake.params
    prepared = load_prepared(files.cases, files.table)
    folds = folds_of(read_frame(files.folds), prepared.labels, range(params.folds))
    write_frame(snakemake.output.scores, import_scores(params.file, params.seed, prepared, folds))
    write_frame(snakemake.output.settings, pd.DataFrame(columns=SETTINGS_COLUMNS))
    write_frame(snakemake.output.cpu, cpu_frame(float("nan")))

from demur._core.files import read_frame, read_json
from demur.reports.smirnov.augrc_figure import augrc_figure
from demur.reports.smirnov.rejection_curves import rejection_curves
from demur.reports.smirnov.validity_figure import validity_figure
from demur.reports.style import save_figure
from demur.runner.jobs import job

with job(snakemake):
    files = snakemake.input
    title = snakemake.params.title
    classes = read_json(files.classes)
    sweeps = read_frame(files.sweeps)
    summary = read_frame(files.summary)
    best = read_frame(files.best_possible[0]) if files.best_possible else None
    bases = snakemake.params.bases
    for name, paths in snakemake.params.curves.items():
        kind, _, base = name.partition("-")
        curves = rejection_curves(
            title, sweeps, summary, base, classes, best, bases=bases, of_scores=kind == "scores"
        )
        save_figure(curves, paths)
    validity = validity_figure(title, read_frame(files.validity), classes, bases)
    save_figure(validity, snakemake.output.validity)
    intervals = augrc_figure(title, read_frame(files.augrc), summary, bases)
    save_figure(intervals, snakemake.output.augrc)

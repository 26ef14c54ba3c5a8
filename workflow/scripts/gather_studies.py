from pathlib import Path

from demur._core.files import read_frame, write_frame
from demur.methods.across.gathering import gains, gather_methods, long_table, mean_seconds
from demur.runner.jobs import job

with job(snakemake):
    files = snakemake.input
    output = snakemake.output
    summaries = map(read_frame, files.summaries)
    calibrations = map(read_frame, files.calibrations)
    results = long_table(zip(snakemake.params.repeats, summaries, calibrations, strict=True))
    gather_methods(results, snakemake.params.pairs).write(Path(output.results).parent)
    write_frame(output.gains, gains(results))
    write_frame(output.cpu, mean_seconds(map(read_frame, files.times)))

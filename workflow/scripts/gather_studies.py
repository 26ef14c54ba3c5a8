from dataclasses import asdict

from demur._core.files import read_frame, write_frame, write_json
from demur.methods.compare.gathering import duels, gains, long_table, ranking_of
from demur.runner.jobs import job

with job(snakemake):
    given, output = snakemake.input, snakemake.output
    tables = map(read_frame, given.summaries), map(read_frame, given.calibrations)
    results = long_table(zip(snakemake.params.repeats, *tables, strict=True))
    write_frame(output.results, results)
    write_frame(output.gains, gains(results))
    write_frame(output.duels, duels(results))
    write_json(output.ranks, asdict(ranking_of(results)))

from demur._core.files import read_frame, write_frame, write_json
from demur.methods.compare.evaluation import (
    PooledAnswers,
    cpu_table,
    evaluate,
    groups_of,
    settings_table,
)
from demur.methods.prepare import load_prepared_dataset
from demur.runner.jobs import job
from demur.settings.lineup import methods_named

with job(snakemake):
    params = snakemake.params
    methods = methods_named(params.methods, params.bases)
    cases = load_prepared_dataset(snakemake.input.cases, snakemake.input.table)
    answers = {}
    for method, path in zip(methods, snakemake.input.scores, strict=True):
        scores = read_frame(path)
        answers[method] = PooledAnswers.of(methods[method], scores, cases.classes)
    tables = evaluate(answers, groups_of(scores, cases), params.bases, params.pairs)
    for name, table in tables.items():
        write_frame(snakemake.output[name], table)
    settings = dict(zip(methods, map(read_frame, snakemake.input.settings), strict=True))
    write_frame(snakemake.output.settings, settings_table(settings))
    jobs = dict(zip(methods, map(read_frame, snakemake.input.cpu), strict=True))
    write_frame(snakemake.output.cpu, cpu_table(methods, jobs))
    tested = scores["truth"].value_counts().reindex(cases.classes, fill_value=0)
    write_json(snakemake.output.classes, tested.to_dict())

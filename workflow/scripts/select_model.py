from demur._core.files import read_frame, read_json
from demur.certify.selected import untested_model
from demur.methods.prepare import load_prepared_dataset
from demur.methods.select.paired import best_design
from demur.methods.select.runs import first_system
from demur.model.archive import write_archive
from demur.runner.jobs import job
from demur.settings.select import SelectSettings
from demur.settings.table import TableSettings

with job(snakemake):
    files = snakemake.input
    seed = snakemake.params.seed
    settings = SelectSettings(**snakemake.params.settings)
    design = best_design(read_frame(files.summary))
    model = untested_model(
        load_prepared_dataset(files.cases, files.table),
        TableSettings(**read_json(files.table)["settings"]),
        seed,
        f"select ({design})",
        lambda prepared: first_system(prepared, settings, seed, design),
    )
    write_archive(snakemake.output.model, model)

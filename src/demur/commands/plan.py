"""`demur plan`: what a run could certify, without testing anything."""

from argparse import Namespace
from pathlib import Path

import pyarrow as pa

from demur.commands.study_file import configs_of
from demur.commands.terminal import say
from demur.errors import InputError
from demur.runner.launch import ask, launch, only_asks
from demur.runner.lock import running_in


def main(options: Namespace) -> int:
    folder = Path(options.dir)
    _, located, config = configs_of(options)
    if not (studies := [study for study in config.studies if study.certify]):
        raise InputError("No study has a promise to plan. Add 'certify: {}' to one.")
    arguments = located, folder, options.cores, [*options.snakemake, "--", "plans"]
    if only_asks(options.snakemake):
        return ask(*arguments)
    pa.default_memory_pool().release_unused()
    with running_in(folder):
        status = launch(*arguments)
        for study in () if status else studies:
            text = (folder / "results" / study.name / "plan.txt").read_text(encoding="utf-8")
            say("", f"== {study.title} ==", *text.splitlines())
    return status

"""`demur label` labels a whole table, by way of the review page or of sheets."""

import hashlib
import signal
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from threading import Timer

import pandas as pd

from demur._core.files import write_json, write_text
from demur.commands.listening import access_for, listener_for, server_for, url_of
from demur.commands.options import CHECK_FAILED, given_for
from demur.commands.outputs import refuse_overwriting
from demur.commands.terminal import say
from demur.errors import InputError
from demur.ledger import labelling
from demur.ledger.database import Database
from demur.progress import log
from demur.service.label.backlog import Backlog
from demur.service.label.by_sheet import exchange
from demur.service.label.job import Job
from demur.service.label.result import Labelling
from demur.service.label.rounds import BY_SHEET, STEADY
from demur.service.label.task import Task
from demur.service.label.words import summary
from demur.settings.label import LabelSettings
from demur.settings.table import TableSettings
from demur.tables.io.reading import read_cells
from demur.tables.io.writing import FAIR_SAMPLE, LABELLED_BY, check_format, write_decisions
from demur.tables.parsing.spelling import spelled

_SECONDS_FOR_THE_LAST_PAGE = 2


def main(options: Namespace) -> int:
    output = Path(options.output)
    location = options.ledger or f"{output}.ledger.db"
    refuse_overwriting(options.output, options.table, options.review, location, options.tokens)
    refuse_overwriting(options.review, options.table, location)
    for path in filter(None, [output, options.review]):
        check_format(path)
    access = None if options.review else access_for(options)
    settings = TableSettings.parse(given_for(TableSettings, options))
    promise = LabelSettings.parse(given_for(LabelSettings, options))
    table = read_cells([options.table], settings, settings.given)
    for notice in table.notices:
        log.info("%s", notice)
    pace = BY_SHEET if options.review else STEADY
    task = Task(Backlog.of(table, settings, promise), promise, options.classes or (), pace)
    task.check()

    with closing(Database(location)) as database:
        job = Job(task, database)
        job.begin()
        _check_is_ours(job, output)
        if access is None:
            _by_sheet(job, Path(options.review))
        else:
            _by_page(job, options)
        result = _write(job, output)
    say(*summary(result.certificate), "", f"Labels: {output}", f"Report: {output}.html")
    if not result.certificate["finished"]:
        say("To go on, run the same command again.")
    return 0 if result.certificate["certified"] else CHECK_FAILED


def _by_sheet(job: Job, sheet: Path) -> None:
    if not job.state().classes:
        raise InputError("A sheet offers the classes to choose from. Name them (--classes).")
    state = exchange(job, sheet)
    if not state.is_done:
        rows = f"{len(state.waiting):,}"
        log.info(
            "Rows to label in %s: %s. Fill in %r.", sheet, rows, job.task.backlog.settings.target
        )


def _by_page(job: Job, options: Namespace) -> None:
    from demur.service.http.labelling import LabellingServer

    pages = LabellingServer(job, job.state() if job.state().round else job.advance())
    if pages.state.is_done:
        return
    with listener_for(options) as listener, ThreadPoolExecutor(1) as learner:
        server = server_for(pages.application(access_for(options)))
        log.info("label at %s/review, and stop at any time with Ctrl-C", url_of(listener))
        end = Timer(_SECONDS_FOR_THE_LAST_PAGE, setattr, [server, "should_exit", True])
        end.daemon = True
        learning = learner.submit(pages.learn, end.start)
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            server.run([listener])
        signal.signal(signal.SIGTERM, before)
        pages.is_stopped.set()
        learning.result()


def _check_is_ours(job: Job, output: Path) -> None:
    with job.database.reading() as connection:
        if output.exists() and _checksum(output) != labelling.noted(connection, "written"):
            raise InputError(
                f"{str(output)!r} exists, and may hold someone's work. Move it, and run this again."
            )


def _write(job: Job, output: Path) -> Labelling:
    _check_is_ours(job, output)
    result = Labelling.of(job, job.state())
    added = {LABELLED_BY: result.labelled_by, FAIR_SAMPLE: result.fair_sample}
    labels = result.labels
    if job.task.backlog.settings.verdict:
        spellings = job.task.backlog.spellings or job.spellings()
        labels = labels.replace({name: spelled(own) for name, own in spellings.items()})
    write_decisions([(job.task.backlog.table, pd.DataFrame({labels.name: labels} | added))], output)
    with job.database.writing() as connection:
        labelling.note(connection, written=_checksum(output))
    write_json(f"{output}.certificate.json", result.certificate)
    write_text(f"{output}.html", result.page())
    return result


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

"""The `demur` command: its arguments and its exit status."""

import argparse
import datetime
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

from demur import __version__
from demur._core.garbage import collect_rarely
from demur.commands.options import join_queries
from demur.errors import InputError, masked
from demur.progress import log, screen, show_progress
from demur.settings.table import FileSettings, TableSettings

BAD_INPUT = 2
INTERRUPTED = 130
_LEDGER = "a file, for SQLite, or a PostgreSQL URL"
_QUERY = "with a database's URL in place of a file: a table's name or a SELECT"
_REPEATABLE = {
    "accuracy": "[ANSWER=]SHARE",
    "most_missed": "CLASS=SHARE",
    "never": "ANSWER",
    "then": "COLUMN[,COLUMN]",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(masked(message))


def main(arguments: Sequence[str] | None = None) -> int:
    """Give 0 if done, 2 for bad input, 3 if a check failed, 4 if the data has moved, or else 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack the letters of a label
        sys.stdout.reconfigure(errors="backslashreplace")
    given = list(sys.argv[1:] if arguments is None else arguments)
    cut = given.index("--") if "--" in given and given[0] in ("run", "plan") else len(given)
    options = _parse(given[:cut])
    options.snakemake = given[cut + 1 :]
    show_progress()
    collect_rarely()
    try:
        if "queries" in options:
            join_queries(options, given)
        return import_module(f"demur.commands.{options.command}").main(options)
    except InputError as error:
        log.error("error: %s", error)
        return BAD_INPUT
    except BrokenPipeError:  # as under `| head`; Python would complain again when it flushes
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        log.error("error: %s", masked(str(error)))
        is_a_path = (
            FileExistsError,
            FileNotFoundError,
            IsADirectoryError,
            NotADirectoryError,
            PermissionError,
        )
        return BAD_INPUT if isinstance(error, is_a_path) else 1
    except KeyboardInterrupt:
        log.error("interrupted")
        return INTERRUPTED
    finally:
        screen.clear()


def _parse(given: Sequence[str]) -> argparse.Namespace:
    """Only a command that is named gets its flags, as their settings take time to import."""
    parser = _Parser(
        prog="demur", description="Classifiers that know when to hand a case to a person."
    )
    parser.add_argument("--version", action="version", version=f"demur {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    for name, flags, purpose in COMMANDS:
        command = commands.add_parser(name, help=purpose, description=purpose.capitalize() + ".")
        if given and name == given[0]:
            flags(command)
            # An argument that may be left out must still be found after a flag.
            return command.parse_intermixed_args(given[1:], argparse.Namespace(command=name))
    return parser.parse_args(given)


def _run(parser: argparse.ArgumentParser) -> None:
    from demur.settings.certify import CertifySettings

    parser.epilog = "Options after -- go to Snakemake, as in: demur run … -- --profile slurm"
    parser.add_argument(
        "sources", nargs="*", metavar="TABLE",
        help="a table, several to join, or a CONFIG.yaml; with none, the bundled studies",
    )  # fmt: skip
    parser.add_argument(
        "--name", help="the study's folder under results/ (default: the table's name)"
    )
    parser.add_argument("--query", help=_QUERY)
    parser.add_argument("--dir", default=".", help="where to work and write (default: here)")
    parser.add_argument("--cores", type=_count, help="how many to use (default: all)")
    parser.add_argument("--seed", type=int, help="fixes every random choice (default: 0)")
    parser.add_argument(
        "--compare", action="store_true", default=None, help="also compare the typicalness methods"
    )
    parser.add_argument(
        "--select", action="store_true", default=None, help="also run the genetic selection"
    )
    _flags(
        parser, "the table", TableSettings, without={"data", "verdict", *FileSettings.model_fields}
    )
    _flags(parser, "the promise", CertifySettings, without={"costs"})
    _flags(parser, "reading files", FileSettings)


def _predict(parser: argparse.ArgumentParser) -> None:
    _model_and_ledger(parser, "record each decision here, and add the column decision_id")
    _table(parser)
    parser.add_argument(
        "--output",
        "-o",
        metavar="FILE",
        help=".csv, .xlsx or .parquet (default: CSV on standard output)",
    )
    parser.add_argument(
        "--review", metavar="FILE", help="also write the rows that need a person, to be filled in"
    )
    parser.add_argument(
        "--date", type=_day, metavar="DAY", help="add decided_at: this day, such as 2026-01-31"
    )
    _recording(parser)


def _serve(parser: argparse.ArgumentParser) -> None:
    _model_and_ledger(parser, "record each decision here, and serve the review and status pages")
    _listening(parser)
    parser.add_argument(
        "--keep",
        action="append",
        metavar="KEY",
        help="also record this key, for reviewers. Repeatable.",
    )
    parser.add_argument("--output", "-o", metavar="FILE", help="append each decision to this .csv")
    _recording(parser)
    _flags(parser, "reading cells", FileSettings, {"sheet", "encoding", "separator", "header"})


def _label(parser: argparse.ArgumentParser) -> None:
    from demur.settings.label import LabelSettings

    parser.epilog = "The exit status is 3 until the labels are certified."
    parser.add_argument("table", metavar="TABLE", help="its target may be absent, or partly filled")
    _queries(parser)
    parser.add_argument(
        "--output",
        "-o",
        required=True,
        metavar="FILE",
        help="the labelled table: .csv, .xlsx or .parquet",
    )
    parser.add_argument(
        "--classes", "--new-class", nargs="+", action="extend", metavar="CLASS",
        help="those to choose from; more may be added later",
    )  # fmt: skip
    parser.add_argument(
        "--review",
        metavar="SHEET",
        help="work in this sheet, in place of the page, one round a run",
    )
    parser.add_argument("--ledger", help=f"{_LEDGER} (default: beside the output)")
    _listening(parser)
    _flags(parser, "the promise", LabelSettings, without={"accuracy"})
    parser.add_argument("--accuracy", help=LabelSettings.model_fields["accuracy"].description)
    _flags(parser, "the table", TableSettings, without={"data", "group", "time"})


def _listening(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s, this machine")
    parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 for any free one")
    parser.add_argument(
        "--tokens", metavar="FILE", help="lines of `caller` or `reviewer`, a name and a token"
    )


def _recording(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--significance",
        type=_share,
        metavar="EPSILON",
        help="add the prediction set: the classes with a p-value above this",
    )
    parser.add_argument(
        "--spot-check",
        type=lambda text: text if text == "auto" else _share(text),
        metavar="SHARE",
        help="mark this random share of accepted rows for review; `auto` picks it by the volume",
    )
    parser.add_argument(
        "--volume", type=_count, metavar="N", help="cases a month (default: the table's rows)"
    )
    parser.add_argument(
        "--id", metavar="COLUMN", help="names a case, for spot checks (default: the model's)"
    )


def _audit(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The exit status is 3 on an alarm, and else 4 if the data has moved."
    _ledger_or_files(parser)
    parser.add_argument(
        "--by",
        choices=("day", "week", "month", "quarter", "year", "file"),
        help="the periods to show (default: month, or file where no row has a date)",
    )
    parser.add_argument("--output", "-o", metavar="FILE", help="also write an HTML page, or .json")
    parser.add_argument("--json", action="store_true", help="print JSON in place of sentences")


def _renew(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The exit status is 3 if no model is made."
    _ledger_or_files(parser)
    parser.add_argument(
        "--past", nargs="+", action="extend", required=True, metavar="TABLE",
        help="the table that the first model was made from",
    )  # fmt: skip
    parser.add_argument(
        "--output", "-o", metavar="NEW_MODEL", help="a new file; a ledger keeps the model anyway"
    )
    parser.add_argument(
        "--force", action="store_true",
        help="test whatever the forecast, and write any certified model, as after an alarm",
    )  # fmt: skip


def _outcomes(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ledger", metavar="LEDGER", help=_LEDGER)
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="outcomes, by decision_id or by --id"
    )
    parser.add_argument(
        "--given-by", metavar="NAME", help="who gave them (default: your user name)"
    )
    _matching(parser)


def _promote(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL_OR_ID", help="a model.demur file, or a model's id")
    parser.add_argument("--ledger", required=True, help=_LEDGER)


def _erase(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ledger", metavar="LEDGER", help=_LEDGER)
    parser.add_argument(
        "--case", nargs="+", action="extend", metavar="ID", help="a case's id, or a decision_id"
    )
    parser.add_argument("--before", type=_day, metavar="DAY", help="all that were decided earlier")


def _model_and_ledger(parser: argparse.ArgumentParser, purpose: str) -> None:
    parser.add_argument(
        "model", nargs="?", metavar="MODEL",
        help="a model.demur file; with a ledger also an id, and by default the one in force",
    )  # fmt: skip
    parser.add_argument("--ledger", help=f"{purpose}: {_LEDGER}")


def _ledger_or_files(parser: argparse.ArgumentParser) -> None:
    _model_and_ledger(parser, "the record to read, which takes in any files first")
    parser.add_argument("decided", nargs="*", metavar="DECIDED", help="decided files, or any cases")
    parser.add_argument(
        "--outcomes", nargs="+", action="extend", metavar="FILE", help="outcomes that came later"
    )
    parser.add_argument(
        "--time", metavar="COLUMN", help="orders rows without decided_at (default: the study's)"
    )
    _matching(parser)


def _matching(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--id", metavar="COLUMN", help="names a case in every file (default: the study's id)"
    )
    parser.add_argument(
        "--observed", action="store_true", help="the outcomes come for every case, so all count"
    )
    parser.add_argument(
        "--new-class",
        action="append",
        metavar="CLASS",
        help="a real outcome that no model knows. Repeatable.",
    )
    parser.add_argument(
        "--skip-unmatched",
        action="store_true",
        help="pass over outcomes of cases that Demur never decided",
    )
    _queries(parser)
    _flags(parser, "reading files", FileSettings)


def _explain(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a model.demur file")
    _table(parser)
    parser.add_argument(
        "--row", type=int, required=True, metavar="N", help="counting data rows from 0"
    )
    parser.add_argument("--cases", metavar="PAST_TABLE", help="past cases with their outcomes")
    parser.add_argument(
        "--count", type=_count, default=5, help="how many of them to show (default: 5)"
    )


def _table(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", metavar="TABLE", help="the cases; columns are matched by name")
    _queries(parser)
    _flags(parser, "reading files", FileSettings)


def _queries(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--query", dest="queries", action="append", metavar="QUERY",
        help=f"{_QUERY}. With several URLs, give one for all, or one for each in their order.",
    )  # fmt: skip


def _flags(
    parser: argparse.ArgumentParser, title: str, section: Any, without: set[str] | None = None
) -> None:
    """A flag for each setting, with its description. Pydantic converts and checks the values."""
    group = parser.add_argument_group(title)
    for name, field in section.model_fields.items():
        if name in (without or ()):
            continue
        flag = f"--{name.replace('_', '-')}"
        text = " ".join(field.description.split()).replace("%", "%%")
        if not field.is_required() and field.default not in (None, False, [], {}):
            text += f" Default: {field.default}."
        if field.default is False:
            group.add_argument(flag, action="store_true", default=None, help=text)
        elif name in _REPEATABLE or field.default == []:
            metavar = _REPEATABLE.get(name, "COLUMN")
            group.add_argument(flag, action="append", metavar=metavar, help=f"{text} Repeatable.")
        else:
            group.add_argument(flag, help=text)


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _day(text: str) -> str:
    with suppress(ValueError):
        return datetime.date.fromisoformat(text).isoformat()
    raise argparse.ArgumentTypeError(f"{text!r} is not a day such as 2026-01-31")


def _share(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) <= 1:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 1")


COMMANDS = (
    ("plan", _run, "show what a run could certify, without testing it or spending an attempt"),
    ("run", _run, "from a table of past cases to a certified model and a report"),
    ("predict", _predict, "decide new cases, or defer them"),
    ("explain", _explain, "show one case's decision, and what holds it back"),
    ("audit", _audit, "check whether the data has moved, and the promise is kept"),
    ("renew", _renew, "make a new model from the outcomes that came back in service"),
    ("serve", _serve, "decide cases over HTTP, and let people settle the deferred ones"),
    ("label", _label, "label a whole table at a stated accuracy, for the least reading"),
    ("outcomes", _outcomes, "add files of outcomes to a ledger"),
    ("promote", _promote, "put a model in force, or go back to an earlier one"),
    ("erase", _erase, "erase the cells of some cases from a ledger"),
)
"""Each command has a name, a function that adds its flags, and a purpose."""

"""Prints api.md from the docstrings of the public names: `make reference`."""

import inspect
import re
from collections.abc import Iterator
from typing import Any

from docstrings import entries, table

import demur

INTRODUCTION = """\
# The Python API

<!-- Made by `make reference`. Edit the docstrings, not this page. -->

Import each name from `demur`, as in `from demur import CertifiedClassifier`. The classifiers are
scikit-learn estimators, with `fit` and `predict`. [tables.md](tables.md#tables-in-python) says
what they take, and [methods.md](methods.md) explains p-values, bases and AUGRC. The
examples run as tests; in them, `np` is NumPy.
"""
METHODS = [
    *("decide", "add_outcomes", "audit", "renew", "promote", "erase"),
    *("plot", "save", "assess", "predict_p", "predict_set", "export_text"),
]
FIRST = ["CertifiedClassifier", "load", "Ledger", "label", "read_table", "InputError"]
NAMES = FIRST + sorted(set(demur.__all__) - set(FIRST))


def section(name: str) -> str:
    thing = getattr(demur, name)
    text, prompt, example = inspect.cleandoc(thing.__doc__).partition(">>>")
    prose, *tables = re.split(r"^(\w+)\n-{3,}\n", text, flags=re.MULTILINE)
    parts = [f"## `{name}`", prose.strip()]
    if not isinstance(thing, type) or not issubclass(thing, Exception):
        parts.append(f"`{call(name, thing)}`")
    if example:
        parts.append(f"```pycon\n{prompt}{example}\n```")
    for title, body in zip(tables[::2], tables[1::2], strict=True):
        if body.strip():
            parts.append(table([title.removesuffix("s"), "Meaning"], entries(body)))
    if own := list(methods(thing)):
        parts.append(table(["Method", "Meaning"], own))
    return "\n\n".join(parts) + "\n"


def call(name: str, thing: Any) -> str:
    parameters = [
        parameter.replace(annotation=inspect.Parameter.empty)
        for parameter in inspect.signature(thing).parameters.values()
        if parameter.name != "self"
    ]
    return name + str(inspect.Signature(parameters))


def methods(thing: Any) -> Iterator[tuple[str, str]]:
    """Those for users, beyond what every scikit-learn classifier has."""
    for name in METHODS:
        if method := getattr(thing, name, None):
            yield f"`{call(name, method)}`", (inspect.getdoc(method) or "").split("\n\n")[0]


if __name__ == "__main__":
    print(INTRODUCTION, *map(section, NAMES), sep="\n", end="")

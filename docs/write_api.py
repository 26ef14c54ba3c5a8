"""Prints api.md from the docstrings of the public names: `make reference`."""

import inspect
import re
from collections.abc import Iterator
from typing import Any

import demur

INTRODUCTION = """\
# The Python API

<!-- Made by `make reference`. Edit the docstrings, not this page. -->

Import each name from `demur`, as in `from demur import CertifiedClassifier`. The classifiers are
scikit-learn estimators, with `fit` and `predict`. [tables.md](tables.md#tables-in-python) says
what they take, and [compare.md](compare.md#the-terms) explains p-values, bases and AUGRC. The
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
            parts.append(table(title.removesuffix("s"), entries(body)))
    if own := list(methods(thing)):
        parts.append(table("Method", iter(own)))
    return "\n\n".join(parts) + "\n"


def call(name: str, thing: Any) -> str:
    parameters = [
        parameter.replace(annotation=inspect.Parameter.empty)
        for parameter in inspect.signature(thing).parameters.values()
        if parameter.name != "self"
    ]
    return name + str(inspect.Signature(parameters))


def entries(body: str) -> Iterator[tuple[str, str]]:
    """Those of a numpydoc section."""
    for entry in re.split(r"\n(?=\S)", body.strip()):
        head, _, meaning = entry.partition("\n")
        name, _, kind = head.partition(" : ")
        yield f"`{name}`" + (f" ({kind})" if kind else ""), meaning


def methods(thing: Any) -> Iterator[tuple[str, str]]:
    """Those for users, beyond what every scikit-learn classifier has."""
    for name in METHODS:
        if method := getattr(thing, name, None):
            yield f"`{call(name, method)}`", (inspect.getdoc(method) or "").split("\n\n")[0]


def table(heading: str, rows: Iterator[tuple[str, str]]) -> str:
    lines = [
        " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in row)
        for row in [(heading, "Meaning"), ("---", "---"), *rows]
    ]
    return "\n".join(f"| {line} |" for line in lines)


if __name__ == "__main__":
    print(INTRODUCTION, *map(section, NAMES), sep="\n", end="")
